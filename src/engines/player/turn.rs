//! What a player is told.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{Limits, Reply};
use crate::chess::{Color, Game, Position};

static NEVER: AtomicBool = AtomicBool::new(false);

/// Whoever asks for a move in place of the referee: a UCI client, or the runner beyond a plug-in's interface.
pub(crate) trait Host: Sync + RefUnwindSafe {
    fn should_stop(&self) -> bool;

    fn wants_reports(&self) -> bool;

    fn report(&self, so_far: Reply);
}

impl fmt::Debug for dyn Host + '_ {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Host")
    }
}

/// A game that is about to begin.
#[derive(Clone, Copy, Debug)]
pub struct GameStart<'a> {
    pub(crate) game: &'a Game,
    pub(crate) color: Color,
    pub(crate) cancelled: &'a AtomicBool,
}

impl<'a> GameStart<'a> {
    pub(crate) fn of(game: &'a Game, color: Color) -> Self {
        Self { game, color, cancelled: &NEVER }
    }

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
    pub(crate) host: Option<&'a dyn Host>,
}

impl<'a> Turn<'a> {
    /// With no deadline of its own.
    pub(crate) fn hosted(game: &'a Game, limits: Limits, host: Option<&'a dyn Host>) -> Self {
        Self { game, limits, since: Instant::now(), allowed: Duration::MAX, cancelled: &NEVER, host }
    }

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

    /// True once it is time to answer: a UCI client has said `stop`, the run is stopping, or the time is
    /// gone. It reads the clock, so ask every few hundred nodes.
    pub fn should_stop(&self) -> bool {
        match self.host {
            Some(host) => host.should_stop(),
            None => self.cancelled.load(Ordering::Relaxed) || self.since.elapsed() > self.allowed,
        }
    }

    /// Shows the search so far, as an `info` line under [`serve_uci`](crate::serve_uci). Call it after
    /// each iteration. `so_far` runs only if somebody is watching.
    pub fn report(&self, so_far: impl FnOnce() -> Reply) {
        if let Some(host) = self.host.filter(|host| host.wants_reports()) {
            host.report(so_far());
        }
    }
}
