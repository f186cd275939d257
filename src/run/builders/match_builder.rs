//! The match builder.

use std::path::PathBuf;
use std::time::Duration;

use super::Engine;
use crate::base::{Error, FrontEnd};
use crate::chess::Variant;
use crate::model::{ClusterSettings, Settings, Summary};
use crate::output::Destination;
use crate::referee::{EngineLimits, SyzygyRule};
use crate::run::Run;
use crate::stats::Sprt;

/// A match between two engines, in colour-swapped pairs on all cores.
///
/// ```
/// use chess_runner::{Engine, Match};
///
/// let summary = Match::new(Engine::builtin("v2")?, Engine::builtin("random")?).games(10).nodes(500).seed(1).run()?;
/// assert!(summary.wins() > summary.losses());
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Match {
    settings: Settings,
    pub(super) seeded: bool,
    limits: EngineLimits,
    time_control: Option<String>,
    out: Option<PathBuf>,
}

impl Match {
    /// All figures will be from the `candidate`'s side.
    pub fn new(candidate: Engine, base: Engine) -> Self {
        let settings = Settings::new(vec![candidate.0, base.0]);
        Self { settings, seeded: false, limits: EngineLimits::default(), time_control: None, out: None }
    }

    /// The number of games, rounded up to whole pairs: 1,000 by default, and under a test a cap.
    pub fn games(mut self, games: u64) -> Self {
        self.settings.games = Some(games);
        self
    }

    /// Stops by this time, with the whole pairs played so far.
    pub fn max_time(mut self, limit: Duration) -> Self {
        self.settings.max_time = Some(limit.into());
        self
    }

    /// Plays until this test has a verdict. [`Sprt::with_stopping`] can give it a longest length.
    pub fn sprt(mut self, test: Sprt) -> Self {
        self.settings.sprt = Some(test);
        self
    }

    /// The most nodes for a move. With no limit of any kind, a small node limit applies, or
    /// `8+0.08` once a UCI engine plays.
    pub fn nodes(mut self, nodes: u64) -> Self {
        self.limits.nodes = Some(nodes);
        self
    }

    /// The most plies to search ahead.
    pub fn depth(mut self, depth: u32) -> Self {
        self.limits.depth = Some(depth);
        self
    }

    /// A clock for each side, as `[MOVES/][MIN:]SECONDS[+INC]`, such as `8+0.08`.
    pub fn time_control(mut self, control: &str) -> Self {
        self.time_control = Some(control.to_owned());
        self
    }

    /// A fixed time for each move.
    pub fn move_time(mut self, time: Duration) -> Self {
        self.limits.st = Some(time.into());
        self
    }

    /// With no clock, how long a player may take over a move before it forfeits: 60 s by default.
    pub fn stall_timeout(mut self, timeout: Duration) -> Self {
        self.settings.setup.rules.stall_timeout = timeout.into();
        self
    }

    /// Fails the run after more than this many crashes, stalls and illegal moves. By default it
    /// fails only if the first ten games all end so.
    pub fn max_faults(mut self, faults: u64) -> Self {
        self.settings.max_faults = Some(faults);
        self
    }

    /// Calls a game drawn once the engines have each made this many moves.
    pub fn max_moves(mut self, moves: u32) -> Self {
        self.settings.setup.rules.adjudication.max_moves = Some(moves);
        self
    }

    /// Ends the games that the Syzygy tables in these folders have solved. Matches that run at the
    /// same time in one process must name the same folders.
    pub fn syzygy(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.settings.setup.rules.adjudication.syzygy =
            Some(SyzygyRule::new(folders.into_iter().map(Into::into).collect()));
        self
    }

    /// The seed that orders the openings; drawn at random by default.
    pub fn seed(mut self, seed: u64) -> Self {
        (self.settings.seed, self.seeded) = (seed, true);
        self
    }

    /// The number of games at once.
    pub fn concurrency(mut self, games: usize) -> Self {
        self.settings.concurrency = Some(games);
        self
    }

    /// An EPD or PGN book, in place of the embedded suite.
    pub fn openings(mut self, file: impl Into<PathBuf>) -> Self {
        self.settings.openings.file = Some(file.into());
        self
    }

    /// Standard chess by default.
    pub fn variant(mut self, variant: Variant) -> Self {
        self.settings.setup.variant = variant;
        self
    }

    /// Plays on the workers of the NATS server at this address. Those that are to play an
    /// [`Engine::custom`] must be built with it; see [`Worker`](crate::Worker).
    pub fn cluster(mut self, address: &str) -> Self {
        self.settings.cluster = Some(ClusterSettings::new(address));
        self
    }

    /// Keeps the run's records in this folder. By default nothing is written.
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.out = Some(folder.into());
        self
    }

    /// Plays the match, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        self.run_completed_by(Settings::complete)
    }

    pub(super) fn run_completed_by(
        mut self,
        complete: impl FnOnce(&mut Settings, EngineLimits) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        self.limits.tc = self.time_control.as_deref().map(str::parse).transpose().map_err(Error::input)?;
        let conclusion = complete(&mut self.settings, self.limits)
            .and_then(|()| {
                Run::create(self.settings, self.out.map(Destination::Chosen).as_ref(), Default::default())
            })
            .and_then(|run| run.play(FrontEnd::Library, &mut ()));
        conclusion
            .and_then(|conclusion| conclusion.failure.map_or(Ok(conclusion.summary), Err))
            .map_err(|error| error.worded_for(FrontEnd::Library))
    }
}
