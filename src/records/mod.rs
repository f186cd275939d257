//! What a run leaves behind: its folder, and the figures that sum it up.

mod folder;
mod games_csv;
mod games_pgn;
mod hash;
mod row;
mod summary;
mod summary_text;
mod tally;

pub(crate) use folder::{Destination, Manifest, RunFolder};
pub(crate) use row::Row;
pub use summary::{Faults, SprtOutcome, Status, Summary};
pub(crate) use summary_text::elo_text;
pub(crate) use tally::Tally;

use crate::openings::Opening;
use crate::referee::GameRecord;

/// One game with everything that the records say about it.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) row: &'a Row,
    pub(crate) opening: &'a Opening,
    pub(crate) game: &'a GameRecord,
}
