//! One side's clock through a game.

use std::time::Duration;

use super::{EngineLimits, Stage};
use crate::base::Seconds;
use crate::engines::Clock;

const MOVE_TIME_MARGIN: Duration = Duration::from_millis(100);

pub(super) struct Timekeeper {
    pub(super) engine_limits: EngineLimits,
    clock: Option<Clock>,
    stage: usize,
}

/// A clock holds the increment of the move to come.
fn begin(&Stage { moves, base, increment }: &Stage, saved: Duration) -> Clock {
    Clock { remaining: saved + base.get() + increment.get(), increment: increment.get(), moves_to_go: moves }
}

impl Timekeeper {
    pub(super) fn new(engine_limits: EngineLimits) -> Self {
        let clock = engine_limits.clock().map(|control| begin(&control.stages()[0], Duration::ZERO));
        Self { engine_limits, clock, stage: 0 }
    }

    pub(super) fn clock(&self) -> Option<Clock> {
        self.clock
    }

    /// The longest that the next move may take before the flag falls, margin included.
    pub(super) fn budget(&self) -> Option<Duration> {
        let margin = self.engine_limits.time_margin.map(Seconds::get);
        let on_clock = self.clock.map(|clock| clock.remaining + margin.unwrap_or_default());
        let per_move = self.engine_limits.st.map(|time| time.get() + margin.unwrap_or(MOVE_TIME_MARGIN));
        on_clock.into_iter().chain(per_move).min()
    }

    /// Accounts for a move that was made in time.
    pub(super) fn spend(&mut self, elapsed: Duration) {
        let (Some(clock), Some(control)) = (&mut self.clock, &self.engine_limits.tc) else { return };
        let saved = clock.remaining.saturating_sub(elapsed);
        if clock.moves_to_go == Some(1) {
            self.stage = (self.stage + 1).min(control.stages().len() - 1);
            *clock = begin(&control.stages()[self.stage], saved);
        } else {
            clock.remaining = saved + clock.increment;
            clock.moves_to_go = clock.moves_to_go.map(|moves| moves - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keeper(tc: &str) -> Timekeeper {
        Timekeeper::new(EngineLimits { tc: tc.parse().ok(), ..EngineLimits::default() })
    }

    #[test]
    fn starts_with_the_increment_and_keeps_microseconds() {
        let mut keeper = keeper("8+0.08");
        assert_eq!(keeper.budget(), Some(Duration::from_millis(8080)));
        keeper.spend(Duration::from_micros(1500));
        assert_eq!(keeper.budget(), Some(Duration::from_micros(8_158_500)));
    }

    #[test]
    fn a_period_is_added_only_after_its_last_move() {
        let mut keeper = keeper("2/10");
        let mut seen = Vec::new();
        for _ in 0..3 {
            keeper.spend(Duration::from_secs(4));
            let clock = keeper.clock().unwrap();
            seen.push((clock.remaining.as_secs(), clock.moves_to_go.unwrap()));
        }
        assert_eq!(seen, [(6, 1), (12, 2), (8, 1)]);
    }

    #[test]
    fn each_stage_brings_its_time_its_increment_and_its_moves() {
        let mut keeper = keeper("2/100+1,1/50+2,20+3");
        let seen = [(); 5].map(|()| {
            let clock = keeper.clock().unwrap();
            keeper.spend(Duration::from_secs(10));
            (clock.remaining.as_secs(), clock.increment.as_secs(), clock.moves_to_go)
        });
        assert_eq!(
            seen,
            [(101, 1, Some(2)), (92, 1, Some(1)), (134, 2, Some(1)), (147, 3, None), (140, 3, None)]
        );
    }

    #[test]
    fn a_fixed_move_time_has_a_margin_by_default() {
        let engine_limits = EngineLimits { st: "0.5".parse().ok(), ..EngineLimits::default() };
        assert_eq!(Timekeeper::new(engine_limits).budget(), Some(Duration::from_millis(600)));
        let strict = EngineLimits { time_margin: "0".parse().ok(), ..engine_limits };
        assert_eq!(Timekeeper::new(strict).budget(), Some(Duration::from_millis(500)));
        assert_eq!(keeper("inf").budget(), None);
    }
}
