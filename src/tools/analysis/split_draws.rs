//! Notices a draw written as `0,5` between commas, which would otherwise count as a loss.

use super::csv_cells::{self, Cells};
use super::csv_header::{Column, Header};
use crate::base::InputError;

#[derive(Default)]
pub(super) struct SplitDraws {
    first_line: Option<u64>,
    /// The column after the score holds numbers of its own, so a 5 there is one of them.
    has_other_numbers: bool,
}

impl SplitDraws {
    pub(super) fn look_at(&mut self, cells: Cells<'_>, header: &Header, line: u64) {
        let column = if header.has(Column::WhiteScore) { Column::WhiteScore } else { Column::Result };
        let (score, next) = (header.cell(cells, column), header.cell_after(cells, column));
        let number = next.split(['-', ':']).next().unwrap_or_default();
        if header.delimiter != b',' || number.parse::<f64>().is_err() {
            return;
        }
        match number.trim_end_matches('0') {
            "5" if score == "0" && csv_cells::result(header.cell(cells, Column::Result)).is_none() => {
                self.first_line.get_or_insert(line);
            }
            "5" | "" => {}
            _ => self.has_other_numbers = true,
        }
    }

    pub(super) fn check(&self, file: &str) -> Result<(), InputError> {
        let Some(line) = self.first_line.filter(|_| !self.has_other_numbers) else { return Ok(()) };
        let cause = "`0,5` is ambiguous: it may be a draw, or a loss with a 5 in the next column";
        Err(InputError::new(file, cause, "write 0.5 for a draw, or 0-1 for a loss").at_line(line))
    }
}
