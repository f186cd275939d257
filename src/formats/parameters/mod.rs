//! Parameter files for a tuning, in four tools' forms, and files of options.

mod json;
mod options;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::Path;

pub(crate) use options::{ListedOption, read_options};

use super::spreadsheet::{BadNumber, is_missing};
use super::{excerpt, input};
use crate::base::InputError;
use crate::stats::spsa::Steps;
use table::{Layout, Row, Table, ambiguous, without_comment};

const LARGEST_FILE: u64 = 1 << 20;
/// Whole numbers up to this size are exact in a float.
pub(crate) const LARGEST_NUMBER: f64 = 1e15;
const FORMS: &str = "write `name, start, min, max`, or `name, int, start, min, max, c_end, r_end`";
const NAME_HEADINGS: &[&str] =
    &["name", "param", "parameter", "option", "variable", "param_name", "parameter_name", "option_name"];
const LAYOUT: Layout<7> = Layout {
    headings: [
        NAME_HEADINGS,
        &["start", "value", "val", "default", "initial", "start_value", "default_value", "initial_value"],
        &["min", "minimum", "min_value"],
        &["max", "maximum", "max_value"],
        &["c_end"],
        &["r_end"],
        &["type", "kind", "data_type"],
    ],
    required: 4,
    is_entry: |row| row.cells.iter().filter(|cell| cell.parse::<f64>().is_ok()).count() >= 2,
};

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

impl ListedParameter {
    /// Whether it is listed only to be given its start.
    pub(crate) fn is_held(&self) -> bool {
        self.min == self.max || matches!(self.steps, Some(Steps::AtEnd { c_end: 0.0, .. }))
    }
}

/// A line's number, what is wrong with it, and the cure.
type Problem = (u64, String, String);

pub(crate) fn read_parameters(path: &Path) -> Result<Vec<ListedParameter>, InputError> {
    parse_parameters(&input::read_to_string(path, LARGEST_FILE)?).map_err(|problem| in_file(path, problem))
}

fn in_file(path: &Path, (line, cause, cure): Problem) -> InputError {
    InputError::new(path.display(), cause, cure).at_line(line)
}

fn parse_parameters(text: &str) -> Result<Vec<ListedParameter>, Problem> {
    let lines: Vec<&str> = text.lines().map(without_comment).collect();
    let listed = if lines.iter().find(|line| !line.is_empty()).is_some_and(|line| line.starts_with('{')) {
        json::parse(&lines.join("\n"))?
    } else {
        let table = Table::read(text, &LAYOUT)?;
        // Without a header that is known, a title or a header is a line with no digit.
        let is_title =
            |row: &&Row| table.header.is_none() && !row.cells.concat().contains(|c: char| c.is_ascii_digit());
        table.rows.iter().skip_while(is_title).map(|row| parameter(&table, row)).collect::<Result<_, _>>()?
    };
    listed.iter().try_for_each(check)?;
    check_names(listed.iter().map(|parameter| (parameter.line, &parameter.name)), FORMS)?;
    Ok(listed)
}

fn is_integer(kind: &str) -> Option<bool> {
    match &*kind.to_lowercase() {
        "int" => Some(true),
        "float" => Some(false),
        _ => None,
    }
}

fn unread_numbers(table: &Table<7>, row: &Row) -> usize {
    row.cells
        .iter()
        .enumerate()
        .filter(|&(index, cell)| !table.is_read(index) && table.number(row, cell).is_ok())
        .count()
}

fn parameter(table: &Table<7>, row: &Row) -> Result<ListedParameter, Problem> {
    let line = row.line;
    let (name, is_integer, cells) = match (table.columns(row), &table.header) {
        (_, Some(header)) if header.has(4) != header.has(5) => {
            return Err((
                line,
                "the header has only one of c_end and r_end".into(),
                "give both, or neither".into(),
            ));
        }
        (_, Some(header)) if row.cells.len() > header.width => {
            let cause = format!("the row has {} cells and the header {}", row.cells.len(), header.width);
            return Err((
                line,
                cause,
                "give each column a heading, and quote a cell that holds the delimiter".into(),
            ));
        }
        (_, Some(header)) if !header.has(4) && unread_numbers(table, row) >= 2 => {
            let cause = "the row has numbers under headings that are not known, which may be its steps";
            return Err((line, cause.into(), "head them `c_end` and `r_end`, or remove them".into()));
        }
        (Some([.., kind]), _) if !is_missing(kind) && is_integer(kind).is_none() => {
            return Err((
                line,
                format!("`{}` is not a type", excerpt(kind)),
                "write `int` or `float`".into(),
            ));
        }
        (Some([name, start, min, max, c_end, r_end, kind]), _) => {
            let steps = [c_end, r_end].into_iter().filter(|cell| !is_missing(cell));
            (name, is_integer(kind), [start, min, max].into_iter().chain(steps).collect())
        }
        (None, _) => {
            let is_integer = row.cells.get(1).and_then(|kind| is_integer(kind));
            let cells = row.cells[1 + usize::from(is_integer.is_some())..].iter().map(String::as_str);
            (&*row.cells[0], is_integer, cells.collect::<Vec<_>>())
        }
    };
    let number = |cell: &str| {
        table.number(row, cell).map_err(|cause| match cause {
            BadNumber::Ambiguous => ambiguous(row, cell),
            BadNumber::NoNumber if cell.is_empty() => (line, "a number is missing".into(), FORMS.to_owned()),
            BadNumber::NoNumber => (line, format!("`{}` is not a number", excerpt(cell)), FORMS.to_owned()),
        })
    };
    let ([start, min, max], steps) = match cells.into_iter().map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [start, min, max] => ([start, min, max], None),
        // The original SPSA script has one more, for its simulator.
        [start, min, max, c_end, r_end] | [start, min, max, c_end, r_end, _] => (
            [start, min, max],
            Some(Steps::AtEnd { c_end, r_end, least_c: if is_integer.is_some() { 0.5 } else { 0.0 } }),
        ),
        ref other => return Err((line, format!("it has {} numbers, not 3 or 5", other.len()), FORMS.into())),
    };
    Ok(ListedParameter { line, name: name.to_owned(), is_integer, start, min, max, steps })
}

fn check(
    listed @ &ListedParameter { line, start, min, max, steps, .. }: &ListedParameter,
) -> Result<(), Problem> {
    let sizes = match steps {
        Some(Steps::AtEnd { c_end, r_end, .. }) => [c_end, r_end],
        Some(Steps::AtStart { step }) => [step; 2],
        None => [1.0; 2],
    };
    let (cause, cure) =
        if ![start, min, max].iter().chain(&sizes).all(|number| number.abs() <= LARGEST_NUMBER) {
            (format!("a number is not between -{LARGEST_NUMBER:e} and {LARGEST_NUMBER:e}"), "correct it")
        } else if min > max {
            (
                format!("the minimum {min} is above the maximum {max}"),
                "give the start, the minimum and the maximum, in that order",
            )
        } else if !(min..=max).contains(&start) {
            (
                format!("the start {start} is outside the range {min} to {max}"),
                "move it inside, or widen the range",
            )
        } else if !listed.is_held() && sizes.iter().any(|&size| size < 1.0 / LARGEST_NUMBER) {
            (
                "the steps must be above 0".into(),
                "correct them, or hold the parameter with a min that equals its max",
            )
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
