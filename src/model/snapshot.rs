//! A run's figures at one moment, for whoever shows its progress.

use serde::{Deserialize, Serialize};

use super::{Pairing, TunedParameter};
use crate::stats::Decision;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Snapshot {
    pub(crate) games: u64,
    pub(crate) planned_games: Option<u64>,
    /// Each two engines that have met, by their places, the lower first.
    pub(crate) pairings: Vec<([usize; 2], Pairing)>,
    /// The first engine against the second, if there are exactly two.
    pub(crate) head_to_head: Option<Pairing>,
    pub(crate) test: Option<Decision>,
    pub(crate) goal: Option<Goal>,
    /// The games that came before the test, and are no part of it.
    pub(crate) games_before_test: u64,
    /// The parameters that have moved furthest.
    pub(crate) movers: Vec<TunedParameter>,
    /// What a bisection now takes to be likeliest, in a few words.
    pub(crate) likeliest: Option<String>,
    /// The games after which a gate will pass, for as long as both engines play the same moves.
    pub(crate) games_if_identical: Option<u64>,
    /// The cluster's workers that are playing now, or have refused to.
    pub(crate) workers: Vec<WorkerStatus>,
}

/// Something that a run counts besides games, and may stop at.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Goal {
    /// A plural noun.
    pub(crate) unit: &'static str,
    pub(crate) reached: u64,
    pub(crate) target: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkerStatus {
    pub(crate) name: String,
    /// The games that it plays at once.
    pub(crate) slots: usize,
    /// Both are of the last minutes.
    pub(crate) games_a_second: f64,
    pub(crate) nodes_a_second: Option<f64>,
    pub(crate) faults: u64,
    /// Why it cannot play the run.
    pub(crate) refusal: Option<String>,
}
