//! What a run leaves behind: its folder, and the figures that sum it up.

mod checkpoint;

mod destination;
mod fault_file;
mod folder;
mod games_csv;
mod games_pgn;
mod gate_outcome;
mod hash;
mod journal;
mod locked_folder;
mod manifest;
pub(crate) mod pgn_text;
mod recovery;
mod row;
mod snapshot;
mod standings;
mod summary;
mod summary_text;
mod tally;

pub(crate) use checkpoint::{Checkpoints, stored_counts};
pub(crate) use destination::Destination;
pub(crate) use fault_file::stored_forfeit;
pub(crate) use folder::{DataFile, Files, GAMES_CSV, GAMES_PGN, MANIFEST, REPORT, RunFolder, SUMMARY};
pub(crate) use games_csv::{HEADER as CSV_HEADER, from_text, write as write_csv_rows};
pub(crate) use gate_outcome::Explanation;
pub use gate_outcome::{GateOutcome, GateReason};
pub(crate) use hash::MovesHash;
pub(crate) use locked_folder::LockedFolder;
pub(crate) use manifest::Manifest;
pub(crate) use recovery::{Recovered, Recovery, replay_rows};
pub(crate) use row::{Row, SideFigures};
pub(crate) use snapshot::{Goal, Snapshot, WorkerStatus};
pub(crate) use standings::{Anchor, Standing, Standings, place_anchors, points};
pub use summary::{Faults, SprtOutcome, Status, Summary};
pub(crate) use summary_text::{ENDINGS_LABEL, GATE_LABEL, elo_text};
pub(crate) use tally::{Pairing, Tally};

use crate::notice::Forfeit;
use crate::openings::Opening;
use crate::referee::GameRecord;

/// One game with everything that the records say about it.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) row: &'a Row,
    pub(crate) opening: &'a Opening,
    pub(crate) game: &'a GameRecord,
}

impl Entry<'_> {
    /// The game's fault, if it had one.
    pub(crate) fn forfeit(&self, names: &[String]) -> Option<Forfeit> {
        let fault = self.game.outcome.fault.as_ref()?;
        Some(Forfeit {
            game: self.row.game,
            engine: names[self.row.engine(fault.side)].clone(),
            termination: self.game.outcome.termination.as_str(),
            detail: fault.detail.chars().filter(|letter| !letter.is_control()).take(300).collect(),
        })
    }
}

fn utc_now(format: &str) -> String {
    jiff::Timestamp::now().strftime(format).to_string()
}
