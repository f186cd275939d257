//! The games that are worth a look, and how a few are kept of any number.

use serde::{Deserialize, Serialize};

use crate::chess::Color;
use crate::referee::Termination;

/// A game worth a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Notable {
    pub(crate) game: u64,
    /// The colour of the engine that it is about.
    pub(crate) side: Color,
    pub(crate) why: Why,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Why {
    /// The game shows the cause at this place in the diagnosis's list, and turned after `ply` plies.
    Cause {
        place: usize,
        ply: Option<u32>,
    },
    Fault(Termination),
    DrawnWin {
        ending: Termination,
        peak: i32,
        last: i32,
    },
    QuickestWin {
        plies: u32,
    },
}

impl Why {
    /// The graver, the lower.
    pub(super) fn kind(self) -> u8 {
        match self {
            Self::Cause { .. } => 0,
            Self::Fault(_) => 1,
            Self::DrawnWin { .. } => 2,
            Self::QuickestWin { .. } => 3,
        }
    }
}

/// The few games of highest merit; the earlier wins a tie.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Best<Game, const KEPT: usize>(Vec<(i64, Game)>);

impl<Game, const KEPT: usize> Default for Best<Game, KEPT> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Game: Copy, const KEPT: usize> Best<Game, KEPT> {
    pub(super) fn offer(&mut self, merit: i64, game: Game) {
        if self.0.get(KEPT - 1).is_none_or(|&(least, _)| merit > least) {
            self.0.truncate(KEPT - 1);
            self.0.insert(self.0.partition_point(|&(kept, _)| kept >= merit), (merit, game));
        }
    }

    pub(super) fn ranked(&self) -> impl Iterator<Item = (usize, Game)> {
        self.0.iter().map(|&(_, game)| game).enumerate()
    }
}
