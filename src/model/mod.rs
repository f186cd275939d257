//! Plain data and pure functions: settings, jobs, rows, tallies, verdicts and the diagnosis.

pub(crate) mod bisect;
mod data_counts;
pub(crate) mod diagnosis;
pub(crate) mod gate;
mod gate_outcome;
mod hash;
mod job;
mod ponder_hits;
mod result_block;
mod row;
mod run_record;
mod settings;
mod snapshot;
mod sprt_outcome;
mod standings;
mod summary;
mod summary_text;
mod tally;
mod tuning;
mod wave;

pub(crate) use data_counts::{Class, DataCounts, DataFigures};
pub use gate_outcome::{GateOutcome, GateReason};
pub(crate) use hash::MovesHash;
pub(crate) use job::{Entry, Job, MovetextWriter, Played};
pub(crate) use ponder_hits::PonderHits;
pub(crate) use row::{Row, SideFigures};
pub(crate) use run_record::{BuildRecord, BuildSource, RevisionRecord, RunRecord, short_hash};
pub(crate) use settings::*;
pub(crate) use snapshot::{Goal, Snapshot, WorkerStatus};
pub use sprt_outcome::SprtOutcome;
pub(crate) use standings::{Anchor, Standing, Standings, place_anchors, points};
pub use summary::{Faults, Status, Summary};
pub(crate) use summary_text::{ENDINGS_LABEL, GATE_LABEL, elo_text};
pub(crate) use tally::{Duplicates, Pairing, Tally, pair_key};
pub(crate) use tuning::{CHANCE, TunedParameter, TuningFault, TuningFigures, TuningPath};
pub(crate) use wave::{MOST_SHARDS, NextWave, ShardId};
