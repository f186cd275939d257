//! The self-play builder.

use std::path::PathBuf;

use clap::ValueEnum;

use super::shared_settings::new_run_methods;
use super::{Engine, NewRun};
use crate::base::Error;
use crate::model::{DataFormat, RunKind, SelfPlayOptions, Settings, Summary};

/// Training data from one engine's games against itself.
///
/// ```no_run
/// use chess_runner::{Engine, SelfPlay};
///
/// SelfPlay::new(Engine::builtin("v3")?, "data").format("text")?.positions(1_000_000).soft_nodes(5000).run()?;
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SelfPlay(pub(crate) NewRun);

impl SelfPlay {
    pub(crate) const RANDOM_PLIES: u32 = 8;
    pub(crate) const MAX_START_SCORE: u32 = 500;

    /// The data and the records go to `folder`.
    pub fn new(engine: Engine, folder: impl Into<PathBuf>) -> Self {
        Self::of(NewRun::new(Settings::new(vec![engine.0]))).out(folder)
    }

    pub(crate) fn of(mut run: NewRun) -> Self {
        let (format, random_plies, (positions, keep, pgn)) =
            (DataFormat::Viriformat, Self::RANDOM_PLIES, Default::default());
        run.settings.kind = RunKind::SelfPlay(SelfPlayOptions { format, random_plies, positions, keep, pgn });
        Self(run).max_start_score(Self::MAX_START_SCORE)
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut SelfPlayOptions)) -> Self {
        if let RunKind::SelfPlay(options) = &mut self.0.settings.kind {
            change(options);
        }
        self
    }

    /// `viriformat`, which is the default, `bulletformat`, `text` or `csv`.
    pub fn format(self, name: &str) -> Result<Self, Error> {
        let unknown = |_| {
            Error::input(format!("there is no format `{name}`; choose viriformat, bulletformat, text or csv"))
        };
        DataFormat::from_str(name, true)
            .map_err(unknown)
            .map(|format| self.with(|options| options.format = format))
    }

    /// The number of games: 1,000 by default.
    pub fn games(mut self, games: u64) -> Self {
        self.0.settings.games = Some(games);
        self
    }

    /// Stops with the game that brings the data to this many positions.
    pub fn positions(self, positions: u64) -> Self {
        self.with(|options| options.positions = Some(positions))
    }

    /// Random plies before each game: 8 by default, and at most 200.
    pub fn random_plies(self, plies: u32) -> Self {
        self.with(|options| options.random_plies = plies)
    }

    /// Skips a start whose first score is further from 0 than this: 500 by default.
    pub fn max_start_score(mut self, centipawns: u32) -> Self {
        self.0.settings.setup.rules.adjudication.max_start_score = Some(centipawns);
        self
    }

    /// Keeps positions in check, which all formats but `viriformat` drop.
    pub fn keep_checks(self) -> Self {
        self.with(|options| options.keep.checks = true)
    }

    /// The same for those whose best move is a capture or a promotion.
    pub fn keep_tactics(self) -> Self {
        self.with(|options| options.keep.tactics = true)
    }

    /// The same for those with a mate score.
    pub fn keep_mates(self) -> Self {
        self.with(|options| options.keep.mates = true)
    }

    /// Also writes `games.pgn`.
    pub fn pgn(self) -> Self {
        self.with(|options| options.pgn = true)
    }

    new_run_methods!();

    /// Plays the games, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        self.0.run()
    }
}
