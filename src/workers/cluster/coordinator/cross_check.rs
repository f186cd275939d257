//! Playing a small share of jobs twice, on two workers, to catch a machine that computes wrongly.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::backlog::Backlog;
use crate::base::{ClusterNotice, mix};
use crate::model::Job;
use crate::workers::cluster::wire::JobResult;

/// One job in this many is played again, and each worker's first.
const SHARE: u64 = 50;
/// Checks that no other worker took are forgotten beyond this many.
const MOST_OPEN: usize = 10_000;

struct Expected {
    digest: u64,
    worker: Arc<str>,
}

#[derive(Default)]
pub(super) struct CrossChecks {
    /// By batch.
    open: BTreeMap<u64, Expected>,
    checked_workers: HashSet<u64>,
}

impl CrossChecks {
    /// Has some of the results offered here played again.
    pub(super) fn sample(
        &mut self,
        job: &Job,
        result: &JobResult,
        (id, worker): (u64, &Arc<str>),
        backlog: &mut Backlog,
    ) {
        // A stall depends on the wall clock, so it need not repeat.
        let stalled = result
            .games
            .iter()
            .any(|game| game.outcome.fault.as_ref().is_some_and(|fault| fault.unresponsive));
        if !stalled && (self.checked_workers.insert(id) || mix(job.index, id).is_multiple_of(SHARE)) {
            let expected = Expected { digest: result.digest(), worker: Arc::clone(worker) };
            self.open.insert(backlog.add_cross_check(job.clone(), id), expected);
            if self.open.len() > MOST_OPEN {
                self.open.pop_first();
            }
        }
    }

    /// `None` if the batch was no check; otherwise a warning if the games differ.
    pub(super) fn settle(
        &mut self,
        batch: u64,
        result: &JobResult,
        worker: &str,
    ) -> Option<Option<ClusterNotice>> {
        let expected = self.open.remove(&batch)?;
        Some((expected.digest != result.digest()).then(|| {
            ClusterNotice::GamesDiffer(expected.worker.to_string(), worker.to_owned(), result.index + 1)
        }))
    }
}
