//! Files of options: a name and a value on each line.

use std::path::Path;

use super::table::{Layout, Row, Table, ambiguous};
use super::{LARGEST_FILE, NAME_HEADINGS, Problem, check_names, in_file};
use crate::base::{InputError, count};
use crate::formats::input;
use crate::formats::spreadsheet::{BadNumber, DELIMITERS};

const MOST_OPTIONS: usize = 10_000;
const FORM: &str = "write one `name, value` on each line";
const LAYOUT: Layout<2> = Layout {
    headings: [
        NAME_HEADINGS,
        &["value", "val", "values", "setting", "tuned_value", "new_value", "option_value"],
    ],
    required: 2,
    is_entry: |row| matches!(&row.cells[..], [_, value, ..] if value.parse::<f64>().is_ok() || value.parse::<bool>().is_ok()),
};

#[derive(Debug, PartialEq)]
pub(crate) struct ListedOption {
    pub(crate) name: String,
    /// As it was written.
    pub(crate) value: String,
    /// The plain form of what may be a formatted number, such as `1,500`. Only the engine knows if it is one.
    pub(crate) as_number: Option<String>,
}

pub(crate) fn read_options(path: &Path) -> Result<Vec<ListedOption>, InputError> {
    parse_options(&input::read_to_string(path, LARGEST_FILE)?).map_err(|problem| in_file(path, problem))
}

pub(super) fn parse_options(text: &str) -> Result<Vec<ListedOption>, Problem> {
    let table = Table::read(text, &LAYOUT)?;
    if let Some(extra) = table.rows.get(MOST_OPTIONS) {
        return Err((extra.line, format!("there are over {MOST_OPTIONS} options"), "give fewer".into()));
    }
    let rows = if table.header.is_some() { &table.rows[..] } else { below_titles(text, &table.rows) };
    // Without a header, a third cell is a note only if no row could have a number or a list's item there.
    let has_notes = rows.iter().any(LAYOUT.is_entry)
        && rows.iter().all(|row| row.cells.len() < 3 || (LAYOUT.is_entry)(row) && is_prose(&row.cells[2]));
    let width = table.header.as_ref().map_or(2 + usize::from(has_notes), |header| header.width);
    let options: Vec<_> = rows.iter().map(|row| option(&table, row, width)).collect::<Result<_, _>>()?;
    check_names(rows.iter().zip(&options).map(|(row, option)| (row.line, &option.name)), FORM)?;
    Ok(options)
}

fn is_prose(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic)
}

/// Leaves out a spreadsheet's title, which has a row of empty cells below it, and then a header in other words.
fn below_titles<'a>(text: &str, rows: &'a [Row]) -> &'a [Row] {
    let is_empty_row = |line: &str| !line.is_empty() && line.bytes().all(|byte| DELIMITERS.contains(&byte));
    let is_title =
        |row: &Row| row.cells.len() == 1 && text.lines().nth(row.line as usize).is_some_and(is_empty_row);
    let is_header = |row: &Row| {
        let [_, heading] = &row.cells[..] else { return false };
        matches!(heading.to_lowercase().rsplit([' ', '_']).next(), Some("val" | "value"))
    };
    let rows = &rows[usize::from(rows.first().is_some_and(is_title))..];
    &rows[usize::from(rows.len() > 1 && is_header(&rows[0]))..]
}

fn option(table: &Table<2>, row: &Row, width: usize) -> Result<ListedOption, Problem> {
    let [name, value] = match (table.columns(row), &row.cells[..]) {
        (Some([name, value]), cells) if cells.len() <= width && !value.is_empty() => [name, value],
        (None, cells @ [name, value, ..]) if cells.len() <= width => [&**name, value],
        (Some(_), cells) if cells.len() <= width => {
            return Err((row.line, "the value is missing".into(), FORM.into()));
        }
        (_, cells) => {
            return Err((
                row.line,
                format!("it has {}, not {width}", count(cells.len() as u64, "cell")),
                FORM.into(),
            ));
        }
    };
    let as_number = match table.number(row, value) {
        Err(BadNumber::Ambiguous) => return Err(ambiguous(row, value)),
        Ok(number) if number.is_finite() && (value.parse() != Ok(number) || value.contains(['E', '+'])) => {
            Some(number.to_string())
        }
        _ => None,
    };
    Ok(ListedOption { name: name.to_owned(), value: value.to_owned(), as_number })
}
