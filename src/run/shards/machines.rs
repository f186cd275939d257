//! Judging the machines that shards played on, by the rules for a cluster's workers.

use std::collections::{BTreeMap, HashSet};

use crate::base::{ClusterNotice, mix};
use crate::model::{GameSettings, Row, ShardId, pair_key};
use crate::output::{ShardEvent, ShardLog, ShardRecord};
use crate::workers::remote::{LONE_LOSSES, Scores, Standing, Trust, printable_lines};
use crate::workers::signature::Comparison;

/// Stands for the machine that prepared or resumed the run. It is never judged.
pub(super) const LOCAL: ShardId = ShardId { wave: 0, of: 0, number: 0 };
const MOST_USELESS_WAVES: usize = 3;

/// One shard's games of one job.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub(super) job: u64,
    pub(super) shard: ShardId,
    /// The part, and the offset in it. `None` if it is in the run's records.
    pub(super) place: Option<(usize, u64)>,
    /// A hash of the moves.
    pub(super) moves: u64,
    /// The first engine that crashed, stalled or played an illegal move.
    pub(super) failed: Option<usize>,
}

impl Attempt {
    pub(super) fn of(job: u64, shard: ShardId, rows: &[Row]) -> Self {
        let moves = pair_key(&rows[0], &rows[rows.len() - 1]).unwrap_or(0);
        Self { job, shard, place: None, moves, failed: rows.iter().filter_map(Row::failed_engine).min() }
    }
}

pub(super) struct Machines {
    trust: Trust,
    scores: Scores,
    /// The jobs whose failure an earlier merge put down to a machine, each with that shard.
    doubted_failures: BTreeMap<u64, Vec<ShardId>>,
    /// The shards that have games which count, or wait to.
    useful: HashSet<ShardId>,
    pub(super) log: ShardLog,
    pub(super) notices: Vec<ClusterNotice>,
}

/// As the cluster's checks know a worker.
fn worker(ShardId { wave, of, number }: ShardId) -> u64 {
    mix(wave.into(), u64::from(of) << 32 | u64::from(number))
}

impl Machines {
    /// If it `is_strict`, one engine's faults are never put down to a machine.
    pub(super) fn new(setup: &GameSettings, is_strict: bool, log: ShardLog) -> Self {
        let (mut doubted_failures, scores, useful, notices): (BTreeMap<_, Vec<_>>, _, _, _) =
            Default::default();
        for record in log.records() {
            record
                .doubted_failures
                .iter()
                .for_each(|&job| doubted_failures.entry(job).or_default().push(record.id));
        }
        Self { trust: Trust::new(setup, is_strict), scores, doubted_failures, useful, log, notices }
    }

    /// A failure that a second machine repeats is the engine's, as when both engines have one bug.
    fn is_repeated(&self, attempt: &Attempt) -> bool {
        let shards = self.doubted_failures.get(&attempt.job).filter(|_| attempt.failed.is_some());
        shards.is_some_and(|shards| shards.iter().any(|&shard| shard != attempt.shard))
    }

    pub(super) fn add_faults(&mut self, attempt: &Attempt, rows: &[Row]) {
        self.trust.add_job(worker(if self.is_repeated(attempt) { LOCAL } else { attempt.shard }), rows);
    }

    /// For a job that counts.
    pub(super) fn add_scores(&mut self, shard: ShardId, rows: &[Row]) {
        self.scores.add(worker(shard), rows);
        self.mark_useful(shard);
    }

    pub(super) fn mark_useful(&mut self, shard: ShardId) {
        self.useful.insert(shard);
    }

    pub(super) fn add_event(&mut self, shard: ShardId, event: ShardEvent) {
        let record = self.log.record(shard);
        match event {
            ShardEvent::Began(slots) => record.concurrency = slots,
            ShardEvent::Refused(why) => {
                let why = record.refusal.insert(printable_lines(&why)).lines().next().unwrap_or_default();
                self.notices.push(ClusterNotice::WorkerRefused(shard.to_string(), why.into()));
            }
            ShardEvent::Ended(Comparison::Differs(_)) => {
                self.trust.bar(worker(shard), Standing::SIGNATURE_DIFFERS)
            }
            ShardEvent::Ended(comparison) => record.is_signed = comparison == Comparison::Same,
            ShardEvent::Played { .. } => {}
        }
    }

    pub(super) fn report_unfit(&mut self, shard: ShardId, why: &str) {
        let notice = ClusterNotice::InvalidResult(shard.to_string(), why.into());
        self.notices.extend((!self.notices.contains(&notice)).then_some(notice));
    }

    /// For games that should repeat. A shard is barred if most others agree against it in all the jobs that
    /// every shard plays. The attempts must be in the order of their jobs.
    pub(super) fn compare_games(&mut self, attempts: &[Attempt]) {
        let (mut lost_votes, mut first_difference) = (BTreeMap::<_, u64>::new(), None);
        for attempts in attempts.chunk_by(|one, other| one.job == other.job).filter(|same| same.len() > 1) {
            let sound: Vec<_> = attempts.iter().filter(|attempt| attempt.failed.is_none()).collect();
            let Some(other) = sound.iter().find(|attempt| attempt.moves != sound[0].moves) else { continue };
            let [one, other] = [sound[0], other].map(|attempt| attempt.shard.to_string());
            first_difference.get_or_insert(ClusterNotice::GamesDiffer(one, other, sound[0].job + 1));
            let agreed = majority(&sound);
            for Attempt { shard, .. } in sound.iter().filter(|attempt| Some(attempt.moves) != agreed) {
                *lost_votes.entry(*shard).or_default() += u64::from(agreed.is_some());
            }
        }
        for (shard, lost) in lost_votes.into_iter().filter(|&(shard, _)| shard != LOCAL) {
            if !std::mem::replace(&mut self.log.record(shard).is_contradicted, true) {
                self.notices.extend(first_difference.take());
            }
            if lost >= LONE_LOSSES {
                self.trust.bar(worker(shard), Standing::GAMES_DIFFER);
            }
        }
    }

    /// Call it once all the evidence is in.
    pub(super) fn judge(&mut self, attempts: &[Attempt]) {
        let shards: Vec<_> = self.log.records().iter().map(|record| (record.id, record.is_barred)).collect();
        for &(shard, _) in shards.iter().filter(|(_, was_barred)| *was_barred) {
            self.trust.bar(worker(shard), "");
        }
        // Twice, since one bad machine's faults hide another's until it is barred.
        shards.iter().for_each(|&(shard, _)| _ = self.trust.review(worker(shard)));
        for (shard, was_barred) in shards {
            let (record, name) = (self.log.record(shard), shard.to_string());
            match self.trust.review(worker(shard)) {
                Standing::Barred(why) => {
                    record.is_barred = true;
                    self.scores.forget(worker(shard));
                    self.notices.extend((!was_barred).then_some(ClusterNotice::WorkerBarred(name, why)));
                }
                Standing::Suspect => {
                    record.is_suspect = true;
                    self.notices.push(ClusterNotice::MachineAtFault(name));
                }
                Standing::Trusted => {}
            }
        }
        let mut doubted = BTreeMap::<_, Vec<_>>::new();
        for attempt in attempts.iter().filter(|attempt| attempt.failed.is_some() && !self.may_count(attempt))
        {
            doubted.entry(attempt.shard).or_default().push(attempt.job);
        }
        for (shard, jobs) in doubted {
            let record = self.log.record(shard);
            // A machine that fails most jobs says nothing about any one of them.
            if !record.is_barred || 2 * (jobs.len() as u64) < record.jobs {
                record.doubted_failures.extend(jobs);
            }
        }
    }

    pub(super) fn may_count(&self, attempt: &Attempt) -> bool {
        let may_be_machines = attempt.failed.is_some() && !self.is_repeated(attempt);
        !self
            .log
            .get(attempt.shard)
            .is_some_and(|shard| shard.is_barred || (shard.is_suspect && may_be_machines))
    }

    /// Before any job of this merge has counted: the barred shards that have games in the run's records.
    pub(super) fn barred_but_counted(&mut self) -> Vec<String> {
        let barred = self.log.records().iter().filter(|record| record.is_barred);
        barred.filter(|record| self.useful.remove(&record.id)).map(|record| record.id.to_string()).collect()
    }

    /// The shards whose scores are odd, and whose engines no check has cleared.
    pub(super) fn disputed(&self) -> Vec<String> {
        let odd = self.scores.odd_workers();
        let uncleared =
            self.log.records().iter().filter(|record| record.is_contradicted || !record.is_signed);
        uncleared
            .filter(|record| odd.contains(&worker(record.id)))
            .map(|record| record.id.to_string())
            .collect()
    }

    /// Why more waves would not help. A script that plays until there is a verdict would otherwise never end.
    pub(super) fn dead_end(&self) -> Option<String> {
        let is_useless = |wave: &&[ShardRecord]| wave.iter().all(|record| !self.useful.contains(&record.id));
        let useless: Vec<_> = self.log.waves().rev().take_while(is_useless).collect();
        let refusals: Option<Vec<_>> =
            useless.first()?.iter().map(|record| record.refusal.as_ref()).collect();
        let shard = useless[0][0].id;
        match refusals {
            Some(refusals) => {
                Some(format!("no shard of wave {} could play. On {shard}, {}", shard.wave, refusals[0]))
            }
            None => (useless.len() >= MOST_USELESS_WAVES).then(|| {
                format!(
                    "the last {} waves gave no game that counts; see the warnings, and check the machines",
                    useless.len()
                )
            }),
        }
    }
}

/// The moves that more than half of these attempts have.
pub(super) fn majority(attempts: &[&Attempt]) -> Option<u64> {
    let mut moves: Vec<_> = attempts.iter().map(|attempt| attempt.moves).collect();
    moves.sort_unstable();
    moves.chunk_by(u64::eq).find(|same| 2 * same.len() > moves.len()).map(|same| same[0])
}
