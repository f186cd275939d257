//! The self-play builder.

use std::path::PathBuf;

use super::shared_settings::new_run_methods;
use super::{Engine, NewRun};
use crate::base::Error;
use crate::model::Summary;
use crate::run::request::{Keep, Kind};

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
pub struct SelfPlay(NewRun);

impl SelfPlay {
    /// The data and the records go to `folder`.
    pub fn new(engine: Engine, folder: impl Into<PathBuf>) -> Self {
        Self(NewRun::new(Kind::Selfplay, [engine])).out(folder)
    }

    /// `viriformat`, which is the default, `bulletformat`, `text` or `csv`.
    pub fn format(mut self, name: &str) -> Result<Self, Error> {
        let unknown = |_| {
            Error::input(format!("there is no format `{name}`; choose viriformat, bulletformat, text or csv"))
        };
        self.0.request.data.format =
            Some(serde_json::from_value(name.to_lowercase().into()).map_err(unknown)?);
        Ok(self)
    }

    /// The number of games: 1,000 by default.
    pub fn games(mut self, games: u64) -> Self {
        self.0.request.extent.games = Some(games);
        self
    }

    /// Stops with the game that brings the data to this many positions.
    pub fn positions(mut self, positions: u64) -> Self {
        self.0.request.self_play.positions = Some(positions);
        self
    }

    /// Random plies before each game: 8 by default, and at most 200.
    pub fn random_plies(mut self, plies: u32) -> Self {
        self.0.request.self_play.random_plies = Some(plies);
        self
    }

    /// Skips a start whose first score is further from 0 than this: 500 by default.
    pub fn max_start_score(mut self, centipawns: u32) -> Self {
        self.0.request.self_play.max_start_score = Some(centipawns);
        self
    }

    /// Takes the start positions from a UCI program's `genfens` command, with these words after it.
    pub fn genfens(mut self, words: &str) -> Self {
        self.0.request.self_play.genfens_args = Some(words.into());
        self
    }

    /// Drops the positions whose score is further from 0 than this.
    pub fn max_score(mut self, centipawns: u32) -> Self {
        self.0.request.data.max_score = Some(centipawns);
        self
    }

    /// Keeps positions in check, which all formats but `viriformat` drop.
    pub fn keep_checks(mut self) -> Self {
        self.0.request.data.keep.push(Keep::Checks);
        self
    }

    /// Keeps the positions whose best move is a capture or a promotion.
    pub fn keep_tactics(mut self) -> Self {
        self.0.request.data.keep.push(Keep::Tactics);
        self
    }

    /// Keeps the positions with a mate score.
    pub fn keep_mates(mut self) -> Self {
        self.0.request.data.keep.push(Keep::Mates);
        self
    }

    /// Also writes `games.pgn`.
    pub fn pgn(mut self) -> Self {
        self.0.request.self_play.pgn = true;
        self
    }

    new_run_methods!();

    /// Plays the games, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        self.0.run()
    }
}
