//! Finds a CSV's header line, its delimiter and its columns.

use csv::StringRecord;

use crate::base::InputError;
use crate::formats::{Lines, excerpt, spreadsheet};

#[derive(Clone, Copy, PartialEq, Eq, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Column {
    White,
    Black,
    Result,
    WhiteScore,
    Game,
    Pair,
    Opening,
    Termination,
    Plies,
    BookPlies,
    WhiteNodes,
    BlackNodes,
    WhiteMs,
    BlackMs,
    WhitePeak,
    BlackPeak,
    WhiteLast,
    BlackLast,
    Worker,
    MovesHash,
    AtFault,
    Unresponsive,
    ClockScale,
    Run,
    Date,
    Limit,
    WhiteDepth,
    BlackDepth,
}

pub(super) const COLUMN_NAMES: &[&str] = <Column as strum::VariantNames>::VARIANTS;

pub(super) struct Header(pub(super) spreadsheet::Header<{ COLUMN_NAMES.len() }>);

impl Header {
    pub(super) fn has(&self, column: Column) -> bool {
        self.0.has(column as usize)
    }

    pub(super) fn cell<'a>(&self, cells: &'a StringRecord, column: Column) -> &'a str {
        spreadsheet::cell(cells, self.0.indices[column as usize])
    }

    pub(super) fn cell_after<'a>(&self, cells: &'a StringRecord, column: Column) -> &'a str {
        spreadsheet::cell(cells, self.0.indices[column as usize].saturating_add(1))
    }

    /// Whether these cells are the header once more, as in joined files.
    pub(super) fn is_repeated_in(&self, cells: &StringRecord) -> bool {
        [Column::White, Column::Black]
            .iter()
            .all(|&side| column_of(self.cell(cells, side)) == Some(side as usize))
    }
}

fn column_of(heading: &str) -> Option<usize> {
    COLUMN_NAMES.iter().position(|name| spreadsheet::is_heading(heading, name))
}

/// Looks for the header below any titles, and remembers the line that came closest.
#[derive(Default)]
pub(super) struct Search {
    /// Of the line most like a header: its count of known columns, its line number, and a required column that it lacked.
    closest: Option<(usize, u64, &'static str)>,
    saw_text: bool,
}

impl Search {
    pub(super) fn consider(&mut self, lines: &Lines) -> Result<Option<Header>, InputError> {
        self.saw_text |= !lines.line().trim().is_empty();
        for header in spreadsheet::Header::readings(lines.line(), column_of).map(Header) {
            let known = (0..COLUMN_NAMES.len()).filter(|&column| header.0.has(column)).count();
            let is_lacking = |&column: &Column| {
                !(header.has(column) || column == Column::Result && header.has(Column::WhiteScore))
            };
            match (
                [Column::White, Column::Black, Column::Result].into_iter().find(is_lacking),
                &header.0.duplicate,
            ) {
                (None, None) => return Ok(Some(header)),
                (None, Some(heading)) => {
                    let cause = format!("two columns are headed `{}`", excerpt(heading));
                    return Err(lines.error(cause, "rename or remove one"));
                }
                (Some(column), _) if known > self.closest.map_or(0, |(most, ..)| most) => {
                    self.closest = Some((known, lines.number(), COLUMN_NAMES[column as usize]));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub(super) fn failure(&self, file: &str) -> InputError {
        let cure = "give PGN, or CSV whose header has the columns white, black and result, with commas, \
                    semicolons or tabs between";
        match self.closest {
            Some((_, line, column)) => {
                InputError::new(file, format!("no column is headed `{column}`"), cure).at_line(line)
            }
            None if self.saw_text => InputError::new(file, "no PGN tag and no CSV header was found", cure),
            None => InputError::new(file, "the file is empty", cure),
        }
    }
}
