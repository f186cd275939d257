//! The messages. Offers and presence are JSON, so that any version can say why it cannot take
//! part; jobs and results are postcard, for size.

use serde::{Deserialize, Serialize};

use super::names::RunId;
use crate::base::Seconds;
use crate::model::HomeMachine;
use crate::referee::GameRecord;
use crate::workers::remote::{PortableSetup, WireJob};
use crate::workers::signature::Comparison;

/// The file has a line for each protocol. A test prints the line to add when a message changes. When only a
/// rule changes, add one with the same digest.
pub(super) fn protocol() -> u32 {
    include_str!("protocols.txt").lines().count() as u32
}

/// The part of an offer that every version can read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Offer {
    pub(super) protocol: u32,
    pub(super) run: RunId,
    #[serde(flatten)]
    pub(super) queue: QueueState,
    /// Whenever this rises, each worker compares its engines' signatures again.
    #[serde(default)]
    pub(super) check_round: u64,
    /// [`RunSpec`], or `null` once the run is over.
    #[serde(rename = "terms")]
    pub(super) spec: serde_json::Value,
}

/// Which of a run's streams are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct QueueState {
    pub(super) generation: u64,
    pub(super) file_generation: u64,
    /// Until there is a new queue, the coordinator hands out the batches and the files itself.
    pub(super) is_down: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RunSpec {
    pub(super) setup: PortableSetup,
    /// Files travel in pieces of this size.
    pub(super) chunk_bytes: u64,
    pub(super) lease: Seconds,
    pub(super) home: HomeMachine,
}

/// What each worker tells each run, once a second.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Presence {
    pub(super) worker: u64,
    pub(super) name: String,
    /// The games that it can play at once; 0 until it is ready.
    pub(super) slots: usize,
    pub(super) holding: Vec<u64>,
    /// The worker has just found the queue empty.
    pub(super) starving: bool,
    /// The hash of a file that it could not find on the server.
    pub(super) wants: Option<String>,
    pub(super) refusal: Option<String>,
    /// The last round of checks that it has done, and what it found.
    pub(super) check: Option<(u64, Comparison)>,
    pub(super) leaving: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Batch {
    pub(super) id: u64,
    /// For a replay: the workers that have played it, and must leave it to another.
    pub(super) not_for: Vec<u64>,
    pub(super) jobs: Vec<WireJob>,
}

/// Some or all of a batch's games. The answer is a [`Receipt`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Results {
    pub(super) worker: u64,
    pub(super) name: String,
    pub(super) batch: u64,
    pub(super) clock_scale: Option<f64>,
    pub(super) seconds_per_job: f64,
    pub(super) jobs: Vec<JobResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct JobResult {
    pub(super) index: u64,
    /// The key of the position that the games began in.
    pub(super) opening: u64,
    pub(super) games: Vec<GameRecord>,
}

/// `Err` says why the results were dropped as unfit.
pub(super) type Receipt = Result<(), String>;

pub(super) fn to_json(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("messages hold only text and numbers")
}

pub(super) fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages hold only sequences of known length")
}
