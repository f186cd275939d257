//! The games in a merge's parts: checking each, and choosing which count.
//!
//! Only an index is kept in memory. A game is read again when its turn comes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::machines::{Attempt, LOCAL, Machines, majority};
use super::prepared_run::PreparedRun;
use crate::base::{ClusterNotice, Error, os};
use crate::model::{GameSettings, Job, Played, ShardId};
use crate::output::{PartEntry, PartReader, PartWriter, ShardEvent, replay_rows, round_as_stored};
use crate::workers::remote::{WireJob, check_clock_scale, check_games, make_printable};

pub(super) struct Arrivals {
    setup: GameSettings,
    parts: Vec<PartReader>,
    /// By job, and then by shard.
    attempts: Vec<Attempt>,
    /// Of those, the one for each missing job that is to count. It loses its place once it has.
    chosen: Vec<Attempt>,
    /// Every job before this one has been dealt with.
    first_missing: u64,
    /// The pairs in the run's records.
    counted: HashMap<u64, Attempt>,
    pub(super) machines: Machines,
}

impl Arrivals {
    /// Refuses a part that is damaged or another run's. It changes no file.
    pub(super) fn read(folder: &Path, run: &PreparedRun, parts: &[PathBuf]) -> Result<Self, Error> {
        os::allow_open_files(parts.len() as u64 + 64).map_err(|limit| {
            Error::input(format!("only {limit} files may be open here; merge fewer parts at a time"))
        })?;
        let (setup, is_strict) = (&run.settings.setup, run.mode.is_decided_by_a_fault());
        let mut arrivals = Self {
            setup: setup.clone(),
            parts: Vec::new(),
            attempts: Vec::new(),
            chosen: Vec::new(),
            first_missing: run.first_job.as_ref().map_or(u64::MAX, |job| job.index),
            counted: HashMap::new(),
            machines: Machines::new(setup, is_strict, run.log.clone()),
        };
        arrivals.read_records(folder, run.recovered.lengths.csv)?;
        let (mut seen, mut new_jobs) = (HashSet::new(), 0);
        if let Some(waiting) = PartReader::open_waiting(folder, &run.shards.id)? {
            arrivals.read_part(waiting, false, &mut seen)?;
        }
        for part in parts {
            if let Some(part) = PartReader::open(part, &run.shards.id)? {
                new_jobs += arrivals.read_part(part, true, &mut seen)?;
            }
        }
        let Self { attempts, machines, .. } = &mut arrivals;
        let are_old = new_jobs == 0 && !parts.is_empty() && machines.log.next_wave() == run.log.next_wave();
        machines.notices.extend(are_old.then_some(ClusterNotice::NoNewGames));
        attempts.sort_by_key(|attempt| (attempt.job, attempt.shard));
        if !setup.is_timed() {
            machines.compare_games(attempts);
        }
        machines.judge(attempts);
        arrivals.choose(is_strict);
        Ok(arrivals)
    }

    /// Earlier waves are what a new machine is compared with.
    fn read_records(&mut self, folder: &Path, length: u64) -> Result<u64, Error> {
        let records = self.machines.log.records().iter();
        let ids: HashMap<_, _> = records.map(|record| (record.id.to_string(), record.id)).collect();
        let mut rows = Vec::new();
        replay_rows(folder, length, &self.setup.names(), |row| {
            let (shard, job) =
                (ids.get(&*row.worker).copied().unwrap_or(LOCAL), row.pair.map(|pair| pair - 1));
            rows.push(row);
            if job.is_none() || rows.len() == 2 {
                // Self-play's rows do not say which job they are from.
                let attempt = Attempt::of(job.unwrap_or(u64::MAX), shard, &rows);
                self.machines.add_faults(&attempt, &rows);
                self.machines.add_scores(shard, &rows);
                self.counted.extend(job.map(|job| (job, attempt)));
                rows.clear();
            }
        })
    }

    fn is_missing(&self, job: u64) -> bool {
        job >= self.first_missing && !self.counted.contains_key(&job)
    }

    /// Returns how many of its jobs the run lacked. Unless it `is_shards_own`, it has only some of each shard's.
    fn read_part(
        &mut self,
        mut part: PartReader,
        is_shards_own: bool,
        seen: &mut HashSet<(u64, ShardId, bool)>,
    ) -> Result<u64, Error> {
        let (mut jobs, mut new_jobs) = (0, 0);
        while let Some((offset, PartEntry { shard, seconds, event })) = part.next_entry()? {
            let record = self.machines.log.record(shard);
            record.seconds = record.seconds.max(seconds);
            let ShardEvent::Played { job, clock_scale, games } = event else {
                jobs = 0;
                self.machines.add_event(shard, event);
                continue;
            };
            jobs += u64::from(is_shards_own);
            record.jobs = record.jobs.max(jobs);
            // A second try at a job that has counted serves as a check, and its faults must not go unseen.
            let (counted, is_missing) = (self.counted.get(&job.index).copied(), self.is_missing(job.index));
            let has_fault = games.iter().any(|game| game.outcome.fault.is_some());
            let is_telling =
                |counted: Attempt| has_fault || (counted.shard != shard && !self.setup.is_timed());
            if !(is_missing || counted.is_some_and(is_telling)) || !seen.insert((job.index, shard, has_fault))
            {
                continue;
            }
            let job = job
                .to_job(&self.setup)
                .filter(|job| !job.seatings.is_empty())
                .ok_or_else(|| part.damaged(offset))?;
            if let Err(why) =
                check_clock_scale(clock_scale).and_then(|()| check_games(&job, &games, &self.setup.rules))
            {
                self.machines.report_unfit(shard, why);
                continue;
            }
            let Played { job, rows, .. } = Played::new(job, games, "".into());
            let attempt =
                Attempt { place: Some((self.parts.len(), offset)), ..Attempt::of(job.index, shard, &rows) };
            self.attempts.push(attempt);
            let is_unseen =
                |counted: &Attempt| seen.insert((counted.job, counted.shard, counted.failed.is_some()));
            self.attempts.extend(counted.filter(is_unseen));
            if is_missing {
                self.machines.add_faults(&attempt, &rows);
                new_jobs += 1;
            }
        }
        self.parts.push(part);
        Ok(new_jobs)
    }

    /// Under a clock the first attempt counts, whatever its result, and otherwise the one that most agree on.
    /// But a failure must not be the one that is lost where it would have been played anyway, or decides.
    fn choose(&mut self, is_decided_by_a_fault: bool) {
        let is_timed = self.setup.is_timed();
        let choose = |attempts: &[Attempt]| {
            let usable: Vec<_> = attempts.iter().filter(|attempt| self.machines.may_count(attempt)).collect();
            let agreed = majority(&usable).filter(|_| !is_timed);
            let rank = |attempt: &&Attempt| {
                let failed = attempt.failed.filter(|_| is_decided_by_a_fault || !is_timed);
                (failed.unwrap_or(usize::MAX), Some(attempt.moves) != agreed)
            };
            usable.into_iter().min_by_key(rank).copied()
        };
        let jobs = self.attempts.chunk_by(|one, other| one.job == other.job);
        self.chosen = jobs.filter(|same| self.is_missing(same[0].job)).filter_map(choose).collect();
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
        let Some(mut played) = self.games_of(attempt, Some(job))? else {
            self.machines.report_unfit(attempt.shard, "it is from another opening");
            return Ok(None);
        };
        // Or the next merge, which reads them from the records, would give other figures.
        played.rows.iter_mut().for_each(round_as_stored);
        self.machines.add_scores(attempt.shard, &played.rows);
        self.counted.insert(job.index, attempt);
        Ok(Some(played))
    }

    /// `None` if they are not those of the job that is `wanted`.
    pub(super) fn games_of(
        &mut self,
        Attempt { place, shard, .. }: Attempt,
        wanted: Option<&Job>,
    ) -> Result<Option<Played>, Error> {
        let Some((part, offset)) = place else { return Ok(None) };
        let ShardEvent::Played { job, clock_scale, mut games } = self.parts[part].entry_at(offset)?.event
        else {
            return Ok(None);
        };
        make_printable(&mut games);
        let job = match wanted {
            Some(wanted) => (WireJob::of(wanted) == job).then(|| wanted.clone()),
            None => job.to_job(&self.setup),
        };
        Ok(job.map(|job| Played::new(Job { clock_scale, ..job }, games, shard.to_string().into())))
    }

    /// Each job with a crash, a stall or an illegal move that has not counted, with no failure in its place.
    pub(super) fn uncounted_failures(&self) -> Vec<Attempt> {
        let is_uncounted = |attempt: &&Attempt| {
            attempt.failed.is_some()
                && self.counted.get(&attempt.job).is_none_or(|counted| counted.failed.is_none())
        };
        self.attempts.iter().filter(is_uncounted).copied().collect()
    }

    pub(super) fn has_counted(&self, attempt: &Attempt) -> bool {
        !self.is_missing(attempt.job)
    }

    /// The jobs that have come, and have not been taken.
    pub(super) fn waiting(&self) -> impl Iterator<Item = &Attempt> {
        self.chosen.iter().filter(|attempt| attempt.place.is_some())
    }

    /// Copies those, and closes the parts, since Windows replaces no file that is open.
    pub(super) fn finish(mut self, mut waiting: Option<&mut PartWriter>) -> Result<Machines, Error> {
        for &Attempt { shard, place, .. } in &self.chosen {
            if let Some(((part, offset), waiting)) = place.zip(waiting.as_mut()) {
                waiting.add(&self.parts[part].entry_at(offset)?)?;
                self.machines.mark_useful(shard);
            }
        }
        Ok(self.machines)
    }
}
