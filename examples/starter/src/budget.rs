//! When to stop searching.

use std::time::{Duration, Instant};

use chess_runner::Turn;

const NODES_BETWEEN_LOOKS: u64 = 256;

pub struct Budget<'a> {
    turn: &'a Turn<'a>,
    began: Instant,
    /// No iteration starts after this.
    soft_time: Duration,
    hard_time: Duration,
    pub nodes: u64,
}

impl<'a> Budget<'a> {
    pub fn new(turn: &'a Turn<'a>, overhead: Duration) -> Self {
        let fixed = turn
            .limits()
            .move_time()
            .map_or(Duration::MAX, |time| time.saturating_sub(overhead).max(time / 2));
        let (mut soft_time, mut hard_time) = (fixed, fixed);
        if let Some(clock) = turn.limits().clock(turn.position().side_to_move()) {
            let usable = clock.remaining().saturating_sub(overhead);
            let share = usable / clock.moves_to_go().unwrap_or(25).clamp(2, 25) + clock.increment() / 2;
            hard_time = hard_time.min(2 * share).min(usable / 2);
            soft_time = hard_time.min(share * 2 / 3);
        }
        Self { turn, began: Instant::now(), soft_time, hard_time, nodes: 0 }
    }

    /// Counts a node. `None` if the search must stop instead.
    pub fn spend_node(&mut self) -> Option<()> {
        if self.turn.limits().nodes().is_some_and(|limit| self.nodes >= limit) {
            return None;
        }
        self.nodes += 1;
        let is_due = self.nodes.is_multiple_of(NODES_BETWEEN_LOOKS);
        (!(is_due && (self.began.elapsed() >= self.hard_time || self.turn.should_stop()))).then_some(())
    }

    pub fn allows_depth(&self, depth: u32) -> bool {
        let limits = self.turn.limits();
        limits.depth().is_none_or(|limit| depth <= limit)
            && limits.soft_nodes().is_none_or(|limit| self.nodes < limit)
            && (self.soft_time == Duration::MAX || self.began.elapsed() < self.soft_time)
    }
}
