//! Tables as spreadsheets save them: their delimiters, headers and cells. Games, parameters and options are
//! all read through this.

mod numbers;

use std::io::Read;

use csv::{ReaderBuilder, StringRecord};

pub(crate) use numbers::{BadNumber, DecimalMark, decimal, whole_number};

pub(crate) const DELIMITERS: [u8; 4] = *b",;\t|";

pub(crate) fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The trimmed cell, or an empty one past the end of the record.
pub(crate) fn cell(cells: &StringRecord, index: usize) -> &str {
    cells.get(index).unwrap_or_default().trim()
}

/// What programs write for a missing value.
pub(crate) fn is_missing(cell: &str) -> bool {
    ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "<na>"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(cell))
}

/// Strips what tells a spreadsheet to keep a cell as text, as in `'1-0` or `="1-0"`.
pub(crate) fn without_text_marker(cell: &str) -> &str {
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    formula.or(cell.strip_prefix('\'')).unwrap_or(cell)
}

/// Letter case, spaces and punctuation do not matter in a heading.
pub(crate) fn is_heading(heading: &str, name: &str) -> bool {
    let letters = heading.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    name.chars().filter(|&c| c != '_').eq(letters)
}

/// A line, taken as the header of a table that has `N` known columns.
pub(crate) struct Header<const N: usize> {
    pub(crate) delimiter: u8,
    pub(crate) width: usize,
    /// Each known column's index in a row, or `usize::MAX` if the line lacks it.
    pub(crate) indices: [usize; N],
    /// A heading that names the column of an earlier one.
    pub(crate) duplicate: Option<String>,
}

impl<const N: usize> Header<N> {
    /// The line's reading with each delimiter.
    pub(crate) fn readings(
        line: &str,
        column_of: impl Fn(&str) -> Option<usize>,
    ) -> impl Iterator<Item = Self> {
        DELIMITERS.into_iter().filter_map(move |delimiter| {
            let cells = reader(line.as_bytes(), delimiter).into_records().next()?.ok()?;
            let mut header =
                Self { delimiter, width: cells.len(), indices: [usize::MAX; N], duplicate: None };
            for (index, heading) in cells.iter().map(str::trim).enumerate() {
                let Some(column) = column_of(heading) else { continue };
                if std::mem::replace(&mut header.indices[column], index) != usize::MAX {
                    header.duplicate = Some(heading.to_owned());
                }
            }
            Some(header)
        })
    }

    pub(crate) fn has(&self, column: usize) -> bool {
        self.indices[column] < self.width
    }
}
