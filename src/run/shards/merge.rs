//! Adding shards' parts to their run.
//!
//! The parts are only read, and each of the run's files is replaced whole or can be cut back. So after a kill,
//! the same merge can simply be run again.

use std::ffi::OsString;
use std::path::PathBuf;

use super::arrivals::Arrivals;
use super::conclude;
use super::prepared_run::PreparedRun;
use super::waves::is_out_of_time;
use crate::base::{ClusterNotice, Error, FrontEnd, Notice};
use crate::model::{GameSettings, Job, MovetextWriter, Status};
use crate::output::{LockedFolder, PartWriter, ShardLog, disputed_workers, remove_waiting};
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

        let (setup, mut warnings) = (&settings.setup, folder.reopen(&manifest, &recovered)?);
        warnings.extend(folder.lock_warning());
        let folder = mode.open_folder(folder, &settings, &recovered)?;
        let write_moves = folder.movetext_writer();
        let mut recorder = Recorder::new(mode, Some(folder), front_end, observer);
        warnings.iter().for_each(|warning| recorder.warn(warning));
        store_notices(&mut arrivals, &mut recorder)?;
        arrivals.machines_failures(|played| recorder.set_aside(played, setup))?;
        arrivals.log.write(&self.run)?;
        let barred = arrivals.barred_but_counted();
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
        let waiting = if end.is_some() { 0 } else { arrivals.waiting_jobs() };
        if end.is_some() && arrivals.late_failures(|played| recorder.set_aside(played, setup))? > 0 {
            recorder.warn_and_store(&Notice::Cluster(ClusterNotice::FaultsAfterEnd))?;
        }
        let (disputed, log) = (arrivals.disputed(), std::mem::take(&mut arrivals.log));
        if waiting > 0 {
            let mut draft = PartWriter::draft_waiting(&self.run, &shards.id)?;
            arrivals.copy_waiting(&mut draft)?;
            draft.replace_waiting()?;
        } else {
            drop(arrivals);
            remove_waiting(&self.run);
        }

        let is_last = self.is_last || is_out_of_time(&settings, &log);
        let end = end.or_else(|| refusal_of_all(&log).map(Err));
        let end = end.unwrap_or(Ok(if is_last { Status::OutOfTime } else { Status::AwaitingShards }));
        if !matches!(end, Ok(Status::AwaitingShards)) {
            let known = disputed_workers(&self.run);
            recorder.set_disputed(disputed.into_iter().filter(|shard| !known.contains(shard)).collect())?;
        }
        conclude(recorder, end, &settings, &log, waiting, front_end)
    }
}

fn store_notices(arrivals: &mut Arrivals, recorder: &mut Recorder<'_>) -> Result<(), Error> {
    arrivals.notices.drain(..).try_for_each(|notice| recorder.warn_and_store(&Notice::Cluster(notice)))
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
            Next::Wait => return Ok(None),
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

/// A script that plays waves until there is a verdict would otherwise never end.
fn refusal_of_all(log: &ShardLog) -> Option<Error> {
    let wave = log.waves().next_back().filter(|wave| wave.iter().all(|record| record.jobs == 0))?;
    let (shard, why) = wave.iter().find_map(|record| Some((record.id, record.refusal.as_ref()?)))?;
    Some(Error::aborted(format!("no shard of wave {} has played a game. On {shard}, {why}", shard.wave)))
}
