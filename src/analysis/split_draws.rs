//! Notices a draw written as `0,5` between commas, which would otherwise count as a loss.

use super::csv_header::{Column, Header};
use super::result_cells;
use super::source::LineList;
use crate::base::InputError;

#[derive(Default)]
pub(super) struct SplitDraws {
    lines: LineList,
    /// The first such row's line and number of cells.
    first: Option<(u64, usize)>,
    /// The most cells of a row whose next column holds another number. A split draw has one more.
    widest_with_number: usize,
}

impl SplitDraws {
    pub(super) fn look_at(&mut self, cells: &csv::StringRecord, header: &Header, line: u64) {
        let column = if header.has(Column::WhiteScore) { Column::WhiteScore } else { Column::Result };
        let (score, next) = (header.cell(cells, column), header.cell_after(cells, column));
        if header.0.delimiter != b',' {
            return;
        }
        match next.trim_end_matches('0') {
            "5" | "5-" | "5:"
                if score == "0" && result_cells::result(header.cell(cells, Column::Result)).is_none() =>
            {
                self.lines.add(line);
                self.first.get_or_insert((line, cells.len()));
            }
            "5" | "" => {}
            _ if next.parse::<f64>().is_ok() => {
                self.widest_with_number = self.widest_with_number.max(cells.len())
            }
            _ => {}
        }
    }

    /// Only a warning if the next column has numbers of its own.
    pub(super) fn check(&self, file: &str) -> Result<Option<String>, InputError> {
        let Some((line, _)) = self.first.filter(|&(_, width)| width > self.widest_with_number) else {
            return Ok(self.lines.warning(
                file,
                "ambiguous `0,5`",
                "read as a loss with a 5 in the next column; write 0.5 for a draw",
            ));
        };
        let cause = "`0,5` is ambiguous: it may be a draw, or a loss with a 5 in the next column";
        Err(InputError::new(file, cause, "write 0.5 for a draw, or 0-1 for a loss").at_line(line))
    }
}
