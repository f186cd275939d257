//! What a player is told.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Limits;
use crate::chess::{Color, Game, Position};

/// A game that is about to begin.
#[derive(Clone, Copy, Debug)]
pub struct GameStart<'a> {
    pub(crate) game: &'a Game,
    pub(crate) color: Color,
    pub(crate) cancelled: &'a AtomicBool,
}

impl GameStart<'_> {
    /// The start position and the book moves played from it.
    pub fn game(&self) -> &Game {
        self.game
    }

    /// The side that this player has.
    pub fn color(&self) -> Color {
        self.color
    }
}

/// A request for one move.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub(crate) game: &'a Game,
    pub(crate) limits: Limits,
    pub(crate) since: Instant,
    /// After this long the game is forfeited, on time or as a stall.
    pub(crate) allowed: Duration,
    pub(crate) cancelled: &'a AtomicBool,
}

impl Turn<'_> {
    /// The game so far, with the keys that tell a repetition.
    pub fn game(&self) -> &Game {
        self.game
    }

    /// The position to move in.
    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// The limits on this search.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// True once the answer no longer matters: the run is stopping, or the time is gone.
    /// It reads the clock, so ask every few hundred nodes.
    pub fn should_stop(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.since.elapsed() > self.allowed
    }
}
