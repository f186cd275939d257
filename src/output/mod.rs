//! What a run writes: its folder, training data, the report and the files that CI reads.

mod checkpoint;
mod checksums;
mod destination;
mod fault_file;
pub(crate) mod games_csv;
mod games_pgn;
pub(crate) mod gate_files;
mod journal;
mod locked_folder;
mod manifest;
mod part;
pub(crate) mod pgn_text;
mod recovery;
pub(crate) mod report;
mod run_folder;
mod shard_log;
pub(crate) mod training;
pub(crate) mod tuning_files;
mod upgrade;

pub(crate) use checkpoint::{Checkpoints, stored_counts};
pub(crate) use checksums::Checksums;
pub(crate) use destination::{Destination, RESULTS};
pub(crate) use fault_file::stored_forfeit;
pub(crate) use games_csv::{from_text, round_as_stored};
pub(crate) use locked_folder::{LockedFolder, is_being_written, replace_file};
pub(crate) use manifest::Manifest;
pub(crate) use part::{PartEntry, PartReader, PartWriter, ShardEvent, remove_waiting};
pub(crate) use recovery::{Recovered, Recovery, replay_rows};
pub(crate) use run_folder::{
    Files, GAMES_CSV, GAMES_PGN, GENFENS_FILE, MANIFEST, REPORT, RunFolder, SUMMARY, disputed_workers,
    is_run_file, stored_summary,
};
pub(crate) use shard_log::{ShardLog, ShardRecord};

/// As a run's record gives a time.
pub(crate) fn timestamp() -> String {
    utc_now("%Y-%m-%dT%H:%M:%SZ")
}

fn utc_now(format: &str) -> String {
    jiff::Timestamp::now().strftime(format).to_string()
}
