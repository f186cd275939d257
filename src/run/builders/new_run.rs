//! A run that is being described. The builders and the command line both start theirs from this.

use super::watcher::Watcher;
use crate::base::Error;
use crate::model::{GateRules, Settings, Summary, gate};
use crate::output::Destination;
use crate::referee::EngineLimits;
use crate::run::{Cutoff, Run};

#[derive(Clone, Debug)]
pub(crate) struct NewRun {
    pub(crate) settings: Settings,
    /// For each engine that lacks its own.
    pub(crate) limits: EngineLimits,
    pub(crate) destination: Option<Destination>,
    pub(crate) gate: Option<GateRules>,
    /// In place of a number of games, which depends on the number of engines.
    pub(super) rounds: Option<u64>,
    pub(super) time_control: Option<String>,
    pub(super) seeded: bool,
    pub(super) watcher: Watcher,
}

impl NewRun {
    pub(crate) fn new(settings: Settings) -> Self {
        let (limits, destination, gate, rounds, time_control, seeded, watcher) = Default::default();
        Self { settings, limits, destination, gate, rounds, time_control, seeded, watcher }
    }

    /// Fills in the defaults, and refuses what cannot be played.
    pub(crate) fn completed_settings(&self) -> Result<Settings, Error> {
        let (mut settings, mut limits) = (self.settings.clone(), self.limits);
        limits.tc =
            self.time_control.as_deref().map(str::parse).transpose().map_err(Error::input)?.or(limits.tc);
        let round = settings.kind.games_a_round(settings.setup.engines.len());
        settings.games = self.rounds.map(|rounds| rounds.saturating_mul(round.max(1))).or(settings.games);
        match self.gate.clone() {
            Some(rules) => gate::complete(&mut settings, limits, rules)?,
            None => settings.complete(limits)?,
        }
        Ok(settings)
    }

    pub(crate) fn create(&self, cutoff: Cutoff<'_>) -> Result<Run, Error> {
        Run::create(self.completed_settings()?, self.destination.as_ref(), cutoff)
    }

    pub(super) fn run(self) -> Result<Summary, Error> {
        let run = self.create(Cutoff { stop: &self.watcher.cancelled, ..Cutoff::default() });
        self.watcher.play(run)
    }
}
