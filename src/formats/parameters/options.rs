//! Files of options: a name and a value on each line.

use std::path::Path;

use super::table::{Layout, Row, Table, ambiguous};
use super::{LARGEST_FILE, NAME_HEADINGS, Problem, check_names, in_file};
use crate::base::{InputError, count};
use crate::formats::input;
use crate::formats::spreadsheet::BadNumber;

const MOST_OPTIONS: usize = 10_000;
const FORM: &str = "write one `name, value` on each line";
const LAYOUT: Layout<2> = Layout {
    headings: [
        NAME_HEADINGS,
        &["value", "val", "values", "setting", "tuned_value", "new_value", "option_value"],
    ],
    required: 2,
    is_entry: |row| matches!(&row.cells[..], [_, value] if value.parse::<f64>().is_ok() || value.parse::<bool>().is_ok()),
};

pub(crate) fn read_options(path: &Path) -> Result<Vec<(String, String)>, InputError> {
    parse_options(&input::read_to_string(path, LARGEST_FILE)?).map_err(|problem| in_file(path, problem))
}

pub(super) fn parse_options(text: &str) -> Result<Vec<(String, String)>, Problem> {
    let table = Table::read(text, &LAYOUT)?;
    if let Some(extra) = table.rows.get(MOST_OPTIONS) {
        return Err((extra.line, format!("there are over {MOST_OPTIONS} options"), "give fewer".into()));
    }
    let options: Vec<_> = table.rows.iter().map(|row| option(&table, row)).collect::<Result<_, _>>()?;
    check_names(table.rows.iter().zip(&options).map(|(row, (name, _))| (row.line, name)), FORM)?;
    Ok(options)
}

fn option(table: &Table<2>, row: &Row) -> Result<(String, String), Problem> {
    let width = table.header.as_ref().map_or(2, |header| header.width);
    let [name, value] = match (table.columns(row), &row.cells[..]) {
        (Some([name, value]), cells) if cells.len() <= width && !value.is_empty() => [name, value],
        (None, [name, value]) => [&**name, value],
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
    // Text, and a number that is plain already, stay as they were written.
    let value = match table.number(row, value) {
        Err(BadNumber::Ambiguous) => return Err(ambiguous(row, value)),
        Ok(number) if number.is_finite() && (value.parse() != Ok(number) || value.contains(['E', '+'])) => {
            number.to_string()
        }
        _ => value.to_owned(),
    };
    Ok((name.to_owned(), value))
}
