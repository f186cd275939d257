//! Holding back a crash or a stall until another worker has played the same job.
//!
//! Without a clock an engine's own fault repeats anywhere, and a machine's does not. A machine on
//! which engines die at once would otherwise take most of the queue, and decide the verdict.

use std::collections::{BTreeMap, HashMap};

use super::backlog::Backlog;
use crate::model::Played;
use crate::referee::{GameRecord, Termination};

/// A worker is barred from the run after this many faults that were its own.
const MOST_OWN_FAULTS: u32 = 3;

#[derive(Default)]
pub(super) struct FaultChecks {
    /// By the batch that plays it again, with the worker that reported it.
    held: BTreeMap<u64, (u64, Played)>,
    own_faults: HashMap<u64, u32>,
}

pub(super) fn is_needed(games: &[GameRecord]) -> bool {
    games.iter().any(|game| matches!(game.outcome.termination, Termination::Crash | Termination::Stall))
}

impl FaultChecks {
    pub(super) fn ask(&mut self, worker: u64, played: Played, backlog: &mut Backlog) {
        self.held.insert(backlog.add_cross_check(played.job.clone(), worker), (worker, played));
    }

    /// If this batch played a faulty job again: the first result, and whether the fault repeated.
    pub(super) fn settle(&mut self, batch: u64, games: &[GameRecord]) -> Option<(Played, bool)> {
        let (worker, first) = self.held.remove(&batch)?;
        let repeated = is_needed(games);
        *self.own_faults.entry(worker).or_default() += u32::from(!repeated);
        Some((first, repeated))
    }

    pub(super) fn is_barred(&self, worker: u64) -> bool {
        self.own_faults.get(&worker).is_some_and(|&own_faults| own_faults >= MOST_OWN_FAULTS)
    }

    /// The results that must count as they are, since no other worker will play them.
    pub(super) fn unanswered(&mut self, has_two_workers: bool, backlog: &mut Backlog) -> Vec<Played> {
        let Self { held, own_faults } = self;
        let mut unanswered = Vec::new();
        for (batch, (worker, played)) in
            held.extract_if(.., |&batch, _| !has_two_workers || !backlog.has(batch)).collect::<Vec<_>>()
        {
            backlog.withdraw(batch);
            match own_faults.get(&worker) {
                // Its word alone is no longer enough.
                Some(1..) => backlog.add(played.job),
                _ => unanswered.push(played),
            }
        }
        unanswered
    }
}
