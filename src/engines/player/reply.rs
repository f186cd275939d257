//! What a player answers.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Flaw;
use crate::chess::Move;

/// An evaluation, from the side of the player that gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Score {
    /// In hundredths of a pawn.
    Centipawns(i32),
    /// Mate in this many moves; negative when the player is the one mated.
    Mate(i32),
}

impl Score {
    /// Beyond any centipawn score that [`Score::as_centipawns`] gives.
    pub(crate) const MATE: i32 = 32_000;

    /// Both kinds on one scale, with a nearer mate the more extreme.
    pub(crate) fn as_centipawns(self) -> i32 {
        match self {
            Self::Centipawns(score) => score.clamp(-30_000, 30_000),
            Self::Mate(moves) if moves > 0 => Self::MATE - moves.min(1000),
            Self::Mate(moves) => -Self::MATE - moves.max(-1000),
        }
    }

    /// Whether [`Score::as_centipawns`] gives this for a mate.
    #[cfg(feature = "full")]
    pub(crate) fn means_mate(centipawns: i32) -> bool {
        centipawns.abs() >= Self::MATE - 1000
    }
}

/// A move, and what the player knows about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub(crate) choice: Choice,
    pub(crate) score: Option<Score>,
    pub(crate) depth: Option<u32>,
    pub(crate) seldepth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    pub(crate) pv: Vec<Move>,
    /// What is wrong with its expected line, if the run checks that.
    pub(crate) flaw: Option<Flaw>,
    pub(crate) extra_info: Option<Box<ExtraInfo>>,
    /// The thinking time, where the player can take it closer to the engine than the referee can.
    pub(crate) elapsed: Option<Duration>,
}

/// What else a UCI engine said about a search, for the few runs that record it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ExtraInfo {
    pub(crate) nps: u64,
    pub(crate) hashfull: u64,
    pub(crate) tbhits: u64,
    /// The time by its own clock.
    pub(crate) millis: u64,
    /// If it had pondered, whether on the move that was played.
    pub(crate) ponder_hit: Option<bool>,
    /// For each of the run's patterns, the last line that matched; empty if none did.
    pub(crate) lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Move(Move),
    Uci(String),
    Resign,
}

impl Reply {
    /// Plays `chosen`.
    pub fn new(chosen: Move) -> Self {
        Self::of(Choice::Move(chosen))
    }

    /// Plays a move given in UCI notation, such as `e7e8q`. In Chess960 the king castles by
    /// taking its rook.
    pub fn uci(text: impl Into<String>) -> Self {
        Self::of(Choice::Uci(text.into()))
    }

    /// Gives up the game.
    pub fn resign() -> Self {
        Self::of(Choice::Resign)
    }

    fn of(choice: Choice) -> Self {
        Self {
            choice,
            score: None,
            depth: None,
            seldepth: None,
            nodes: None,
            pv: Vec::new(),
            flaw: None,
            extra_info: None,
            elapsed: None,
        }
    }

    /// Adds the evaluation, which adjudication and the records use.
    #[must_use]
    pub fn score(mut self, score: Score) -> Self {
        self.score = Some(score);
        self
    }

    /// Adds the depth reached, in plies.
    #[must_use]
    pub fn depth(mut self, depth: u32) -> Self {
        self.depth = Some(depth);
        self
    }

    /// Adds the length of the longest line searched, in plies.
    #[must_use]
    pub fn seldepth(mut self, seldepth: u32) -> Self {
        self.seldepth = Some(seldepth);
        self
    }

    /// Adds the nodes searched, from which speed is measured.
    #[must_use]
    pub fn nodes(mut self, nodes: u64) -> Self {
        self.nodes = Some(nodes);
        self
    }

    /// Adds the expected line, beginning with the move played.
    #[must_use]
    pub fn pv(mut self, line: &[Move]) -> Self {
        self.pv = line.to_vec();
        self
    }
}

/// A player's failure, which forfeits the game as a crash. Any error converts into it with `?`.
#[derive(Clone, Debug)]
pub struct PlayerError {
    pub(crate) failure: Failure,
    pub(crate) message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Crash,
    /// The engine's process is gone.
    #[cfg(feature = "full")]
    Exit(crate::base::os::Ending),
    /// No answer outside a search.
    Stall,
    /// No answer by the deadline.
    Late {
        ignored_stop: bool,
    },
}

impl PlayerError {
    /// A failure with this explanation.
    pub fn new(message: impl Display) -> Self {
        Self { failure: Failure::Crash, message: message.to_string() }
    }
}

impl Display for PlayerError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

// This conversion is why `PlayerError` cannot itself implement `std::error::Error`.
impl<E: std::error::Error> From<E> for PlayerError {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
