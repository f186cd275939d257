//! Holds a doubtful result back while other workers play the same job, and then counts one of the results.
//!
//! A machine on which engines die at once would otherwise take most of the queue, and decide the verdict.
//! That a failure does not repeat proves nothing, since a race does not either.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::backlog::Backlog;
use super::doubts::Doubts;
use super::known_workers::KnownWorkers;
use super::ledger::Ledger;
use crate::base::{ClusterNotice, mix};
use crate::model::{GameSettings, Played};
use crate::referee::GameRecord;
use crate::workers::remote::{Scores, Standing, Trust};
use crate::workers::signature::Comparison;

/// The jobs that a worker gets after a failure, in which to show that it fails other engines too.
const PROBATION_JOBS: u64 = 30;
/// Of a confirmed worker's jobs, one in this many is played again.
const SAMPLE: u64 = 50;
/// The counted jobs of a worker in doubt that others play again.
const AUDITED_JOBS: usize = 32;

pub(super) enum Ruling {
    Count(Played),
    SetAside(Played),
    Warn(ClusterNotice),
    /// The run is to do without this worker's games, if it has any.
    Bar {
        worker: String,
        has_counted: bool,
    },
}

/// A worker, and the games that it played for a job.
type Attempt = (u64, Played);

struct Held {
    /// Each is another worker's. If any has a failure, the first has.
    attempts: Vec<Attempt>,
    probation_ends: u64,
    /// A sample that did not wait for its replay, or a small worker would set the pace of a large one.
    has_counted: bool,
}

pub(super) struct Replays {
    pub(super) trust: Trust,
    pub(super) doubts: Doubts,
    pub(super) ledger: Ledger,
    scores: Scores,
    /// For the dispatcher to carry out.
    pub(super) rulings: Vec<Ruling>,
    /// Games under a clock never repeat, so only failures are played again.
    is_timed: bool,
    /// By the batch that plays it again.
    held: BTreeMap<u64, Held>,
    /// The workers whose last comparison left no doubt. All jobs of the others are played again.
    confirmed: HashSet<u64>,
    /// The programs that have had a failure counted. Their later ones need no check.
    known_faulty: HashSet<usize>,
    /// The names of the workers that have games that count.
    counted: HashMap<u64, Arc<str>>,
    was_idle: bool,
}

impl Replays {
    pub(super) fn new(setup: &GameSettings, is_strict: bool) -> Self {
        let (doubts, scores, rulings, held, confirmed, known_faulty, counted, was_idle) = Default::default();
        let (trust, ledger, is_timed) = (Trust::new(setup, is_strict), Ledger::new(setup), setup.is_timed());
        Self {
            trust,
            doubts,
            ledger,
            scores,
            rulings,
            is_timed,
            held,
            confirmed,
            known_faulty,
            counted,
            was_idle,
        }
    }

    /// Drops the results that wait, but not the checks of those that have counted, nor the evidence of a failure.
    pub(super) fn start_over(&mut self, backlog: &mut Backlog) {
        let dropped =
            self.held.extract_if(.., |_, held| !held.has_counted || self.trust.is_barred(held.attempts[0].0));
        for (worker, played) in dropped.flat_map(|(_, held)| held.attempts).filter(has_failure) {
            let at_fault = ClusterNotice::MachineAtFault(played.worker.to_string());
            self.rulings.extend(self.trust.is_barred(worker).then_some(Ruling::Warn(at_fault)));
            self.rulings.push(Ruling::SetAside(played));
        }
        backlog.withdraw_all_but(|batch| self.held.contains_key(&batch));
    }

    pub(super) fn take_answer(&mut self, worker: u64, name: &str, round: u64, comparison: &Comparison) {
        self.doubts.add_answer(worker, round, comparison);
        if matches!(comparison, Comparison::Differs(_)) && !self.trust.is_barred(worker) {
            self.trust.bar(worker, Standing::SIGNATURE_DIFFERS);
            self.retract(worker, name);
        }
    }

    /// Begins the checks that must be over before the run's result stands.
    pub(super) fn begin_last_checks(&mut self, backlog: &mut Backlog) {
        self.doubts.round += 1;
        self.scores.odd_workers().into_iter().for_each(|worker| self.check_odd_scores(worker, backlog));
    }

    /// If the engines `have_signatures`, each worker that has played must give them.
    pub(super) fn are_checks_over(&self, workers: &KnownWorkers, have_signatures: bool) -> bool {
        let is_awaited = |&worker: &u64| {
            (have_signatures || self.doubts.has(worker))
                && workers.is_playing(worker)
                && !self.doubts.has_answered(worker)
        };
        let is_audit = |held: &Held| held.has_counted && self.doubts.has(held.attempts[0].0);
        !self.counted.keys().any(is_awaited) && !self.held.values().any(is_audit)
    }

    /// The names of the workers whose scores are odd, and that no check has cleared.
    pub(super) fn disputed(&self) -> Vec<String> {
        let odd = if self.doubts.is_empty() { Vec::new() } else { self.scores.odd_workers() };
        let uncleared = odd.into_iter().filter(|&worker| self.doubts.is_uncleared(worker));
        let mut names: Vec<_> = uncleared.map(|worker| self.counted[&worker].to_string()).collect();
        names.sort();
        names
    }

    fn check_odd_scores(&mut self, worker: u64, backlog: &mut Backlog) {
        self.rulings.push(Ruling::Warn(ClusterNotice::OddScores(self.counted[&worker].to_string())));
        self.doubts.raise(worker);
        self.audit(worker, backlog);
    }

    /// Has others play a worker's latest counted jobs.
    fn audit(&mut self, worker: u64, backlog: &mut Backlog) {
        let results =
            if self.is_timed { Vec::new() } else { self.ledger.take_uncompared(worker, AUDITED_JOBS) };
        for attempt in
            results.into_iter().map(|played| (worker, played)).filter(|attempt| !has_failure(attempt))
        {
            self.hold(Held { attempts: vec![attempt], probation_ends: 0, has_counted: true }, backlog);
        }
    }

    /// Does nothing unless the worker is barred.
    fn retract(&mut self, worker: u64, name: &str) {
        let Standing::Barred(why) = self.trust.standing(worker) else { return };
        // The records know a worker only by its name, which outlasts a restart.
        let ids: Vec<_> = self.counted.extract_if(|_, other| **other == *name).map(|(id, _)| id).collect();
        for &id in &ids {
            self.scores.forget(id);
            self.ledger.forget(id);
        }
        // One that is turned away as it joins has given its own reason.
        let has_played = self.trust.jobs(worker) > 0;
        self.rulings.extend(has_played.then(|| Ruling::Warn(ClusterNotice::WorkerBarred(name.into(), why))));
        self.rulings.push(Ruling::Bar { worker: name.into(), has_counted: !ids.is_empty() });
    }

    pub(super) fn held_jobs(&self) -> usize {
        self.held.len()
    }

    pub(super) fn take(
        &mut self,
        batch: u64,
        new: Attempt,
        workers: &mut KnownWorkers,
        backlog: &mut Backlog,
    ) {
        self.trust.add_job(new.0, &new.1.rows);
        if new.1.forfeits().next().is_some() {
            self.review_worker(&new);
        }
        let Some(mut held) = self.held.remove(&batch) else {
            workers.count_games(new.0, &new.1);
            return self.count_or_hold(new, workers, backlog);
        };
        if has_failure(&new) && held.has_counted {
            let notice = fault_not_repeated(&new, &held.attempts[0]);
            return self.rulings.extend([notice, Ruling::SetAside(new.1)]);
        }
        if has_failure(&new) && !has_failure(&held.attempts[0]) {
            held.probation_ends = self.trust.jobs(new.0) + PROBATION_JOBS;
            held.attempts.insert(0, new);
        } else {
            held.attempts.push(new);
        }
        match &held.attempts[..] {
            [first, ..] if has_failure(first) => drop(self.held.insert(batch, held)),
            both @ [first, second] if !agree(first, second) && has_other(both, workers) => {
                self.hold(held, backlog)
            }
            _ => self.rule_on_games(held, backlog),
        }
    }

    /// Decides those that no more evidence is to come for. Call it now and then.
    pub(super) fn review(&mut self, workers: &KnownWorkers, backlog: &mut Backlog) {
        let is_idle = std::mem::replace(&mut self.was_idle, backlog.is_empty()) && self.was_idle;
        for (batch, held) in std::mem::take(&mut self.held) {
            let first @ (worker, _) = &held.attempts[0];
            let is_open = if has_failure(first) {
                let awaits_replay = backlog.has(batch) && workers.has_other_than(*worker);
                let is_on_probation =
                    !is_idle && workers.is_playing(*worker) && self.trust.jobs(*worker) < held.probation_ends;
                let is_unclear =
                    !self.is_repeated(&held.attempts) && self.review_worker(first) == Standing::Trusted;
                !self.trust.is_barred(*worker) && (awaits_replay || (is_on_probation && is_unclear))
            } else {
                let is_needed = held.attempts.len() > 1 || held.has_counted || self.must_wait(first);
                is_needed && backlog.has(batch) && has_other(&held.attempts, workers)
            };
            if is_open {
                self.held.insert(batch, held);
                continue;
            }
            backlog.withdraw(batch);
            if has_failure(first) {
                self.rule_on_failure(held.attempts, workers, backlog);
            } else {
                self.rule_on_games(held, backlog);
            }
        }
    }

    fn count_or_hold(&mut self, attempt: Attempt, workers: &KnownWorkers, backlog: &mut Backlog) {
        let (worker, failed) = (attempt.0, self.trust.failed_programs(&attempt.1));
        let needs_replay = if failed.is_empty() {
            let is_due = is_sample(&attempt) || self.must_wait(&attempt);
            !self.is_timed && is_due && workers.is_any_playing_besides(&[worker])
        } else {
            let is_known = failed.iter().all(|program| self.known_faulty.contains(program));
            workers.has_other_than(worker) && !(is_known && self.trust.standing(worker) == Standing::Trusted)
        };
        if !needs_replay {
            return self.count(attempt, backlog);
        }
        let has_counted = failed.is_empty() && !self.must_wait(&attempt);
        if has_counted {
            self.count(attempt.clone(), backlog);
        }
        let probation_ends = self.trust.jobs(worker) + PROBATION_JOBS;
        self.hold(Held { attempts: vec![attempt], probation_ends, has_counted }, backlog);
    }

    fn must_wait(&self, attempt: &Attempt) -> bool {
        !self.confirmed.contains(&attempt.0) || (self.trust.is_strict && is_sample(attempt))
    }

    fn hold(&mut self, held: Held, backlog: &mut Backlog) {
        let batch = backlog.add_replay(held.attempts[0].1.job.clone(), workers_of(&held.attempts));
        self.held.insert(batch, held);
    }

    /// Every result that counts passes through here, so none of a barred worker's does.
    fn count(&mut self, (worker, played): Attempt, backlog: &mut Backlog) {
        if self.trust.is_barred(worker) {
            backlog.add(played.job.clone());
            self.rulings.push(Ruling::SetAside(played));
        } else {
            self.counted.entry(worker).or_insert_with(|| Arc::clone(&played.worker));
            self.ledger.add(worker, &played);
            if self.scores.add(worker, &played.rows) && self.scores.odd_workers().contains(&worker) {
                self.check_odd_scores(worker, backlog);
            }
            self.rulings.push(Ruling::Count(played));
        }
    }

    fn review_worker(&mut self, (worker, played): &Attempt) -> Standing {
        let (was_barred, standing) = (self.trust.is_barred(*worker), self.trust.review(*worker));
        if !was_barred {
            self.retract(*worker, &played.worker);
        }
        standing
    }

    /// Counts the games that two workers agree on. Failing that, it prefers a confirmed worker's.
    fn rule_on_games(&mut self, Held { mut attempts, has_counted, .. }: Held, backlog: &mut Backlog) {
        let (last, earlier) = attempts.split_last().expect("a held job has been played");
        let winner = earlier.iter().position(|attempt| agree(attempt, last));
        let confirmed = attempts.iter().position(|(worker, _)| self.confirmed.contains(worker));
        if let [first, second, ..] = &attempts[..] {
            if !agree(first, second) {
                let [first_name, second_name] = [first, second].map(|(_, played)| played.worker.to_string());
                let differ = ClusterNotice::GamesDiffer(first_name, second_name, first.1.job.index + 1);
                self.rulings.push(Ruling::Warn(differ));
            }
            // Where no two agree, playing all of their jobs again would show no more.
            self.confirmed.extend(workers_of(&attempts));
            self.ledger.mark_compared(&first.1.job);
            let agreeing = attempts
                .iter()
                .filter(|attempt| winner.is_some_and(|winner| agree(attempt, &attempts[winner])));
            let agreeing: Vec<_> = agreeing.map(|(worker, _)| *worker).collect();
            agreeing.iter().for_each(|&worker| self.trust.add_agreement(worker));
            attempts
                .iter()
                .for_each(|(worker, _)| self.doubts.add_replay(*worker, agreeing.contains(worker)));
        }
        if let (Some(winner), 3) = (winner, attempts.len()) {
            let loser = &attempts[1 - winner];
            let lost_votes = self.trust.add_vote(attempts[winner].0, loser.0);
            self.confirmed.remove(&loser.0);
            self.review_worker(loser);
            if lost_votes.is_power_of_two() {
                self.audit(loser.0, backlog);
            }
        }
        if !has_counted {
            self.count(attempts.swap_remove(winner.or(confirmed).unwrap_or(0)), backlog);
        }
    }

    /// Whether a program that failed in the first attempt failed in the second too.
    fn is_repeated(&self, attempts: &[Attempt]) -> bool {
        let [(_, first), (_, second), ..] = attempts else { return false };
        self.trust
            .failed_programs(first)
            .iter()
            .any(|program| self.trust.failed_programs(second).contains(program))
    }

    fn rule_on_failure(&mut self, mut attempts: Vec<Attempt>, workers: &KnownWorkers, backlog: &mut Backlog) {
        let is_repeated = self.is_repeated(&attempts);
        let (mut first, mut replay) = (attempts.remove(0), attempts.into_iter().next());
        let name = first.1.worker.to_string();
        self.rulings
            .extend(replay.iter().filter(|_| !is_repeated).map(|replay| fault_not_repeated(&first, replay)));
        if self.trust.is_barred(first.0)
            || (!is_repeated && self.trust.standing(first.0) == Standing::Suspect)
        {
            match replay {
                // That is the other worker's own case.
                Some(replay) if has_failure(&replay) => self.count_or_hold(replay, workers, backlog),
                Some(replay) => self.count(replay, backlog),
                None => backlog.add(first.1.job.clone()),
            }
            self.rulings
                .extend([Ruling::Warn(ClusterNotice::MachineAtFault(name)), Ruling::SetAside(first.1)]);
            return;
        }
        // If the two have different engines' failures, the candidate's must not be the one that is lost.
        if let Some(mut replay) = replay.take_if(|replay| !is_repeated && has_failure(replay)) {
            if !self.trust.is_barred(replay.0)
                && replay.1.failed_engines().min() < first.1.failed_engines().min()
            {
                std::mem::swap(&mut first, &mut replay);
            }
            self.rulings.push(Ruling::SetAside(replay.1));
        }
        self.known_faulty.extend(self.trust.failed_programs(&first.1));
        self.count(first, backlog);
    }
}

fn fault_not_repeated((_, failed): &Attempt, (_, sound): &Attempt) -> Ruling {
    let [here, there] = [failed, sound].map(|played| played.worker.to_string());
    Ruling::Warn(ClusterNotice::FaultNotRepeated(here, there, failed.job.index + 1))
}

fn is_sample((worker, played): &Attempt) -> bool {
    mix(played.job.index, *worker).is_multiple_of(SAMPLE)
}

fn workers_of(attempts: &[Attempt]) -> Vec<u64> {
    attempts.iter().map(|(worker, _)| *worker).collect()
}

fn has_other(attempts: &[Attempt], workers: &KnownWorkers) -> bool {
    workers.is_any_playing_besides(&workers_of(attempts))
}

fn has_failure((_, played): &Attempt) -> bool {
    played.failed_engines().next().is_some()
}

/// Whether they have the same moves and endings.
fn agree((_, one): &Attempt, (_, other): &Attempt) -> bool {
    let moves = |game: &GameRecord| game.plies.iter().map(|ply| ply.played).collect::<Vec<_>>();
    let is_same = |(one, other): (&GameRecord, &GameRecord)| {
        one.outcome.termination == other.outcome.termination && moves(one) == moves(other)
    };
    one.games.iter().zip(&other.games).all(is_same)
}
