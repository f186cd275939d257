//! How long a player may think.

use std::time::Duration;

use crate::chess::Color;

/// The limits on one search. They combine: stop at the first one reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub(crate) nodes: Option<u64>,
    pub(crate) soft_nodes: Option<u64>,
    pub(crate) depth: Option<u32>,
    pub(crate) move_time: Option<Duration>,
    /// By [`Color::index`].
    pub(crate) clocks: [Option<Clock>; 2],
}

impl Limits {
    /// The most nodes to search.
    pub fn nodes(&self) -> Option<u64> {
        self.nodes
    }

    /// After this many nodes, finish the iteration and start no other.
    pub fn soft_nodes(&self) -> Option<u64> {
        self.soft_nodes
    }

    /// The deepest iteration, in plies.
    pub fn depth(&self) -> Option<u32> {
        self.depth
    }

    /// The time for this move.
    pub fn move_time(&self) -> Option<Duration> {
        self.move_time
    }

    /// A side's clock, if it plays with one.
    pub fn clock(&self, color: Color) -> Option<Clock> {
        self.clocks[color.index()]
    }
}

/// One side's clock as it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub(crate) remaining: Duration,
    pub(crate) increment: Duration,
    pub(crate) moves_to_go: Option<u32>,
}

impl Clock {
    /// The time left.
    pub fn remaining(&self) -> Duration {
        self.remaining
    }

    /// The time added after each move.
    pub fn increment(&self) -> Duration {
        self.increment
    }

    /// The moves until the next period, this one included.
    pub fn moves_to_go(&self) -> Option<u32> {
        self.moves_to_go
    }
}
