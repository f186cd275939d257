//! Playing one shard's share of a prepared run, into a part.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::install::install;
use super::prepared_run::PreparedRun;
use super::share::{Overlap, Share};
use super::waves::{Outlook, time_left};
use crate::base::{Error, os, plural, roughly};
use crate::model::{GameSettings, Job, Played, ShardId};
use crate::output::{Manifest, PartEntry, PartReader, PartWriter, ShardEvent};
use crate::run::Host;
use crate::workers::remote::{Installed, WireJob};
use crate::workers::{LocalWorkforce, Workforce, allow_pipes, games_in_memory, signature};

const TICK: Duration = Duration::from_millis(50);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(30);
/// Jobs that are quicker than this are queued ahead. Others wait for a free thread, and the latest clock scale.
const QUICK_JOB: Duration = Duration::from_millis(50);

pub(crate) struct Shard {
    pub(crate) run: PathBuf,
    pub(crate) share: Share,
    pub(crate) out: PathBuf,
    pub(crate) max_time: Option<Duration>,
    pub(crate) concurrency: Option<usize>,
    pub(crate) syzygy: Option<OsString>,
}

/// The part, and what has gone into it.
struct Report {
    part: PartWriter,
    shard: ShardId,
    began: Instant,
    jobs: u32,
    games: u64,
    thinking: Duration,
}

impl Report {
    fn add(&mut self, event: ShardEvent) -> Result<(), Error> {
        let seconds = if self.jobs == 0 { 0.0 } else { self.began.elapsed().as_secs_f64() };
        self.part.add(&PartEntry { shard: self.shard, seconds, event })
    }

    fn add_job(&mut self, Played { job, games, rows, .. }: Played) -> Result<(), Error> {
        (self.jobs, self.games) = (self.jobs.saturating_add(1), self.games + games.len() as u64);
        self.thinking += rows.iter().flat_map(|row| row.sides).map(|side| side.time).sum::<Duration>();
        self.add(ShardEvent::Played { job: WireJob::of(&job), clock_scale: job.clock_scale, games })
    }

    fn time_a_job(&self) -> Option<Duration> {
        self.thinking.checked_div(self.jobs)
    }

    fn progress(&self) -> String {
        format!(
            "{} game{} in {}",
            self.games,
            plural(self.games),
            roughly(self.began.elapsed().as_secs_f64())
        )
    }
}

impl Shard {
    /// Whatever keeps this machine from playing goes into the part too, for the merge to report.
    pub(crate) fn play(&self, host: &Host<'_>) -> Result<(), Error> {
        let run = PreparedRun::open(&self.run, &Manifest::of_folder(&self.run)?, self.syzygy.as_deref())?;
        let (waiting, Share { number, of }) = (self.waiting_jobs(&run.shards.id)?, self.share);
        let mut report = Report {
            part: PartWriter::open(&self.out, &run.shards.id)?,
            shard: ShardId { wave: run.log.next_wave(), of, number },
            began: Instant::now(),
            jobs: 0,
            games: 0,
            thinking: Duration::ZERO,
        };
        let played = self.play_share(run, &waiting, &mut report, host)?;
        let played = played.or_else(|why| if host.stop.load(Ordering::Relaxed) { Ok(()) } else { Err(why) });
        played.as_ref().err().map(|why| report.add(ShardEvent::Refused(why.clone()))).transpose()?;
        report.part.close()?;
        played.map_err(|why| Error::aborted(format!("this machine cannot play the run: {why}")))
    }

    fn waiting_jobs(&self, id: &str) -> Result<BTreeSet<u64>, Error> {
        let (mut part, mut jobs) = (PartReader::open_waiting(&self.run, id)?, BTreeSet::new());
        while let Some((_, entry)) = part.as_mut().map(PartReader::next_entry).transpose()?.flatten() {
            if let ShardEvent::Played { job, .. } = entry.event {
                jobs.insert(job.index);
            }
        }
        Ok(jobs)
    }

    /// The outer error is the disk's.
    fn play_share(
        &self,
        PreparedRun { settings, shards, mode, first_job, log, .. }: PreparedRun,
        waiting: &BTreeSet<u64>,
        report: &mut Report,
        host: &Host<'_>,
    ) -> Result<Result<(), String>, Error> {
        let outlook = Outlook::of(&*mode, waiting.len() as u64);
        let seconds = match self.max_time.map(|limit| limit.as_secs_f64()) {
            Some(given) => Some(time_left(&settings, &log).map_or(given, |left| left.min(given))),
            None => outlook.advised_seconds(&settings, &log, self.share.of),
        };
        let most = if mode.early_stop().is_some() { 0 } else { outlook.most_jobs() };
        let mode = RefCell::new(mode);
        let later_jobs = std::iter::from_fn(|| mode.borrow_mut().next_job().job());
        let mut missing =
            (first_job.into_iter().chain(later_jobs).take(most.try_into().unwrap_or(usize::MAX)))
                .filter(|job| !waiting.contains(&job.index))
                .peekable();
        let overlap = match missing.peek().filter(|_| !settings.setup.is_timed()) {
            Some(first) => {
                let beyond = waiting.range(first.index..).count() as u64;
                let span = waiting.last().map_or(0, |last| (last + 1).saturating_sub(first.index));
                Overlap::for_repeatable_games(span - beyond, beyond)
            }
            None => Overlap::default(),
        };
        let mut jobs = self.share.of_jobs(missing, report.shard.wave, overlap).peekable();
        if jobs.peek().is_none() {
            (host.tell)("The run has no games left for this shard".into());
            return report.add(ShardEvent::Began(0)).map(Ok);
        }

        let ready = self.slots(&settings.setup).and_then(|slots| {
            install(&settings.setup, &shards, &self.run, slots, host).map(|installed| (installed, slots))
        });
        let (installed, slots) = match ready {
            Ok(ready) => ready,
            Err(why) => return Ok(Err(why)),
        };
        let time = seconds.map(|seconds| format!(" for {}", roughly(seconds))).unwrap_or_default();
        let scale = installed.clock_scale().map(|scale| format!(", with clocks scaled by {scale}"));
        let (names, scale) = (settings.setup.names().join(" vs "), scale.unwrap_or_default());
        (host.tell)(format!("Playing {names} as {}{time}, concurrency {slots}{scale}", report.shard));
        let is_ended_by = |played: &Played| {
            mode.borrow_mut().absorb(&played.rows);
            mode.borrow().is_ended_by_faults()
        };
        let played = play_jobs(jobs, &installed, (slots, seconds), report, is_ended_by, host)?;
        (host.tell)(format!("Played {}", report.progress()));
        let comparison = signature::check_while_playing(&installed.setup.engines);
        let last_check = comparison.refuse_if_different().map_err(|cause| cause.to_string());
        report.add(ShardEvent::Ended(comparison)).map(|()| played.and(last_check))
    }

    /// The games to play at once. The machine is the shard's alone, so it may share its physical cores.
    fn slots(&self, setup: &GameSettings) -> Result<usize, String> {
        let (cores, threads) = (os::cores(), setup.cores_a_game());
        let in_memory = games_in_memory(setup, os::available_memory());
        let slots = match self.concurrency {
            Some(given) => given,
            None if threads > cores => {
                return Err(format!("its engines use {threads} threads, and it has {cores}"));
            }
            None if in_memory == 0 => return Err("its engines need more memory than is free".into()),
            None => ((cores - usize::from(setup.is_timed() && cores > 2)) / threads).clamp(1, in_memory),
        };
        setup.has_bundles().then(|| allow_pipes(slots)).transpose().map_err(|cause| cause.to_string())?;
        Ok(slots)
    }
}

/// A job that has begun is finished, since to cut games off would favour the short ones, which are mostly won.
fn play_jobs(
    mut jobs: impl Iterator<Item = Job>,
    installed: &Installed,
    (slots, seconds): (usize, Option<f64>),
    report: &mut Report,
    is_ended_by: impl Fn(&Played) -> bool,
    host: &Host<'_>,
) -> Result<Result<(), String>, Error> {
    let mut workforce = LocalWorkforce::start(installed.setup.clone(), slots, Default::default(), None)?;
    report.add(ShardEvent::Began(slots as u32))?;
    report.began = Instant::now();
    let (mut in_play, mut told_at, mut is_ended) = (0, report.began, false);
    while !host.stop.load(Ordering::Relaxed) {
        let usual = report.time_a_job();
        let ends_in_time = usual
            .zip(seconds)
            .is_none_or(|(usual, limit)| (report.began.elapsed() + usual).as_secs_f64() <= limit);
        let room = if usual.is_some_and(|usual| usual < QUICK_JOB) { workforce.demand() } else { slots };
        for job in
            jobs.by_ref().take(if ends_in_time && !is_ended { room.saturating_sub(in_play) } else { 0 })
        {
            workforce.submit(Job { clock_scale: installed.clock_scale(), ..job });
            in_play += 1;
        }
        if in_play == 0 {
            break;
        }
        if told_at.elapsed() >= PROGRESS_INTERVAL {
            (host.tell)(report.progress());
            told_at = Instant::now();
        }
        let played = match workforce.collect(TICK) {
            Ok(None) => continue,
            Ok(Some(played)) => played,
            Err(failure) => return Ok(Err(failure.to_string())),
        };
        in_play -= 1;
        if let Err(why) = installed.learn_from(&played.job, &played.games) {
            return Ok(Err(why));
        }
        if !is_ended && is_ended_by(&played) {
            (host.tell)("An engine's faults end this shard; the merge reports them".into());
            is_ended = true;
        }
        report.add_job(played)?;
    }
    Ok(Ok(()))
}
