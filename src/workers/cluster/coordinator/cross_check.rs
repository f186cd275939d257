//! Playing a small share of jobs twice, on two workers, to catch a machine that computes wrongly.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::backlog::Backlog;
use crate::base::{ClusterNotice, mix};
use crate::model::Played;

/// One job in this many is played again, and each worker's first.
const SHARE: u64 = 50;

pub(super) struct Expected {
    digest: u64,
    worker: Arc<str>,
    /// The first result, if it has yet to count.
    pub(super) held: Option<Played>,
}

impl Expected {
    pub(super) fn warning(&self, again: &Played) -> Option<ClusterNotice> {
        (self.digest != digest(again)).then(|| {
            ClusterNotice::GamesDiffer(self.worker.to_string(), again.worker.to_string(), again.job.index + 1)
        })
    }
}

#[derive(Default)]
pub(super) struct CrossChecks {
    /// By batch.
    open: BTreeMap<u64, Expected>,
    checked_workers: HashSet<u64>,
}

impl CrossChecks {
    /// Has some of the results offered here played again, and returns those that count at once. With
    /// `holds`, one waits for its check, so that a fault in that can count instead.
    pub(super) fn sample(
        &mut self,
        id: u64,
        played: Played,
        holds: bool,
        backlog: &mut Backlog,
    ) -> Option<Played> {
        if !self.checked_workers.insert(id) && !mix(played.job.index, id).is_multiple_of(SHARE) {
            return Some(played);
        }
        let batch = backlog.add_cross_check(played.job.clone(), id);
        let (digest, worker, mut played) = (digest(&played), Arc::clone(&played.worker), Some(played));
        self.open.insert(batch, Expected { digest, worker, held: played.take_if(|_| holds) });
        played
    }

    /// `None` if the batch was no check.
    pub(super) fn take_expected(&mut self, batch: u64) -> Option<Expected> {
        self.open.remove(&batch)
    }

    /// Ends the checks that no other worker will play, and returns the results that waited for them.
    pub(super) fn unanswered(&mut self, has_two_workers: bool, backlog: &mut Backlog) -> Vec<Played> {
        let ended: Vec<_> =
            self.open.extract_if(.., |&batch, _| !has_two_workers || !backlog.has(batch)).collect();
        ended.iter().for_each(|(batch, _)| backlog.withdraw(*batch));
        ended.into_iter().filter_map(|(_, expected)| expected.held).collect()
    }
}

/// Equal for the same moves and endings.
fn digest(played: &Played) -> u64 {
    let mut hasher = DefaultHasher::new();
    for game in &played.games {
        game.plies.iter().for_each(|ply| ply.played.to_bits().hash(&mut hasher));
        game.outcome.termination.hash(&mut hasher);
    }
    hasher.finish()
}
