//! Continuing a stored run.

use std::path::PathBuf;
use std::time::Duration;

use super::Engine;
use super::shared_settings::watch_methods;
use super::watcher::Watcher;
use crate::base::{Cause, Error, FrontEnd};
use crate::model::{RunKind, Settings, Source, Summary};
use crate::run::request::ExtentFlags;
use crate::run::{Host, Run};

/// Continues a run of any kind from its folder, or extends one that has finished.
///
/// ```no_run
/// let summary = chess_runner::Resume::new("results/first").games(20_000).run()?;
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Resume {
    folder: PathBuf,
    pub(crate) extent: ExtentFlags,
    pub(crate) positions: Option<u64>,
    pub(crate) isolates: bool,
    /// Even if the run began on a cluster.
    pub(crate) is_local: bool,
    /// The time limit is what is left of the run's own, as when the service has paused it.
    pub(crate) continues_time: bool,
    players: Vec<Engine>,
    watcher: Watcher,
}

impl Resume {
    /// Goes on with the settings that are stored in this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let (extent, positions, isolates, is_local, continues_time, players, watcher) = Default::default();
        Self {
            folder: folder.into(),
            extent,
            positions,
            isolates,
            is_local,
            continues_time,
            players,
            watcher,
        }
    }

    /// A new number of games in all.
    pub fn games(mut self, games: u64) -> Self {
        self.extent.games = Some(games);
        self
    }

    /// A new number of positions in all, for self-play.
    pub fn positions(self, positions: u64) -> Self {
        Self { positions: Some(positions), ..self }
    }

    /// Stops by this time, counted from now.
    pub fn max_time(mut self, limit: Duration) -> Self {
        self.extent.max_time = Some(limit.into());
        self
    }

    /// The number of games at once.
    pub fn concurrency(mut self, games: usize) -> Self {
        self.extent.concurrency = Some(games);
        self
    }

    /// From now on, plays shared libraries as [`Engine::isolate`] does.
    pub fn isolate(self) -> Self {
        Self { isolates: true, ..self }
    }

    /// Gives back an [`Engine::custom`] that was made with the same name, since a folder cannot hold one.
    pub fn player(mut self, engine: Engine) -> Self {
        self.players.push(engine);
        self
    }

    watch_methods!(watcher);

    /// Plays the rest, and prints nothing. The figures are those of the whole run.
    pub fn run(self) -> Result<Summary, Error> {
        let run = self.open(&Host { stop: &self.watcher.cancelled, ..Host::quiet(FrontEnd::Library) });
        self.watcher.play(run)
    }

    pub(crate) fn open(&self, host: &Host<'_>) -> Result<Run, Error> {
        Run::resume(&self.folder, host, |settings| self.amend(settings).and_then(|()| settings.validate()))
    }

    pub(crate) fn amend(&self, settings: &mut Settings) -> Result<(), Error> {
        let changes_length = self.extent.games.is_some_and(|games| Some(games) != settings.games);
        // Its games decide when the time runs out, so that must not be chosen with the score in view.
        let changes_time = !self.continues_time
            && self.extent.max_time.is_some_and(|limit| Some(limit) != settings.max_time);
        if (changes_length || changes_time) && settings.sprt.is_some_and(|test| test.is_fit()) {
            return Err(Error::input(
                "a fitted test's bounds follow from its games and its time, so those cannot change; resume it without them, or start a new one",
            ));
        }
        match &mut settings.kind {
            // Whichever end is given replaces the other, or the run would stop where it did before.
            RunKind::SelfPlay(options) if self.positions.or(self.extent.games).is_some() => {
                (options.positions, settings.games) = (self.positions, None);
            }
            RunKind::Tuning(_) if changes_length => {
                return Err(Error::input(
                    "a tuning's steps follow from its length, so that cannot change; start a new one, with options=FILE as its start",
                ));
            }
            _ if self.positions.is_some() => return Err(Cause::PositionsWithoutSelfPlay.input()),
            _ => {}
        }
        self.extent.apply(settings);
        settings.cluster.take_if(|_| self.is_local);
        for source in settings.setup.engines.iter_mut().map(|engine| &mut engine.source) {
            match source {
                Source::Library { isolated, .. } if self.isolates => *isolated = Some(true),
                Source::Custom { id, .. } => {
                    let mut given = self.players.iter().map(|player| &player.0.source);
                    if let Some(given) =
                        given.find(|given| matches!(given, Source::Custom { id: other, .. } if other == id))
                    {
                        source.clone_from(given);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
