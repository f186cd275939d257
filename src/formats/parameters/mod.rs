//! Parameter files for a tuning, in four tools' forms, and files of options.

mod json;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::Path;

use super::{excerpt, input};
use crate::base::{InputError, count};
use crate::stats::spsa::Steps;

const LARGEST_FILE: u64 = 1 << 20;
pub(crate) const MOST_PARAMETERS: usize = 1000;
/// Whole numbers up to this size are exact in a float.
pub(crate) const LARGEST_NUMBER: f64 = 1e15;
const FORMS: &str = "write `name, start, min, max`, or `name, int, start, min, max, c_end, r_end`";

/// A parameter as its file gives it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ListedParameter {
    pub(crate) line: u64,
    pub(crate) name: String,
    /// `None` leaves that to the engine's declaration.
    pub(crate) is_integer: Option<bool>,
    pub(crate) start: f64,
    pub(crate) min: f64,
    pub(crate) max: f64,
    /// Their `least_c` is that of an integer.
    pub(crate) steps: Option<Steps>,
}

/// A line's number, what is wrong with it, and the cure.
type Problem = (u64, String, String);

pub(crate) fn read_parameters(path: &Path) -> Result<Vec<ListedParameter>, InputError> {
    parse_parameters(&input::read_to_string(path, LARGEST_FILE)?).map_err(|problem| in_file(path, problem))
}

/// `name, value` lines.
pub(crate) fn read_options(path: &Path) -> Result<Vec<(String, String)>, InputError> {
    parse_options(&input::read_to_string(path, LARGEST_FILE)?).map_err(|problem| in_file(path, problem))
}

fn in_file(path: &Path, (line, cause, cure): Problem) -> InputError {
    InputError::new(path.display(), cause, cure).at_line(line)
}

fn parse_parameters(text: &str) -> Result<Vec<ListedParameter>, Problem> {
    let lines: Vec<&str> = text.lines().map(without_comment).collect();
    let listed = if lines.iter().find(|line| !line.is_empty()).is_some_and(|line| line.starts_with('{')) {
        json::parse(&lines.join("\n"))?
    } else {
        let mut rows = rows(lines).peekable();
        let is_heading = |cell: &String| cell.starts_with(char::is_alphabetic);
        rows.next_if(|row| is_header(row, is_heading)).map(check_header).transpose()?;
        rows.take(MOST_PARAMETERS + 1).map(parameter).collect::<Result<_, _>>()?
    };
    if let Some(extra) = listed.get(MOST_PARAMETERS) {
        let cause = format!("there are over {MOST_PARAMETERS} parameters");
        return Err((extra.line, cause, "tune them in parts".into()));
    }
    listed.iter().try_for_each(check)?;
    check_names(listed.iter().map(|parameter| (parameter.line, &parameter.name)), FORMS)?;
    Ok(listed)
}

fn parse_options(text: &str) -> Result<Vec<(String, String)>, Problem> {
    const FORM: &str = "write one `name, value` on each line";
    let option = |Row { line, cells, delimiter }| match <[String; 2]>::try_from(cells) {
        Ok([name, value]) => {
            let pointed = value.replace(',', ".");
            Ok((
                line,
                name,
                if delimiter != b',' && pointed.parse::<f64>().is_ok() { pointed } else { value },
            ))
        }
        Err(cells) => {
            Err((line, format!("it has {}, not 2", count(cells.len() as u64, "cell")), FORM.to_owned()))
        }
    };
    // A path may hold a `#`, so only a number or a switch can have a comment after it.
    let lines = text.lines().map(|line| {
        let bare = without_comment(line);
        let value = bare.rsplit([',', ';', '\t']).next().unwrap_or_default().trim().to_lowercase();
        if bare.is_empty() || value.parse::<f64>().is_ok() || value.parse::<bool>().is_ok() {
            bare
        } else {
            line.trim()
        }
    });
    let mut rows = rows(lines).peekable();
    rows.next_if(|row| is_header(row, |cell| cell.to_lowercase().contains("val")));
    let options: Vec<_> = rows.take(10 * MOST_PARAMETERS + 1).map(option).collect::<Result<_, _>>()?;
    if let Some(&(line, ..)) = options.get(10 * MOST_PARAMETERS) {
        return Err((line, format!("there are over {} options", 10 * MOST_PARAMETERS), "give fewer".into()));
    }
    check_names(options.iter().map(|(line, name, _)| (*line, name)), FORM)?;
    Ok(options.into_iter().map(|(_, name, value)| (name, value)).collect())
}

struct Row {
    line: u64,
    cells: Vec<String>,
    /// Spreadsheets that write `0,5` part the cells with something other than a comma.
    delimiter: u8,
}

fn without_comment(line: &str) -> &str {
    let starts_word = |&(at, _): &(usize, _)| line[..at].chars().last().is_none_or(char::is_whitespace);
    let line = line[..line.match_indices('#').find(starts_word).map_or(line.len(), |(at, _)| at)].trim();
    // A spreadsheet quotes a comment that holds a comma.
    if line.starts_with("\"#") { "" } else { line }
}

/// The lines that hold something.
fn rows<'a>(lines: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = Row> {
    (1..).zip(lines).filter(|(_, text)| !text.is_empty()).map(row).filter(|row| !row.cells.is_empty())
}

fn is_header(Row { cells, .. }: &Row, is_heading: impl Fn(&String) -> bool) -> bool {
    let names = ["name", "param", "parameter", "option", "variable"];
    cells[0].split([' ', '_']).any(|word| names.contains(&&*word.to_lowercase()))
        && cells.len() > 1
        && cells[1..].iter().all(is_heading)
}

/// The columns are read by their places, so a header must not say otherwise.
fn check_header(Row { line, cells, .. }: Row) -> Result<(), Problem> {
    let order: [&[&str]; 5] = [&["start", "val", "default"], &["min"], &["max"], &["c_end"], &["r_end"]];
    let place = |cell: &String| {
        order.iter().position(|names| names.iter().any(|name| cell.to_lowercase().starts_with(name)))
    };
    let is_in_order = cells.iter().filter_map(place).is_sorted();
    is_in_order.then_some(()).ok_or_else(|| (line, "the columns are in another order".into(), FORMS.into()))
}

fn row((line, text): (u64, &str)) -> Row {
    // Whichever ends the name, since a value may hold the others.
    let after_name =
        text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')).map_or(text, |(_, rest)| rest);
    let marks = after_name.trim_start_matches(|letter| !matches!(letter, ',' | ';' | '\t'));
    let delimiter = match marks.trim_start().bytes().next() {
        Some(mark @ (b',' | b';')) => mark,
        _ if marks.is_empty() => b',',
        _ => b'\t',
    };
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.has_headers(false).delimiter(delimiter).buffer_capacity(256).from_reader(text.as_bytes());
    let record = reader.into_records().flatten().next().unwrap_or_default();
    // The quotation marks of a cell that follows a space are still there.
    let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    Row { line, cells, delimiter }
}

fn parameter(Row { line, cells, delimiter }: Row) -> Result<ListedParameter, Problem> {
    let is_integer = match cells.get(1).map(|cell| cell.to_lowercase()).as_deref() {
        Some("int") => Some(true),
        Some("float") => Some(false),
        _ => None,
    };
    let number = |cell: &String| {
        let is_grouped = |(whole, rest): (&str, &str)| {
            rest.len() == 3 && whole.parse::<i16>().is_ok_and(|whole| whole != 0)
        };
        if delimiter == b'\t' && cell.split_once(',').is_some_and(is_grouped) {
            return Err((
                line,
                format!("the comma in `{}` may be a decimal one or not", excerpt(cell)),
                "write a point, or none".into(),
            ));
        }
        let text = if delimiter == b',' { cell.clone() } else { cell.replace(',', ".") };
        text.parse::<f64>()
            .map_err(|_| (line, format!("`{}` is not a number", excerpt(cell)), FORMS.to_owned()))
    };
    let numbers = cells[1 + usize::from(is_integer.is_some())..].iter().map(number);
    let ([start, min, max], steps) = match numbers.collect::<Result<Vec<_>, _>>()?[..] {
        [start, min, max] => ([start, min, max], None),
        [start, min, max, c_end, r_end] => (
            [start, min, max],
            Some(Steps { c_end, r_end, least_c: if is_integer.is_some() { 0.5 } else { 0.0 } }),
        ),
        ref other => return Err((line, format!("it has {} numbers, not 3 or 5", other.len()), FORMS.into())),
    };
    Ok(ListedParameter { line, name: cells[0].clone(), is_integer, start, min, max, steps })
}

fn check(&ListedParameter { line, start, min, max, steps, .. }: &ListedParameter) -> Result<(), Problem> {
    let sizes = steps.map_or([1.0; 2], |steps| [steps.c_end, steps.r_end]);
    let (cause, cure) =
        if ![start, min, max].iter().chain(&sizes).all(|number| number.abs() <= LARGEST_NUMBER) {
            (format!("a number is not between -{LARGEST_NUMBER:e} and {LARGEST_NUMBER:e}"), "correct it")
        } else if min >= max {
            (
                format!("the minimum {min} is not below the maximum {max}"),
                "give the start, the minimum and the maximum, in that order",
            )
        } else if !(min..=max).contains(&start) {
            (
                format!("the start {start} is outside the range {min} to {max}"),
                "move it inside, or widen the range",
            )
        } else if sizes.iter().any(|&size| size < 1.0 / LARGEST_NUMBER) {
            ("c_end and r_end must be above 0".into(), "correct them (in JSON, `step` is c_end)")
        } else {
            return Ok(());
        };
    Err((line, cause, cure.into()))
}

fn check_names<'a>(names: impl Iterator<Item = (u64, &'a String)>, form: &str) -> Result<(), Problem> {
    let mut seen = HashSet::new();
    for (line, name) in names {
        if name.is_empty() {
            return Err((line, "the name is missing".into(), form.into()));
        }
        if !seen.insert(name.to_ascii_lowercase()) {
            return Err((line, format!("`{}` is given twice", excerpt(name)), "keep one".into()));
        }
    }
    if seen.is_empty() { Err((1, "the file lists nothing".into(), form.into())) } else { Ok(()) }
}
