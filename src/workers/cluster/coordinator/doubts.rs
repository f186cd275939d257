//! The workers that have come into doubt, and the checks that may clear them.

use std::collections::HashMap;

use crate::workers::signature::Comparison;

/// Repeated pairs that clear a worker whose engines have no signatures.
const CLEARING_PAIRS: u64 = 8;

#[derive(Default)]
struct Doubt {
    /// Only a signature that was asked for in this round or later speaks for the worker.
    round: u64,
    /// The worker's pairs that others have since repeated, and those that they have not.
    repeated: u64,
    contradicted: u64,
}

#[derive(Default)]
pub(super) struct Doubts {
    /// Every worker takes its engines' signatures again when this rises.
    pub(super) round: u64,
    doubts: HashMap<u64, Doubt>,
    /// By worker: the last round that it has answered, and whether all its engines then gave their signatures.
    answers: HashMap<u64, (u64, bool)>,
}

impl Doubts {
    pub(super) fn raise(&mut self, worker: u64) {
        self.round += 1;
        self.doubts.entry(worker).or_default().round = self.round;
    }

    pub(super) fn has(&self, worker: u64) -> bool {
        self.doubts.contains_key(&worker)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.doubts.is_empty()
    }

    /// Another worker has played one of its pairs. An engine that never repeats itself raises only one doubt.
    pub(super) fn add_replay(&mut self, worker: u64, agrees: bool) {
        if !agrees && !self.has(worker) {
            self.raise(worker);
        }
        if let Some(doubt) = self.doubts.get_mut(&worker) {
            *(if agrees { &mut doubt.repeated } else { &mut doubt.contradicted }) += 1;
        }
    }

    pub(super) fn add_answer(&mut self, worker: u64, round: u64, comparison: &Comparison) {
        self.answers.insert(worker, (round, *comparison == Comparison::Same));
    }

    pub(super) fn has_answered(&self, worker: u64) -> bool {
        self.answers.get(&worker).is_some_and(|&(round, _)| round >= self.round)
    }

    pub(super) fn is_uncleared(&self, worker: u64) -> bool {
        self.doubts.get(&worker).is_some_and(|doubt| {
            let is_signed =
                self.answers.get(&worker).is_some_and(|&(round, is_same)| is_same && round >= doubt.round);
            doubt.contradicted > 0 || !(is_signed || doubt.repeated >= CLEARING_PAIRS)
        })
    }
}
