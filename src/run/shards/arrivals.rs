//! The games in a merge's parts: checking each, judging the machines that they come from, and choosing which count.
//!
//! Only an index is kept in memory. A game is read again when its turn comes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::prepared_run::PreparedRun;
use crate::base::{ClusterNotice, Error, mix, os};
use crate::model::{GameSettings, Job, Played, Row, ShardId, pair_key};
use crate::output::{
    PartEntry, PartReader, PartWriter, ShardEvent, ShardLog, ShardRecord, replay_rows, round_as_stored,
};
use crate::workers::remote::{
    LONE_LOSSES, Scores, Standing, Trust, WireJob, check_clock_scale, check_games, make_printable,
    printable_lines,
};
use crate::workers::signature::Comparison;

/// Stands for the machine that prepared or resumed the run.
const LOCAL: ShardId = ShardId { wave: 0, of: 0, number: 0 };

/// One shard's games of one job.
#[derive(Clone, Copy)]
struct Attempt {
    job: u64,
    shard: ShardId,
    /// The part, and the offset in it. `None` if the job has counted already, and this serves only to compare.
    place: Option<(usize, u64)>,
    /// The same for the same moves.
    moves: u64,
    /// The first engine that crashed, stalled or played an illegal move.
    failed: Option<usize>,
    /// No earlier merge has dealt with it.
    is_new: bool,
}

impl Attempt {
    fn of(job: u64, shard: ShardId, rows: &[Row]) -> Self {
        let moves = pair_key(&rows[0], &rows[rows.len() - 1]).unwrap_or(0);
        let failed = rows.iter().filter_map(Row::failed_engine).min();
        Self { job, shard, place: None, moves, failed, is_new: false }
    }
}

pub(super) struct Arrivals {
    setup: GameSettings,
    parts: Vec<PartReader>,
    /// By job, and then by shard.
    attempts: Vec<Attempt>,
    /// Of those, the one for each job that is to count.
    chosen: Vec<Attempt>,
    trust: Trust,
    scores: Scores,
    /// Those that have games in the run's records.
    counted_shards: HashSet<ShardId>,
    pub(super) log: ShardLog,
    pub(super) notices: Vec<ClusterNotice>,
}

/// What the run's records hold already.
struct Counted {
    /// Every job before this one has been dealt with.
    first_missing: u64,
    pairs: HashMap<u64, Attempt>,
}

/// As the cluster's checks know a worker.
fn worker(ShardId { wave, of, number }: ShardId) -> u64 {
    mix(wave.into(), u64::from(of) << 32 | u64::from(number))
}

impl Arrivals {
    /// Refuses a part that is damaged or another run's. It changes no file.
    pub(super) fn read(folder: &Path, run: &PreparedRun, parts: &[PathBuf]) -> Result<Self, Error> {
        os::allow_open_files(parts.len() as u64 + 64).map_err(|limit| {
            Error::input(format!("only {limit} files may be open here; merge fewer parts at a time"))
        })?;
        let setup = run.settings.setup.clone();
        let (trust, log) = (Trust::new(&setup, run.mode.is_decided_by_a_fault()), run.log.clone());
        let (readers, attempts, chosen, scores, counted_shards, notices) = Default::default();
        let mut arrivals =
            Self { setup, parts: readers, attempts, chosen, trust, scores, counted_shards, log, notices };
        let (counted, mut seen) = (arrivals.read_records(folder, run)?, HashSet::new());
        if let Some(waiting) = PartReader::open_waiting(folder, &run.shards.id)? {
            arrivals.read_part(waiting, None, &counted, &mut seen)?;
        }
        for part in parts {
            if let Some(part) = PartReader::open(part, &run.shards.id)? {
                arrivals.read_part(part, Some(&run.log), &counted, &mut seen)?;
            }
        }
        arrivals.attempts.sort_by_key(|attempt| (attempt.job, attempt.shard));
        arrivals.judge_machines();
        arrivals.choose();
        Ok(arrivals)
    }

    /// Earlier waves are what a new machine is compared with.
    fn read_records(&mut self, folder: &Path, run: &PreparedRun) -> Result<Counted, Error> {
        let ids: HashMap<_, _> =
            self.log.records().iter().map(|record| (record.id.to_string(), record.id)).collect();
        let (mut pairs, mut job) = (HashMap::new(), Vec::new());
        replay_rows(folder, run.recovered.lengths.csv, &self.setup.names(), |row| {
            let (shard, pair) = (ids.get(&*row.worker).copied().unwrap_or(LOCAL), row.pair);
            job.push(row);
            if pair.is_none() || job.len() == 2 {
                self.counted_shards.insert(shard);
                self.trust.add_job(worker(shard), &job);
                self.scores.add(worker(shard), &job);
                pairs.extend(pair.map(|pair| (pair - 1, Attempt::of(pair - 1, shard, &job))));
                job.clear();
            }
        })?;
        Ok(Counted { first_missing: run.first_job.as_ref().map_or(u64::MAX, |job| job.index), pairs })
    }

    /// `earlier` is the log from before this merge, unless these are the run's own waiting games.
    fn read_part(
        &mut self,
        mut part: PartReader,
        earlier: Option<&ShardLog>,
        counted: &Counted,
        seen: &mut HashSet<(u64, ShardId)>,
    ) -> Result<(), Error> {
        let mut jobs = 0;
        while let Some((offset, PartEntry { shard, seconds, event })) = part.next_entry()? {
            let record = self.log.record(shard);
            jobs = if matches!(event, ShardEvent::Began(_)) { 0 } else { jobs };
            record.seconds = record.seconds.max(seconds);
            let (job, clock_scale, games) = match event {
                ShardEvent::Played { job, clock_scale, games } => (job, clock_scale, games),
                other => {
                    self.note(shard, other);
                    continue;
                }
            };
            jobs += u64::from(earlier.is_some());
            record.jobs = record.jobs.max(jobs);
            let counted_attempt = counted.pairs.get(&job.index);
            let is_wanted = job.index >= counted.first_missing && counted_attempt.is_none();
            let can_compare =
                counted_attempt.is_some_and(|counted| counted.shard != shard) && !self.setup.is_timed();
            if !(is_wanted || can_compare) || !seen.insert((job.index, shard)) {
                continue;
            }
            let job = job
                .to_job(&self.setup)
                .filter(|job| !job.seatings.is_empty())
                .ok_or_else(|| part.damaged(offset))?;
            if let Err(why) =
                check_clock_scale(clock_scale).and_then(|()| check_games(&job, &games, &self.setup.rules))
            {
                self.drop_unfit(shard, why);
                continue;
            }
            let Played { job, rows, .. } = Played::new(job, games, "".into());
            let is_new = earlier.is_none_or(|log| log.get(shard).is_none_or(|record| jobs > record.jobs));
            let place = is_wanted.then_some((self.parts.len(), offset));
            self.attempts.push(Attempt { place, is_new, ..Attempt::of(job.index, shard, &rows) });
            self.attempts.extend(counted_attempt.filter(|counted| seen.insert((counted.job, counted.shard))));
            if is_wanted {
                self.trust.add_job(worker(shard), &rows);
            }
        }
        self.parts.push(part);
        Ok(())
    }

    fn note(&mut self, shard: ShardId, event: ShardEvent) {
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

    fn drop_unfit(&mut self, shard: ShardId, why: &str) {
        let notice = ClusterNotice::InvalidResult(shard.to_string(), why.into());
        self.notices.extend((!self.notices.contains(&notice)).then_some(notice));
    }

    fn judge_machines(&mut self) {
        if !self.setup.is_timed() {
            self.compare_games();
        }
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
    }

    /// A shard is barred if most others agree against it in all the jobs that every shard plays.
    fn compare_games(&mut self) {
        let (mut lost_votes, mut first_difference) = (BTreeMap::<_, u64>::new(), None);
        for attempts in
            self.attempts.chunk_by(|one, other| one.job == other.job).filter(|same| same.len() > 1)
        {
            let sound: Vec<_> = attempts.iter().filter(|attempt| attempt.failed.is_none()).collect();
            let Some(other) = sound.iter().find(|attempt| attempt.moves != sound[0].moves) else { continue };
            let [one, other] = [sound[0], other].map(|attempt| attempt.shard.to_string());
            let difference = ClusterNotice::GamesDiffer(one, other, sound[0].job + 1);
            first_difference =
                first_difference.or(attempts.iter().any(|one| one.is_new).then_some(difference));
            let agreed = majority(&sound);
            for Attempt { shard, .. } in sound.iter().filter(|attempt| Some(attempt.moves) != agreed) {
                *lost_votes.entry(*shard).or_default() += u64::from(agreed.is_some());
            }
        }
        self.notices.extend(first_difference);
        for (shard, lost) in lost_votes.into_iter().filter(|&(shard, _)| shard != LOCAL) {
            self.log.record(shard).is_contradicted = true;
            if lost >= LONE_LOSSES {
                self.trust.bar(worker(shard), Standing::GAMES_DIFFER);
            }
        }
    }

    fn may_count(&self, attempt: &Attempt) -> bool {
        let is_machines =
            |shard: &ShardRecord| shard.is_barred || (shard.is_suspect && attempt.failed.is_some());
        attempt.place.is_some() && !self.log.get(attempt.shard).is_some_and(is_machines)
    }

    /// Under a clock the first attempt counts, whatever its result. Otherwise all should be the same, and if
    /// they are not, an engine's fault must not be the one that is lost.
    fn choose(&mut self) {
        let choose = |attempts: &[Attempt]| {
            let usable: Vec<_> = attempts.iter().filter(|attempt| self.may_count(attempt)).collect();
            let agreed = majority(&usable);
            let rank =
                |attempt: &&Attempt| (attempt.failed.unwrap_or(usize::MAX), Some(attempt.moves) != agreed);
            if self.setup.is_timed() {
                usable.into_iter().next()
            } else {
                usable.into_iter().min_by_key(rank)
            }
            .copied()
        };
        self.chosen = self.attempts.chunk_by(|one, other| one.job == other.job).filter_map(choose).collect();
    }

    /// The barred shards that have games in the run's records.
    pub(super) fn barred_but_counted(&self) -> Vec<String> {
        let records = self.log.records().iter();
        records
            .filter(|record| record.is_barred && self.counted_shards.contains(&record.id))
            .map(|record| record.id.to_string())
            .collect()
    }

    pub(super) fn last_job(&self) -> Option<u64> {
        self.chosen.last().map(|attempt| attempt.job)
    }

    /// The games that count for this job, if any have come.
    pub(super) fn take(&mut self, job: &Job) -> Result<Option<Played>, Error> {
        let Ok(place) = self.chosen.binary_search_by_key(&job.index, |attempt| attempt.job) else {
            return Ok(None);
        };
        let attempt = self.chosen[place];
        self.chosen[place].place = None;
        let Some(played) = self.games_of(attempt)? else { return Ok(None) };
        if WireJob::of(&played.job) != WireJob::of(job) {
            self.drop_unfit(attempt.shard, "it is from another opening");
            return Ok(None);
        }
        let Played { job: Job { clock_scale, .. }, games, worker: name, .. } = played;
        let mut played = Played::new(Job { clock_scale, ..job.clone() }, games, name);
        // Or the next merge, which reads them from the records, would give other figures.
        played.rows.iter_mut().for_each(round_as_stored);
        self.scores.add(worker(attempt.shard), &played.rows);
        Ok(Some(played))
    }

    /// It has no rows yet.
    fn games_of(&mut self, Attempt { place, shard, .. }: Attempt) -> Result<Option<Played>, Error> {
        let Some((part, offset)) = place else { return Ok(None) };
        let ShardEvent::Played { job, clock_scale, mut games } = self.parts[part].entry_at(offset)?.event
        else {
            return Ok(None);
        };
        make_printable(&mut games);
        let (worker, rows, movetexts) = (shard.to_string().into(), Default::default(), Vec::new());
        Ok(job.to_job(&self.setup).map(|job| Played {
            job: Job { clock_scale, ..job },
            games,
            worker,
            rows,
            movetexts,
        }))
    }

    /// Gives each job whose failure is put down to its machine.
    pub(super) fn machines_failures(
        &mut self,
        each: impl FnMut(Played) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        let failures = self.attempts.iter().filter(|attempt| !self.may_count(attempt)).copied().collect();
        self.give_failures(failures, each)
    }

    /// Gives each job with an engine's failure that has not been taken.
    pub(super) fn late_failures(
        &mut self,
        each: impl FnMut(Played) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        self.give_failures(self.chosen.clone(), each)
    }

    /// Returns their number.
    fn give_failures(
        &mut self,
        attempts: Vec<Attempt>,
        mut each: impl FnMut(Played) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        let mut count = 0;
        for attempt in attempts.into_iter().filter(|attempt| attempt.is_new && attempt.failed.is_some()) {
            if let Some(Played { job, games, worker, .. }) = self.games_of(attempt)? {
                each(Played::new(job, games, worker))?;
                count += 1;
            }
        }
        Ok(count)
    }

    /// The jobs that have come, and have not been taken.
    pub(super) fn waiting_jobs(&self) -> u64 {
        self.chosen.iter().filter(|attempt| attempt.place.is_some()).count() as u64
    }

    /// Copies those, and closes the parts, since Windows replaces no file that is open.
    pub(super) fn copy_waiting(&mut self, to: &mut PartWriter) -> Result<(), Error> {
        let mut parts = std::mem::take(&mut self.parts);
        let mut places = self.chosen.iter().filter_map(|attempt| attempt.place);
        places.try_for_each(|(part, offset)| to.add(&parts[part].entry_at(offset)?))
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
}

/// The moves that more than half of these attempts have.
fn majority(attempts: &[&Attempt]) -> Option<u64> {
    let mut moves: Vec<_> = attempts.iter().map(|attempt| attempt.moves).collect();
    moves.sort_unstable();
    moves.chunk_by(u64::eq).find(|same| 2 * same.len() > moves.len()).map(|same| same[0])
}
