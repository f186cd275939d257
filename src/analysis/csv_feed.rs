//! A file's lines as the CSV reader's input, watched for a quotation mark that takes in other games.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::result_cells;
use crate::base::InputError;
use crate::formats::Lines;

const LONGEST_RECORD: usize = 1 << 20;

/// Gives one line at a time, so within a record the reader asks for another only in a quoted cell.
pub(super) struct Feed {
    pub(super) lines: Lines,
    /// The line on which the current record began.
    pub(super) first_line: u64,
    /// The size of that record so far. Reset it after each one.
    pub(super) record_bytes: usize,
    delimiter: char,
    unread: VecDeque<u8>,
}

impl Feed {
    pub(super) fn new(lines: Lines, delimiter: u8) -> Self {
        Self { lines, first_line: 0, record_bytes: 0, delimiter: delimiter.into(), unread: VecDeque::new() }
    }

    /// Whether the file ends within the record's first line.
    pub(super) fn may_be_cut_short(&self) -> bool {
        self.lines.lacks_line_end() && self.first_line == self.lines.number()
    }

    pub(super) fn error(&self, cause: impl Into<String>, cure: &str) -> InputError {
        self.lines.error(cause, cure).at_line(self.first_line)
    }

    fn advance(&mut self) -> Result<(), InputError> {
        let has_line = self.lines.next_line()?.is_some();
        self.lines.refuse_zero_bytes()?;
        let (line, number) = (self.lines.line(), self.lines.number());
        if self.record_bytes == 0 {
            self.first_line = number;
        } else if !has_line || self.record_bytes > LONGEST_RECORD {
            return Err(self.error("a quotation mark is never closed", "close or remove it"));
        } else if resembles_game(line, self.delimiter) {
            let cause = format!("a quotation mark here takes in the game of line {number}");
            return Err(self.error(cause, "close or remove it"));
        }
        self.record_bytes += line.len();
        self.unread.extend(line.as_bytes());
        self.unread.extend(has_line.then_some(b'\n'));
        Ok(())
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() && !self.may_be_cut_short() {
            self.advance().map_err(io::Error::other)?;
        }
        self.unread.read(buffer)
    }
}

/// The feed's own error, which is the only kind that a flexible reader of UTF-8 can give.
pub(super) fn cause_of(error: csv::Error) -> InputError {
    let csv::ErrorKind::Io(cause) = error.into_kind() else { unreachable!("any text is flexible CSV") };
    cause.downcast().expect("the feed gives no other error")
}

fn resembles_game(line: &str, delimiter: char) -> bool {
    let cells = || line.split(delimiter);
    cells().count() >= 3 && cells().any(|cell| result_cells::result(cell.trim()).is_some())
}
