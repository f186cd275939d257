//! The jobs that are out on the cluster. Delivery is at least once; this makes each count once.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use crate::model::Job;
use crate::referee::Rules;
use crate::workers::cluster::wire::{Batch, JobResult, Presence, Results};
use crate::workers::remote::{WireJob, check_clock_scale, check_games};

/// A batch is about this much play, and more on a cluster so large that batches would otherwise
/// come faster than `MOST_BATCHES_A_SECOND`.
const BATCH_SECONDS: f64 = 0.25;
const MOST_BATCHES_A_SECOND: f64 = 500.0;
const MOST_JOBS_A_BATCH: usize = 64;
/// Keeps a tuning's batches within the smallest payload that a server is likely to allow.
const MOST_VALUES_A_BATCH: usize = 4096;
/// A worker names its batches once a second.
const PRESENCE_LAG: Duration = Duration::from_secs(3);
/// A batch that nobody has named for this long is with a frozen worker. A live worker's is never doubled,
/// or an engine that hangs now and then would lose its faults.
const SILENCE: Duration = Duration::from_millis(1500);

#[derive(Default)]
struct Outstanding {
    jobs: Vec<Job>,
    not_for: Vec<u64>,
    /// `None` while it is still to be sent.
    sent_at: Option<Instant>,
    /// When its first copy went into this queue. A worker that has it may have taken that one.
    first_sent_at: Option<Instant>,
    held_at: Option<Instant>,
    /// Since when it should have been with a worker, and was not.
    missed_since: Option<Instant>,
}

impl Outstanding {
    fn is_held(&self, now: Instant) -> bool {
        self.held_at.is_some_and(|held| now - held < PRESENCE_LAG)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Dropped {
    Repeated,
    Invalid(String),
}

#[derive(Default)]
pub(super) struct Backlog {
    waiting: VecDeque<Job>,
    batches: BTreeMap<u64, Outstanding>,
    unsent: Vec<u64>,
    next_id: u64,
    /// The queue is first in, first out, so whatever was sent up to this time has left it.
    drained_to: Option<Instant>,
    seconds_per_job: Option<f64>,
    newest_index: u64,
    starved_at: Option<Instant>,
    /// The batches that were sent again while a worker may still have had them.
    doubled: HashSet<u64>,
}

impl Backlog {
    pub(super) fn add(&mut self, job: Job) {
        self.newest_index = self.newest_index.max(job.index);
        self.waiting.push_back(job);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.batches.is_empty()
    }

    pub(super) fn was_doubled(&self, batch: u64) -> bool {
        self.doubled.contains(&batch)
    }

    /// Adds a job that is already played, for another worker to play again. Returns its batch.
    pub(super) fn add_replay(&mut self, job: Job, played_by: Vec<u64>) -> u64 {
        self.open_batch(vec![job], played_by)
    }

    pub(super) fn has(&self, batch: u64) -> bool {
        self.batches.contains_key(&batch)
    }

    pub(super) fn withdraw(&mut self, batch: u64) {
        self.doubled.extend(self.batches.remove(&batch).map(|_| batch));
    }

    pub(super) fn withdraw_all_but(&mut self, stays: impl Fn(u64) -> bool) {
        let batches: Vec<u64> = self.batches.keys().copied().filter(|&batch| !stays(batch)).collect();
        batches.into_iter().for_each(|batch| self.withdraw(batch));
        (self.waiting, self.newest_index) = Default::default();
    }

    fn open_batch(&mut self, jobs: Vec<Job>, not_for: Vec<u64>) -> u64 {
        self.next_id += 1;
        self.batches.insert(self.next_id, Outstanding { jobs, not_for, ..Outstanding::default() });
        self.unsent.push(self.next_id);
        self.next_id
    }

    pub(super) fn batch_size(&self, slots: usize) -> usize {
        let seconds = BATCH_SECONDS.max(slots as f64 / MOST_BATCHES_A_SECOND);
        self.seconds_per_job.map_or(1, |each| ((seconds / each) as usize).clamp(1, MOST_JOBS_A_BATCH))
    }

    /// Makes full batches of the waiting jobs, and with `flush` a short one too.
    pub(super) fn make_batches(&mut self, size: usize, flush: bool) {
        let values =
            self.waiting.front().and_then(|job| job.values.as_ref()).map_or(1, |values| 2 * values[0].len());
        let size = size.min(MOST_VALUES_A_BATCH / values).max(1);
        while self.waiting.len() >= size || (flush && !self.waiting.is_empty()) {
            let jobs = self.waiting.drain(..size.min(self.waiting.len())).collect();
            self.open_batch(jobs, Vec::new());
        }
    }

    fn send(&mut self, id: u64, now: Instant) -> Option<Batch> {
        let batch = self.batches.get_mut(&id)?;
        (batch.sent_at, batch.held_at, batch.missed_since) = (Some(now), None, None);
        batch.first_sent_at.get_or_insert(now);
        Some(Batch { id, not_for: batch.not_for.clone(), jobs: batch.jobs.iter().map(WireJob::of).collect() })
    }

    /// The batches to put in the queue now.
    pub(super) fn due(&mut self, now: Instant) -> Vec<Batch> {
        std::mem::take(&mut self.unsent).into_iter().filter_map(|id| self.send(id, now)).collect()
    }

    /// The oldest batch that is due, for a worker that asks while there is no queue.
    pub(super) fn hand_to(&mut self, worker: u64, now: Instant) -> Option<Batch> {
        let fits = |id: &&u64| self.batches.get(id).is_some_and(|batch| !batch.not_for.contains(&worker));
        let id = *self.unsent.iter().filter(fits).min()?;
        self.unsent.retain(|&other| other != id);
        let batch = self.send(id, now);
        (self.batches.get_mut(&id)?.held_at, self.drained_to) = (Some(now), Some(now));
        batch
    }

    fn send_again(&mut self, id: u64) {
        if self.batches.get_mut(&id).and_then(|batch| batch.sent_at.take()).is_some() {
            self.unsent.push(id);
            self.doubled.insert(id);
        }
    }

    /// Whatever no worker holds is due again.
    pub(super) fn queue_was_lost(&mut self, now: Instant) {
        self.batches.values_mut().for_each(|batch| batch.first_sent_at = None);
        let unheld: Vec<u64> =
            self.batches.iter().filter(|(_, batch)| !batch.is_held(now)).map(|(&id, _)| id).collect();
        unheld.into_iter().for_each(|id| self.send_again(id));
    }

    pub(super) fn note_presence(&mut self, presence: &Presence, now: Instant) {
        for id in &presence.holding {
            if let Some(batch) = self.batches.get_mut(id) {
                (batch.held_at, batch.missed_since) = (Some(now), None);
                self.drained_to = self.drained_to.max(batch.first_sent_at);
            }
        }
        if presence.starving {
            self.starved_at = Some(now);
            self.drained_to = self.drained_to.max(now.checked_sub(PRESENCE_LAG));
        }
    }

    /// Sends again what the server should have redelivered by now, and so has lost. A frozen worker's batch
    /// goes sooner if others would idle for it: if one starves, or it is over `most_behind` jobs behind.
    pub(super) fn recover(&mut self, lease: Duration, most_behind: u64, now: Instant) {
        let is_starving = self.starved_at.is_some_and(|time| now - time < SILENCE);
        let (mut lost, mut withdrawn) = (Vec::new(), Vec::new());
        for (&id, batch) in &mut self.batches {
            let passed_over = batch.sent_at.is_some() && batch.sent_at <= self.drained_to;
            // Batches sent in one moment are taken one by one, so only a later moment proves it.
            if !passed_over || (batch.sent_at == self.drained_to && batch.held_at.is_none()) {
                continue;
            }
            let missed = now - *batch.missed_since.get_or_insert(now);
            let is_behind = batch
                .jobs
                .first()
                .is_some_and(|job| self.newest_index.saturating_sub(job.index) > most_behind);
            let is_overdue = missed > (2 * lease).max(PRESENCE_LAG);
            // A replay may be passing back and forth between the queue and a worker that it is not for.
            let may_be_passing = !batch.not_for.is_empty() && batch.held_at.is_none();
            if is_overdue && may_be_passing {
                withdrawn.push(id);
            } else if is_overdue || (missed > SILENCE && (is_behind || (is_starving && !may_be_passing))) {
                lost.push(id);
            }
        }
        withdrawn.into_iter().for_each(|id| self.withdraw(id));
        lost.into_iter().for_each(|id| self.send_again(id));
    }

    /// Takes all of these results, each with its job, or none of them.
    pub(super) fn accept(
        &mut self,
        results: Results,
        rules: &Rules,
    ) -> Result<Vec<(Job, JobResult)>, Dropped> {
        let invalid = |why: &str| Dropped::Invalid(why.to_owned());
        let Some(batch) = self.batches.get_mut(&results.batch) else {
            let was_sent = (1..=self.next_id).contains(&results.batch);
            return Err(if was_sent { Dropped::Repeated } else { invalid("no such job was sent") });
        };
        check_clock_scale(results.clock_scale).map_err(invalid)?;
        let mut fresh: Vec<JobResult> = Vec::new();
        for result in results.jobs {
            let job = batch.jobs.iter().find(|job| job.index == result.index);
            if let Some(job) = job.filter(|_| fresh.iter().all(|other| other.index != result.index)) {
                check(job, &result, rules)
                    .map_err(|why| invalid(&format!("job {}: {why}", job.index + 1)))?;
                fresh.push(result);
            }
        }
        if fresh.is_empty() {
            return Err(Dropped::Repeated);
        }
        self.drained_to = self.drained_to.max(batch.first_sent_at);
        let with_job = |result: JobResult| {
            let place = batch.jobs.iter().position(|job| job.index == result.index)?;
            Some((batch.jobs.remove(place), result))
        };
        let taken = fresh.into_iter().filter_map(with_job).collect();
        if batch.jobs.is_empty() {
            self.batches.remove(&results.batch);
        }
        if results.seconds_per_job.is_finite() && results.seconds_per_job > 0.0 {
            let mean = self.seconds_per_job.get_or_insert(results.seconds_per_job);
            *mean += (results.seconds_per_job - *mean) / 8.0;
        }
        Ok(taken)
    }
}

fn check(job: &Job, result: &JobResult, rules: &Rules) -> Result<(), &'static str> {
    if result.opening != job.opening.end().key() {
        return Err("it is from another opening");
    }
    check_games(job, &result.games, rules)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{Color, Position};
    use crate::formats::Opening;
    use crate::referee::{GameRecord, Outcome, Termination};

    const LEASE: Duration = Duration::from_secs(10);

    fn backlog_of(jobs: u64, now: Instant) -> Backlog {
        let mut backlog = Backlog::default();
        for index in 0..jobs {
            let opening = Opening { number: 1, start: Position::startpos(), moves: Vec::new() };
            backlog.add(Job::new(index, opening, [[0, 1], [1, 0]]));
            backlog.make_batches(1, false);
            assert_eq!(backlog.due(now + Duration::from_millis(index)).len(), 1);
        }
        backlog
    }

    fn resignations(index: u64) -> Results {
        let outcome = Outcome::loss(Color::White, Termination::Resignation);
        let games = vec![GameRecord { plies: Vec::new(), line_flaws: [None, None], outcome }; 2];
        let jobs = vec![JobResult { index, opening: Position::startpos().key(), games }];
        Results {
            worker: 1,
            name: "w".into(),
            batch: index + 1,
            clock_scale: None,
            seconds_per_job: 0.01,
            jobs,
        }
    }

    #[test]
    fn a_job_counts_once_and_only_if_its_result_fits() {
        let (mut backlog, rules) = (backlog_of(1, Instant::now()), Rules::default());
        let spoilers: [fn(&mut Results); 5] = [
            |results| results.batch = 7,
            |results| results.clock_scale = Some(f64::NAN),
            |results| results.jobs[0].opening = 0,
            |results| drop(results.jobs[0].games.pop()),
            |results| results.jobs[0].games[1].outcome = Outcome::draw(Termination::Threefold),
        ];
        for spoil in spoilers {
            let mut results = resignations(0);
            spoil(&mut results);
            assert!(matches!(backlog.accept(results, &rules), Err(Dropped::Invalid(_))));
        }
        let mut twice = resignations(0);
        twice.jobs.push(twice.jobs[0].clone());
        assert_eq!(backlog.accept(twice, &rules).unwrap().len(), 1);
        assert_eq!(backlog.accept(resignations(0), &rules).unwrap_err(), Dropped::Repeated);
        assert_eq!(backlog.batch_size(1), 25);
    }

    #[test]
    fn only_a_job_that_was_passed_over_is_sent_again() {
        let start = Instant::now();
        let mut backlog = backlog_of(4, start);
        backlog.accept(resignations(2), &Rules::default()).unwrap();
        for seconds in 1..30 {
            let now = start + Duration::from_secs(seconds);
            backlog.note_presence(&Presence { holding: vec![2], ..Presence::default() }, now);
            backlog.recover(LEASE, 100, now);
        }
        assert_eq!(due(&mut backlog), [1]);
    }

    #[test]
    fn an_old_copy_of_a_job_that_was_sent_again_proves_nothing_about_those_behind_it() {
        let start = Instant::now();
        let mut backlog = backlog_of(4, start);
        backlog.send_again(1);
        backlog.due(start + Duration::from_secs(1));
        for seconds in 1..30 {
            let now = start + Duration::from_secs(seconds);
            backlog.note_presence(&Presence { holding: vec![1], ..Presence::default() }, now);
            backlog.recover(LEASE, 100, now);
        }
        assert_eq!(due(&mut backlog), [0; 0]);
    }

    fn due(backlog: &mut Backlog) -> Vec<u64> {
        backlog.due(Instant::now()).iter().map(|batch| batch.id).collect()
    }

    #[test]
    fn a_silent_workers_job_is_doubled_before_its_lease_ends_only_if_others_would_idle() {
        for (most_behind, starving, doubled) in
            [(100, false, vec![]), (2, false, vec![1]), (100, true, vec![1])]
        {
            let start = Instant::now();
            let mut backlog = backlog_of(4, start);
            backlog.note_presence(&Presence { holding: vec![1], ..Presence::default() }, start);
            for seconds in 1..4 {
                let now = start + Duration::from_secs(seconds);
                backlog.note_presence(&Presence { holding: vec![2], starving, ..Presence::default() }, now);
                backlog.recover(LEASE, most_behind, now);
            }
            assert_eq!(due(&mut backlog), doubled);
        }
    }
}
