//! The page's building blocks. Arguments are markup, except those of [`text`] and [`name`].

use crate::markup::xml_text;

/// These keep the page small whatever a file holds.
const LONGEST_NAME: usize = 80;
const LONGEST_TEXT: usize = 1000;
const MOST_ROWS: usize = 256;

/// Stands for a figure that the games do not give.
pub(super) const UNKNOWN: &str = "–";

pub(super) fn shortened(text: &str, letters: usize) -> String {
    text.char_indices().nth(letters).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

pub(super) fn text(text: &str) -> String {
    xml_text(&shortened(text, LONGEST_TEXT))
}

pub(super) fn name(name: &str) -> String {
    xml_text(&shortened(name, LONGEST_NAME))
}

pub(super) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn section(id: &str, title: &str, body: &str, note: &str) -> String {
    let note = if note.is_empty() { String::new() } else { format!("<p class=\"note\">{note}</p>") };
    format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{body}\n{note}</section>\n")
}

/// Labels and their figures, side by side.
pub(super) fn figures(figures: &[(impl AsRef<str>, String)]) -> String {
    let item = |(label, figure): &(_, String)| {
        format!("<div><dt>{}</dt><dd>{figure}</dd></div>", AsRef::<str>::as_ref(label))
    };
    format!("<dl class=\"figures\">{}</dl>", figures.iter().map(item).collect::<String>())
}

/// Each row's first cell is its heading. `None` without rows.
pub(super) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Option<String> {
    let mut rows = rows.into_iter();
    let mut body = String::new();
    for row in rows.by_ref().take(MOST_ROWS) {
        let cells: String = row[1..].iter().map(|cell| format!("<td>{cell}</td>")).collect();
        body += &format!("<tr><th scope=\"row\">{}</th>{cells}</tr>\n", row[0]);
    }
    if let more @ 1.. = rows.count() {
        body += &format!("<tr><th colspan=\"{}\">and {more} more</th></tr>\n", headings.len());
    }
    let head: String = headings.iter().map(|heading| format!("<th scope=\"col\">{heading}</th>")).collect();
    (!body.is_empty()).then(|| {
        format!(
            "<div class=\"table\"><table><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table></div>"
        )
    })
}

/// A part of a bar, `part` long where the full width is `whole`.
pub(super) fn segment(class: &str, part: u64, whole: u64) -> String {
    match part {
        0 => String::new(),
        _ => format!("<i class=\"{class}\" style=\"width:{:.1}%\"></i>", 100.0 * part as f64 / whole as f64),
    }
}

/// Rows of a label, a bar's segments and a figure.
pub(super) fn bars(rows: impl IntoIterator<Item = [String; 3]>) -> String {
    let row = |[label, segments, figure]: [String; 3]| {
        format!("<dt>{label}</dt><dd class=\"bar\" aria-hidden=\"true\">{segments}</dd><dd>{figure}</dd>\n")
    };
    format!("<dl class=\"bars\">{}</dl>", rows.into_iter().map(row).collect::<String>())
}

/// The class of each fill, and what it stands for.
pub(super) fn legend<'a>(keys: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let key = |(class, label)| format!("<span><i class=\"{class}\"></i>{label}</span>");
    format!("<p class=\"legend\">{}</p>", keys.into_iter().map(key).collect::<Vec<_>>().join(" "))
}
