//! Holding back a crash, a stall or an illegal move until it is clear whose it is.
//!
//! A machine on which engines die at once would otherwise take most of the queue, and decide the verdict.
//! That a fault does not repeat proves nothing, since a race does not either.

use std::collections::{BTreeMap, HashSet};

use super::backlog::Backlog;
use super::fault_pattern::FaultPattern;
use super::known_workers::KnownWorkers;
use crate::base::ClusterNotice;
use crate::model::Played;

/// The jobs that a worker gets after a fault, in which to show that it fails other engines too.
const PROBATION_JOBS: u64 = 30;

pub(super) enum Ruling {
    Count(Played),
    SetAside(Played),
    Warn(ClusterNotice),
}

struct Held {
    worker: u64,
    played: Played,
    probation_ends: u64,
    /// The same job on another worker.
    replay: Option<Played>,
    replayed_by: u64,
}

pub(super) struct FaultChecks {
    pub(super) pattern: FaultPattern,
    /// By the batch that plays it again.
    held: BTreeMap<u64, Held>,
    /// The programs that have had a fault counted. Their later ones need no check.
    known_faulty: HashSet<usize>,
    was_idle: bool,
}

impl FaultChecks {
    pub(super) fn new(pattern: FaultPattern) -> Self {
        Self { pattern, held: BTreeMap::new(), known_faulty: HashSet::new(), was_idle: false }
    }

    pub(super) fn held_jobs(&self) -> usize {
        self.held.len()
    }

    /// Keeps a result if its batch plays a held job again, and otherwise gives it back.
    pub(super) fn take_replay(&mut self, batch: u64, worker: u64, played: Played) -> Option<Played> {
        let Some(held) = self.held.get_mut(&batch) else { return Some(played) };
        (held.replay, held.replayed_by) = (Some(played), worker);
        None
    }

    /// Takes a result that has a fault, and returns it if it counts at once.
    pub(super) fn check(
        &mut self,
        worker: u64,
        played: Played,
        workers: &KnownWorkers,
        backlog: &mut Backlog,
    ) -> Option<Played> {
        let is_known =
            self.pattern.failed_programs(&played).iter().all(|program| self.known_faulty.contains(program));
        if !workers.has_other_than(worker) || (is_known && !self.pattern.blames_machine(worker)) {
            return Some(played);
        }
        let (batch, probation_ends) =
            (backlog.add_cross_check(played.job.clone(), worker), self.pattern.jobs(worker) + PROBATION_JOBS);
        self.held.insert(batch, Held { worker, played, probation_ends, replay: None, replayed_by: 0 });
        None
    }

    /// Decides those that no more evidence is to come for. Call it now and then.
    pub(super) fn review(&mut self, workers: &KnownWorkers, backlog: &mut Backlog) -> Vec<Ruling> {
        let is_idle = std::mem::replace(&mut self.was_idle, backlog.is_empty()) && self.was_idle;
        let mut rulings = Vec::new();
        for (batch, held) in std::mem::take(&mut self.held) {
            let Held { worker, played, replay, .. } = &held;
            let failed = self.pattern.failed_programs(played);
            let failed_again =
                replay.as_ref().map(|replay| self.pattern.failed_programs(replay)).unwrap_or_default();
            let is_repeated = failed.iter().any(|program| failed_again.contains(program));
            let awaits_replay = backlog.has(batch) && workers.has_other_than(*worker);
            let is_on_probation =
                !is_idle && workers.is_playing(*worker) && self.pattern.jobs(*worker) < held.probation_ends;

            let is_machines = self.pattern.is_barred(*worker)
                || (!awaits_replay && !is_repeated && self.pattern.blames_machine(*worker));
            if !is_machines && (awaits_replay || (is_on_probation && !is_repeated)) {
                self.held.insert(batch, held);
                continue;
            }
            backlog.withdraw(batch);
            let Held { played, replay, replayed_by, .. } = held;
            if let Some(replay) = replay.as_ref().filter(|_| !is_repeated) {
                let (first, second) = (played.worker.to_string(), replay.worker.to_string());
                rulings.push(Ruling::Warn(ClusterNotice::FaultNotRepeated(
                    first,
                    second,
                    played.job.index + 1,
                )));
            }
            if is_machines {
                match replay {
                    Some(replay) if failed_again.is_empty() => rulings.push(Ruling::Count(replay)),
                    // That is the other worker's own case.
                    Some(replay) => {
                        rulings.extend(self.check(replayed_by, replay, workers, backlog).map(Ruling::Count))
                    }
                    None => backlog.add(played.job.clone()),
                }
                rulings.push(Ruling::Warn(ClusterNotice::MachineAtFault(played.worker.to_string())));
                rulings.push(Ruling::SetAside(played));
            } else {
                // If the two have different engines' faults, the candidate's must not be the one that is lost.
                let mut results: Vec<Played> = [played]
                    .into_iter()
                    .chain(replay.filter(|_| !is_repeated && !failed_again.is_empty()))
                    .collect();
                results.sort_by_key(|result| result.failed_engines().min());
                self.known_faulty.extend(self.pattern.failed_programs(&results[0]));
                rulings.push(Ruling::Count(results.remove(0)));
                rulings.extend(results.pop().map(Ruling::SetAside));
            }
        }
        rulings
    }
}
