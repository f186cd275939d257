//! One run on many machines with no server: preparing its folder, playing a shard of it, and merging the parts.

mod arrivals;
mod inputs;
mod install;
mod machines;
mod merge;
mod prepared_run;
mod shard;
mod share;
#[cfg(test)]
mod simulation;
mod waves;

pub(super) use inputs::{Inputs, find_book};
pub(super) use install::install_for_resume;
pub(crate) use merge::Merge;
pub(crate) use shard::Shard;
pub(crate) use share::Share;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::modes::Next;
use super::recorder::Recorder;
use super::{Conclusion, Observer, Run};
use crate::base::{Error, FrontEnd};
use crate::model::gate::FirstLook;
use crate::model::{Settings, Status};
use crate::output::{RunFolder, ShardLog};
use crate::workers::Probe;
use waves::Outlook;

impl Run {
    /// Leaves the games to the shards, but for the few that confirm what a gate's first look has found.
    pub(crate) fn hand_to_shards(
        self,
        front_end: FrontEnd,
        stop: &AtomicBool,
        observer: &mut dyn Observer,
    ) -> Result<Conclusion, Error> {
        let Self { settings, games_at_once, mode, folder, warnings, .. } = self;
        let write_moves = folder.as_ref().and_then(RunFolder::movetext_writer);
        let mut recorder = Recorder::new(mode, folder, &settings.record, front_end, observer);
        warnings.iter().try_for_each(|warning| recorder.warn_and_store(warning))?;
        if settings.gate.as_ref().is_some_and(|rules| !rules.expects_test())
            && recorder.mode.early_stop().is_none()
        {
            let jobs: Vec<_> = (0..FirstLook::PAIRS).map_while(|_| recorder.mode.next_job().job()).collect();
            let probe = Probe { threads: games_at_once, stop: Some(stop), ..Probe::new(&settings.setup) };
            for played in probe.start(jobs)? {
                recorder.record(played?.with_movetexts(write_moves.as_ref()), &settings.setup)?;
                if recorder.mode.early_stop().is_some() {
                    break;
                }
            }
        }
        let end = recorder.mode.early_stop().or_else(|| match recorder.mode.next_job() {
            Next::Done(status) => Some(Ok(status)),
            _ => None,
        });
        let end = end.unwrap_or(Ok(Status::AwaitingShards));
        conclude(recorder, end, &settings, &ShardLog::default(), 0)
    }
}

/// Writes the summary, with the advice for the next wave if there is to be one. `waiting` jobs lie beyond a gap.
fn conclude(
    mut recorder: Recorder<'_>,
    end: Result<Status, Error>,
    settings: &Settings,
    log: &ShardLog,
    waiting: u64,
) -> Result<Conclusion, Error> {
    if matches!(end, Ok(Status::AwaitingShards)) {
        recorder.next_wave = Some(Outlook::of(&*recorder.mode, waiting).next_wave(settings, log));
    }
    let elapsed = Duration::try_from_secs_f64(log.seconds_played()).unwrap_or_default();
    recorder.conclude(end, elapsed)
}
