//! The kinds of run. Each is one file that implements [`Mode`], and the loop serves all alike.

mod bisection;
mod engine_starts;
mod fastchess;
mod gate;
mod pairings;
mod random_starts;
mod self_play;
mod tuning;

use std::path::Path;
use std::time::Duration;

use super::schedule::Schedule;
use super::starts::Starts;
use super::state::RunState;
use crate::base::{Error, FrontEnd, Notice};
use crate::model::{Entry, Job, Played, Row, RunKind, Settings, Snapshot, Status, Summary};
use crate::output::{Files, LockedFolder, Recovered, Recovery, RunFolder};

/// The mode that these settings ask for. It may add `warnings` about them.
pub(super) fn for_settings(
    settings: &Settings,
    starts: Starts,
    warnings: &mut Vec<Notice>,
) -> Result<Box<dyn Mode>, Error> {
    Ok(match (&settings.kind, &settings.gate) {
        (RunKind::Match, Some(rules)) => Box::new(gate::Gate::new(settings, rules, starts, warnings)),
        (RunKind::Match | RunKind::Tournament { .. }, _) => {
            Box::new(pairings::Pairings::new(settings, starts)?)
        }
        (RunKind::SelfPlay(options), _) => {
            Box::new(self_play::SelfPlay::new(settings, options.clone(), starts))
        }
        (RunKind::Tuning(options), _) => Box::new(tuning::Tuning::new(settings, options, starts)?),
        (RunKind::Bisect(options), _) => Box::new(bisection::Bisect::new(settings, options, starts)?),
        (RunKind::Fastchess(rounds), _) => {
            Box::new(fastchess::Fastchess::new(settings, rounds.clone(), starts))
        }
    })
}

#[expect(clippy::large_enum_variant, reason = "nearly every answer is a job")]
pub(super) enum Next {
    /// Each job's index must be above that of the job before.
    Job(Job),
    /// There is no job until one that is being played has been absorbed.
    Wait,
    /// A job is being prepared, so ask again.
    Soon,
    Done(Status),
}

impl Next {
    pub(super) fn job(self) -> Option<Job> {
        if let Self::Job(job) = self { Some(job) } else { None }
    }
}

/// When a run is described, and for whom.
pub(super) struct RunStatus {
    /// `None` while it is playing.
    pub(super) status: Option<Status>,
    /// Since it was started or resumed.
    pub(super) elapsed: Duration,
    pub(super) front_end: FrontEnd,
}

/// What a run plays, when it stops, and what it reports. The first four methods are enough for a
/// mode that writes only the usual files.
pub(super) trait Mode {
    /// Asked whenever the workers have room, so jobs run ahead of results by an amount that depends
    /// on the concurrency. A job that depends on results must [`Next::Wait`] for them.
    fn next_job(&mut self) -> Next;

    /// Counts one job's games. Jobs come in the order of the records, both live and on resuming.
    fn absorb(&mut self, rows: &[Row]);

    fn state(&self) -> &RunState;

    /// The figures as they stand. Adds reasons to doubt them to `warnings`.
    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary;

    /// Whether the games so far end the run, whatever is still being played. Asked after each job.
    fn early_stop(&self) -> Option<Result<Status, Error>> {
        let state = self.state();
        state.fault_error().map(Err).or_else(|| state.test_end().map(Ok))
    }

    fn snapshot(&self) -> Snapshot {
        self.state().snapshot()
    }

    /// If so, a cluster never puts one engine's faults down to a machine.
    fn is_decided_by_a_fault(&self) -> bool {
        false
    }

    /// Whether the faults so far end the run, whatever other games there are.
    fn is_ended_by_faults(&self) -> bool {
        matches!(self.early_stop(), Some(Err(_)))
    }

    /// About how many more jobs end the run, whatever its test says; `u64::MAX` if no number does.
    fn jobs_wanted(&self) -> u64 {
        self.state().jobs_left()
    }

    /// The mode's schedule, if the records need not be in that order.
    fn unordered_schedule(&mut self) -> Option<&mut Schedule> {
        None
    }

    /// A warning if it cannot hand out jobs enough for this many games at once.
    fn idle_warning(&self, _slots: usize) -> Option<Notice> {
        None
    }

    /// Whether a finished job is recorded and absorbed, or thrown away.
    fn keeps(&mut self, _played: &Played) -> bool {
        true
    }

    /// Sees the moves of a job that was just absorbed, and may append to the data file. Not called
    /// on resuming.
    fn inspect(&mut self, _entries: &[Entry<'_>], _data: &mut Vec<u8>) -> Result<(), Error> {
        Ok(())
    }

    /// The files that grow with each job.
    fn files(&self) -> Files {
        Files { has_pgn: true, data: None }
    }

    /// Called when every game so far is on the disk.
    fn checkpoint(&mut self, _folder: &RunFolder) -> Result<(), Error> {
        Ok(())
    }

    /// Takes in a stopped run's games, but none of a `barred` worker or after it. Also returns a job that was
    /// drawn and is yet to be played.
    fn recover(&mut self, folder: &Path, barred: &[String]) -> Result<(Recovered, Option<Job>), Error> {
        replay(self, folder, barred)
    }

    /// Cuts the folder's files back to what is `kept`, and opens them for the next game.
    fn open_folder(
        &mut self,
        folder: LockedFolder,
        settings: &Settings,
        kept: &Recovered,
    ) -> Result<RunFolder, Error> {
        let mut folder = RunFolder::open(folder, settings, self.files(), kept)?;
        // Before anything is written, so that no data is ever found without a checkpoint.
        self.checkpoint(&folder)?;
        folder.write_headers().map(|()| folder)
    }

    /// Writes its own files at the end, beside the summary.
    fn write(&self, _summary: &Summary, _now: &RunStatus, _folder: &RunFolder) -> Result<(), Error> {
        Ok(())
    }
}

/// Draws the mode's jobs again, and lets it absorb the stored games of each, up to the first job
/// that the records do not hold whole.
fn replay<M: Mode + ?Sized>(
    mode: &mut M,
    folder: &Path,
    barred: &[String],
) -> Result<(Recovered, Option<Job>), Error> {
    let names = mode.state().tally.names.clone();
    // For the diagnosis of two engines, and for the hits of pondering.
    let needs_moves = names.len() == 2 || !mode.state().ponderers.is_empty();
    let Some(mut recovery) = Recovery::open(folder, &names, barred, needs_moves)? else {
        return Ok(Default::default());
    };
    while let Some(schedule) = mode.unordered_schedule() {
        let Some(rows) = recovery.next_job(|row| schedule.unplayed_pair(row.pair?))? else {
            return Ok((recovery.finish()?, None));
        };
        rows[0].pair.into_iter().for_each(|pair| schedule.leave_out(pair));
        mode.absorb(&rows);
    }
    while let Next::Job(job) = mode.next_job() {
        match recovery.next_job(|_| Some(&job))? {
            Some(rows) => mode.absorb(&rows),
            None => return Ok((recovery.finish()?, Some(job))),
        }
    }
    recovery.check_the_rest()?;
    Ok((recovery.finish()?, None))
}
