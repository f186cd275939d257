//! Telling a gate's user what it will cost, once its rate is known.

use std::time::{Duration, Instant};

use crate::base::roughly;
use crate::model::Snapshot;
use crate::run::Plan;
use crate::stats::{Forecast, Population, Sprt, StopRule};

const LEAST_GAMES: u64 = 20;

pub(super) struct TimeEstimate {
    began: Instant,
    time_left: Option<Duration>,
    games_before: u64,
    games_needed: u64,
    /// Whether play was identical when it last spoke.
    told: Option<bool>,
}

impl TimeEstimate {
    pub(super) fn new(plan: &Plan<'_>, games_before: u64) -> Self {
        Self {
            began: Instant::now(),
            time_left: plan.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            games_before,
            games_needed: LEAST_GAMES.max(4 * plan.concurrency as u64),
            told: None,
        }
    }

    /// Lines to show. It speaks once, and again if play that was identical turns out to differ.
    pub(super) fn lines(&mut self, snapshot: &Snapshot) -> Vec<String> {
        let (Some(decision), Some(pairing)) = (snapshot.test, snapshot.head_to_head) else {
            return Vec::new();
        };
        let (identical, games) = (snapshot.games_if_identical, snapshot.games - self.games_before);
        if self.told == Some(identical.is_some()) || games == 0 {
            return Vec::new();
        }
        let elapsed = self.began.elapsed();
        if games < self.games_needed && self.time_left.is_none_or(|left| elapsed < left / 4) {
            return Vec::new();
        }
        self.told = Some(identical.is_some());
        let rate = games as f64 / elapsed.as_secs_f64();
        let (expected, text) = match identical {
            Some(games) => (games as f64 / rate, format!("if play stays identical ({games} games)")),
            None => by_test(&decision.test, &Population::like(pairing.pairs), rate),
        };
        let mut lines =
            vec![format!("At {rate:.1} games a second, the expected time is {} {text}", roughly(expected))];
        if let Some(left) = self.time_left.filter(|left| left.as_secs_f64() < expected) {
            let left = roughly(left.as_secs_f64());
            lines.push(format!("warning: the {left} that --max-time leaves will probably not be enough; raise it, or widen --sprt"));
        }
        lines
    }
}

/// The expected seconds, and the words that qualify them.
fn by_test(test: &Sprt, spread: &Population, rate: f64) -> (f64, String) {
    let [at_bound, midway] = [test.elo1(), (test.elo0() + test.elo1()) / 2.0]
        .map(|elo| Forecast::new(test, spread, elo).expected_games);
    let mut text = format!(
        "if the true Elo is at a bound ({at_bound:.0} games), {} midway, and less for a clear change",
        roughly(midway / rate)
    );
    if let Some(games) = StopRule::new(*test).largest_games_for(spread) {
        text += &format!("; the longest test takes {} ({games} games)", roughly(games as f64 / rate));
    }
    (at_bound / rate, text)
}
