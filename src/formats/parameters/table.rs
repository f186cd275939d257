//! The rows of a parameter or options file, whether it was typed or saved by a spreadsheet.

use super::Problem;
use crate::formats::excerpt;
use crate::formats::spreadsheet::{self, BadNumber, DELIMITERS, DecimalMark, Header, without_text_marker};

/// How far down a file its header may be.
const LONGEST_PREAMBLE: usize = 100;

pub(super) struct Row {
    pub(super) line: u64,
    /// The last is not empty.
    pub(super) cells: Vec<String>,
    delimiter: u8,
}

pub(super) struct Table<const N: usize> {
    pub(super) header: Option<Header<N>>,
    /// The rows below the header, or else all.
    pub(super) rows: Vec<Row>,
    decimal_mark: Option<DecimalMark>,
}

/// What a kind of file has in it.
pub(super) struct Layout<const N: usize> {
    /// The headings that each column may have. A header has the first `required` of these columns.
    pub(super) headings: [&'static [&'static str]; N],
    pub(super) required: usize,
    /// Whether a row is one of the file's entries, and so no title.
    pub(super) is_entry: fn(&Row) -> bool,
}

impl<const N: usize> Layout<N> {
    fn header_in(&self, line: &str) -> Option<Header<N>> {
        let column_of = |heading: &str| {
            // A remark may follow, as in `min (cp)`.
            let heading = heading.split(['(', '[']).next().unwrap_or_default();
            self.headings
                .iter()
                .position(|names| names.iter().any(|name| spreadsheet::is_heading(heading, name)))
        };
        Header::readings(without_comment(line), column_of)
            .find(|header| (0..self.required).all(|column| header.has(column)))
    }
}

impl<const N: usize> Table<N> {
    pub(super) fn read(text: &str, layout: &Layout<N>) -> Result<Self, Problem> {
        let mut table = Self { header: None, rows: Vec::new(), decimal_mark: None };
        let (mut rest, mut line) = (text, 1);
        while let Some(first) = rest.split_inclusive('\n').next() {
            // Under a header that was typed, each line may have its own.
            let saved =
                table.header.as_ref().filter(|header| header.delimiter != b',' || header.indices[0] > 0);
            let (row, length) = match without_comment(first) {
                "" => (None, first.len()),
                _ => Row::read(rest, line, saved.map(|header| header.delimiter))?,
            };
            (line, rest) = (line + rest[..length].matches('\n').count() as u64, &rest[length..]);
            let Some(row) = row.filter(|row| !row.cells[0].starts_with("sep=")) else { continue };
            let has_number = row.cells.iter().any(|cell| cell.parse::<f64>().is_ok());
            match (!has_number).then(|| layout.header_in(first)).flatten() {
                Some(Header { duplicate: Some(heading), .. }) => {
                    let cause = format!("two columns mean `{}`", excerpt(&heading));
                    return Err((row.line, cause, "rename or remove one".into()));
                }
                // Joined files repeat it.
                Some(again)
                    if table.header.as_ref().is_some_and(|header| header.indices == again.indices) => {}
                Some(header) if table.header.is_none() && table.are_titles(layout) => {
                    (table.header, table.rows) = (Some(header), Vec::new());
                }
                Some(_) => {
                    let cause = "this header is not that of the rows above it";
                    return Err((row.line, cause.into(), "give the file one header, at its top".into()));
                }
                None => table.rows.push(row),
            }
        }
        let cells = table.rows.iter().flat_map(|row| row.cells.iter().enumerate());
        table.decimal_mark =
            DecimalMark::shown_by(cells.filter(|&(index, _)| table.is_read(index)).map(|(_, cell)| &**cell));
        Ok(table)
    }

    /// False for a column under a heading that is not known.
    pub(super) fn is_read(&self, index: usize) -> bool {
        self.header.as_ref().is_none_or(|header| header.indices.contains(&index))
    }

    fn are_titles(&self, layout: &Layout<N>) -> bool {
        self.rows.len() < LONGEST_PREAMBLE && !self.rows.iter().any(layout.is_entry)
    }

    /// The row's cell in each known column, if the file has a header.
    pub(super) fn columns<'a>(&self, row: &'a Row) -> Option<[&'a str; N]> {
        Some(self.header.as_ref()?.indices.map(|index| row.cells.get(index).map_or("", String::as_str)))
    }

    pub(super) fn number(&self, row: &Row, cell: &str) -> Result<f64, BadNumber> {
        spreadsheet::decimal(cell, row.delimiter, self.decimal_mark)
    }
}

pub(super) fn ambiguous(row: &Row, cell: &str) -> Problem {
    let cause = format!("the mark in `{}` may be a decimal one or not", excerpt(cell));
    (
        row.line,
        cause,
        "write it with no mark between thousands, and with more or fewer than three decimals".into(),
    )
}

pub(super) fn without_comment(line: &str) -> &str {
    let starts_word = |&(at, _): &(usize, _)| line[..at].chars().last().is_none_or(char::is_whitespace);
    let line = line[..line.match_indices('#').find(starts_word).map_or(line.len(), |(at, _)| at)].trim();
    // A spreadsheet quotes a comment that holds a comma.
    if line.starts_with("\"#") { "" } else { line }
}

impl Row {
    /// The row that `text` begins with, unless it is blank, and its length.
    fn read(text: &str, line: u64, of_header: Option<u8>) -> Result<(Option<Self>, usize), Problem> {
        let first = text.lines().next().unwrap_or_default();
        let delimiter =
            of_header.filter(|&mark| first.contains(mark as char)).unwrap_or_else(|| delimiter_of(first));
        let (mut reader, mut record) =
            (spreadsheet::reader(text.as_bytes(), delimiter), csv::StringRecord::new());
        reader.read_record(&mut record).expect("any text is flexible CSV");
        let length = reader.position().byte() as usize;
        let resembles_row =
            |line: &str| line.split(delimiter as char).skip(1).any(|cell| cell.trim().parse::<f64>().is_ok());
        if record.iter().any(|cell| cell.lines().skip(1).any(resembles_row)) {
            return Err((
                line,
                "a quotation mark here takes in the next lines".into(),
                "close or remove it".into(),
            ));
        }
        let mut cells = Vec::new();
        for cell in record.iter().map(str::trim) {
            // A path may hold a `#`, so only a number or a switch can have a comment after it.
            let bare = without_comment(cell);
            let is_last = bare != cell
                && (spreadsheet::whole_number(bare).is_some() || bare.to_lowercase().parse::<bool>().is_ok());
            // The quotation marks of a cell that follows a space are still there.
            cells.push(without_text_marker(if is_last { bare } else { cell }).trim_matches('"').to_owned());
            if is_last {
                break;
            }
        }
        while cells.pop_if(|cell| cell.is_empty() || cell.starts_with("# ")).is_some() {}
        Ok(((!cells.is_empty()).then_some(Self { line, cells, delimiter }), length))
    }
}

/// Whichever ends the name, since a value may hold the others.
fn delimiter_of(line: &str) -> u8 {
    let line = line.trim_start();
    let after_name =
        line.strip_prefix('"').and_then(|quoted| quoted.split_once('"')).map_or(line, |(_, rest)| rest);
    let marks = after_name.trim_start_matches(|letter| !DELIMITERS.map(char::from).contains(&letter));
    match marks.trim_start().bytes().next() {
        Some(mark) if DELIMITERS.contains(&mark) => mark,
        _ if marks.is_empty() => b',',
        _ => b'\t',
    }
}
