//! Adding shards' parts to their run.
//!
//! The parts are only read, and each of the run's files is replaced whole or can be cut back. So after a kill,
//! the same merge can simply be run again. Pairs count in schedule order, so the error rates are a local run's.

use std::ffi::OsString;
use std::path::PathBuf;

use super::arrivals::Arrivals;
use super::conclude;
use super::prepared_run::PreparedRun;
use super::waves::is_out_of_time;
use crate::base::{ClusterNotice, Error, FrontEnd, Notice};
use crate::model::{GameSettings, Job, MovetextWriter, Status};
use crate::output::{LockedFolder, PartWriter, disputed_workers, remove_waiting, stored_summary};
use crate::run::modes::{self, Next};
use crate::run::recorder::Recorder;
use crate::run::{Conclusion, Observer, Plan};

pub(crate) struct Merge {
    pub(crate) run: PathBuf,
    pub(crate) parts: Vec<PathBuf>,
    /// No wave is to follow.
    pub(crate) is_last: bool,
    pub(crate) syzygy: Option<OsString>,
}

impl Merge {
    pub(crate) fn run(&self, front_end: FrontEnd, observer: &mut dyn Observer) -> Result<Conclusion, Error> {
        let (folder, manifest) = LockedFolder::open(&self.run)?;
        let mut run = PreparedRun::open(&self.run, &manifest, self.syzygy.as_deref())?;
        run.first_job = run.first_job.or_else(|| run.mode.next_job().job());
        let mut arrivals = Arrivals::read(&self.run, &run, &self.parts)?;
        let PreparedRun { settings, shards, starts, mut mode, recovered, mut first_job, .. } = run;

        let earlier_summary = stored_summary(&self.run);
        let (setup, mut warnings) = (&settings.setup, folder.reopen(&manifest, &recovered)?);
        warnings.extend(folder.lock_warning());
        let folder = mode.open_folder(folder, &settings, &recovered)?;
        let write_moves = folder.movetext_writer();
        let mut recorder = Recorder::new(mode, Some(folder), &settings.record, front_end, observer);
        recorder.earlier_summary = earlier_summary;
        warnings.iter().for_each(|warning| recorder.warn(warning));
        store_notices(&mut arrivals, &mut recorder)?;
        arrivals.machines.log.write(&self.run)?;
        let barred = arrivals.machines.barred_but_counted();
        if !barred.is_empty() {
            let plan =
                Plan { settings: &settings, openings: 0, concurrency: 1, deadline: None, end_of_time: None };
            first_job = recorder.count_again(
                modes::for_settings(&settings, starts, &mut Vec::new())?,
                &barred,
                &plan,
            )?;
        }

        let end = count(&mut arrivals, &mut recorder, first_job, setup, write_moves.as_ref())?;
        store_notices(&mut arrivals, &mut recorder)?;
        recorder.sync()?;
        let waiting = if end.is_some() { 0 } else { arrivals.waiting().count() as u64 };
        let is_last = end.is_some() || self.is_last || is_out_of_time(&settings, &arrivals.machines.log);
        report_failures(&mut arrivals, &mut recorder, setup, (end.is_some(), is_last))?;
        let mut draft =
            (waiting > 0).then(|| PartWriter::draft_waiting(&self.run, &shards.id)).transpose()?;
        let machines = arrivals.finish(draft.as_mut())?;
        match draft {
            Some(draft) => draft.replace_waiting()?,
            None => remove_waiting(&self.run),
        }

        if is_last {
            let known = disputed_workers(&self.run);
            recorder.set_disputed(
                machines.disputed().into_iter().filter(|shard| !known.contains(shard)).collect(),
            )?;
        }
        if waiting > 0 {
            let games = waiting * if settings.kind.self_play().is_some() { 1 } else { 2 };
            let notice = if is_last {
                ClusterNotice::GamesLeftWaiting(games)
            } else {
                ClusterNotice::GamesWait(games)
            };
            recorder.warn(&Notice::Cluster(notice));
        }
        let end = end.or_else(|| machines.dead_end().map(|why| Err(Error::aborted(why))));
        let end = end.unwrap_or(Ok(if is_last { Status::OutOfTime } else { Status::AwaitingShards }));
        conclude(recorder, end, &settings, &machines.log, waiting)
    }
}

fn store_notices(arrivals: &mut Arrivals, recorder: &mut Recorder<'_>) -> Result<(), Error> {
    arrivals
        .machines
        .notices
        .drain(..)
        .try_for_each(|notice| recorder.warn_and_store(&Notice::Cluster(notice)))
}

/// No crash, stall or illegal move goes unseen because its game does not count. A run that `has_ended` has
/// reached its own end, and one that `is_over` at least that of its time.
fn report_failures(
    arrivals: &mut Arrivals,
    recorder: &mut Recorder<'_>,
    setup: &GameSettings,
    (has_ended, is_over): (bool, bool),
) -> Result<(), Error> {
    let (mut waiting, mut has_base_failed) =
        (None, recorder.mode.state().tally.faults.last().is_some_and(|base| base.failures() > 0));
    for attempt in arrivals.uncounted_failures() {
        let is_engines = arrivals.machines.may_count(&attempt);
        let may_yet_count = is_engines && !has_ended && !arrivals.has_counted(&attempt);
        let Some(played) = arrivals.games_of(attempt, None)? else { continue };
        if may_yet_count {
            recorder.warn(&Notice::Cluster(ClusterNotice::FaultsBeyondGap));
            has_base_failed |= played.failed_engines().any(|engine| engine > 0);
            let failed = played.entries().find(|entry| entry.row.failed_engine() == Some(0));
            waiting = waiting
                .or(failed.map(|entry| entry.game.forfeit_text(&setup.engines[0].name, entry.opening)));
        } else if is_engines {
            recorder.warn_and_store(&Notice::Cluster(ClusterNotice::UncountedFaults))?;
        }
        if is_over || !may_yet_count {
            recorder.set_aside(played, setup)?;
        }
    }
    // It would fail a gate that had the time to reach it.
    recorder.candidates_fault = waiting.filter(|_| !has_base_failed);
    Ok(())
}

/// Records the jobs in schedule order. Without a clock it stops at a gap, as a local run would wait there.
/// Returns how the run has ended, if it has.
fn count(
    arrivals: &mut Arrivals,
    recorder: &mut Recorder<'_>,
    mut first: Option<Job>,
    setup: &GameSettings,
    write_moves: Option<&MovetextWriter>,
) -> Result<Option<Result<Status, Error>>, Error> {
    loop {
        if let Some(end) = recorder.mode.early_stop() {
            return Ok(Some(end));
        }
        let job = match first.take().map_or_else(|| recorder.mode.next_job(), Next::Job) {
            Next::Job(job) => job,
            Next::Wait | Next::Soon => return Ok(None),
            Next::Done(status) => return Ok(Some(Ok(status))),
        };
        match arrivals.take(&job)? {
            Some(played) => recorder.record(played.with_movetexts(write_moves), setup)?,
            None if setup.is_timed() && Some(job.index) < arrivals.last_job() => {}
            None => return Ok(None),
        }
        recorder.flush_if_due()?;
    }
}
