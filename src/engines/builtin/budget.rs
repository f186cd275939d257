//! When a search must stop.

use std::time::{Duration, Instant};

use super::value::MAX_DEPTH;
use crate::chess::Color;
use crate::engines::{Clock, Limits};

/// Nodes between two looks at the clock and the stop signal.
pub(super) const POLL_INTERVAL: u64 = 256;

/// Counts one search's nodes against its limits.
pub(super) struct Budget<'a> {
    nodes: u64,
    /// The count at which to look at the limits again.
    next_poll: u64,
    exhausted: bool,
    limits: Limits,
    time: Option<(Instant, TimeAllowed)>,
    should_stop: &'a dyn Fn() -> bool,
}

impl<'a> Budget<'a> {
    pub(super) fn new(
        limits: &Limits,
        side: Color,
        overhead: Duration,
        should_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        Self {
            nodes: 0,
            next_poll: POLL_INTERVAL.min(limits.nodes().unwrap_or(u64::MAX)),
            exhausted: false,
            limits: *limits,
            time: TimeAllowed::new(limits, side, overhead).map(|allowed| (Instant::now(), allowed)),
            should_stop,
        }
    }

    pub(super) fn nodes(&self) -> u64 {
        self.nodes
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    /// Counts a node, or returns false if the search must unwind instead.
    #[inline(always)]
    pub(super) fn spend_node(&mut self) -> bool {
        if self.nodes == self.next_poll && !self.poll() {
            return false;
        }
        self.nodes += 1;
        true
    }

    #[cold]
    fn poll(&mut self) -> bool {
        let max_nodes = self.limits.nodes().unwrap_or(u64::MAX);
        self.exhausted = self.exhausted
            || self.nodes >= max_nodes
            || self.time.is_some_and(|(start, allowed)| start.elapsed() >= allowed.hard)
            || (self.should_stop)();
        if !self.exhausted {
            self.next_poll = (self.nodes + POLL_INTERVAL).min(max_nodes);
        }
        !self.exhausted
    }

    /// Whether another iteration may follow the one of this depth.
    pub(super) fn allows_deeper_than(&self, depth: i32) -> bool {
        !self.exhausted
            && depth < MAX_DEPTH
            && self.limits.depth().is_none_or(|limit| (depth as u32) < limit)
            && self.limits.soft_nodes().is_none_or(|limit| self.nodes < limit)
            && self.time.is_none_or(|(start, allowed)| start.elapsed() < allowed.soft)
    }
}

/// The time for one move.
#[derive(Clone, Copy, Debug)]
pub(super) struct TimeAllowed {
    /// No iteration starts after this.
    soft: Duration,
    /// The search breaks off at this.
    pub(super) hard: Duration,
}

impl TimeAllowed {
    pub(super) fn new(limits: &Limits, side: Color, overhead: Duration) -> Option<Self> {
        let fixed = limits.move_time().map(|time| {
            let usable = time.saturating_sub(overhead).max(time / 2);
            Self { soft: usable, hard: usable }
        });
        let clocked = limits.clock(side).map(|clock| Self::from_clock(clock, overhead));
        fixed
            .into_iter()
            .chain(clocked)
            .reduce(|a, b| Self { soft: a.soft.min(b.soft), hard: a.hard.min(b.hard) })
    }

    fn from_clock(clock: Clock, overhead: Duration) -> Self {
        const HORIZON: u32 = 30;
        let usable = clock.remaining().saturating_sub(overhead);
        let moves = clock.moves_to_go().unwrap_or(HORIZON).clamp(1, HORIZON);
        // Living on the increment still leaves several increments in hand, for a busy machine.
        let target = (usable / (moves + 1)).saturating_add(clock.increment().min(usable / 16));
        let hard = target.saturating_mul(2).min(usable / 2);
        Self { soft: (target / 3 * 2).min(hard), hard }
    }
}
