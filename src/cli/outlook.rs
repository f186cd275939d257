//! Telling a gate's user what it will cost, once its rate is known.

use std::time::{Duration, Instant};

use crate::run::{Ledger, Run};
use crate::seconds::roughly;
use crate::stats::{Forecast, Population, Sprt};

const LEAST_GAMES: u64 = 20;

pub(super) struct Outlook {
    test: Sprt,
    began: Instant,
    time_left: Option<Duration>,
    games_before: u64,
    games_needed: u64,
    /// Whether play was identical when it last spoke.
    told: Option<bool>,
}

impl Outlook {
    pub(super) fn of(run: &Run) -> Option<Self> {
        run.settings().gate.as_ref()?;
        Some(Self {
            test: run.settings().sprt?,
            began: Instant::now(),
            time_left: run.deadline().map(|deadline| deadline.saturating_duration_since(Instant::now())),
            games_before: run.ledger().tally.games(),
            games_needed: LEAST_GAMES.max(4 * run.concurrency() as u64),
            told: None,
        })
    }

    /// Lines to show. It speaks once, and again if play that was identical turns out to differ.
    pub(super) fn news(&mut self, ledger: &Ledger) -> Vec<String> {
        let identical = ledger.judge.as_ref().and_then(|judge| judge.games_if_identical());
        let games = ledger.tally.games() - self.games_before;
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
            None => self.by_test(ledger, rate),
        };
        let mut lines =
            vec![format!("At {rate:.1} games a second, the expected time is {} {text}", roughly(expected))];
        if let Some(left) = self.time_left.filter(|left| left.as_secs_f64() < expected) {
            let left = roughly(left.as_secs_f64());
            lines.push(format!("warning: the {left} that --max-time leaves will probably not be enough; raise it, or widen --sprt"));
        }
        lines
    }

    fn by_test(&self, ledger: &Ledger, rate: f64) -> (f64, String) {
        let (test, spread) = (&self.test, Population::like(ledger.tally.head_to_head().pairs));
        let [at_bound, midway] = [test.elo1(), (test.elo0() + test.elo1()) / 2.0]
            .map(|elo| Forecast::new(test, &spread, elo).expected_games);
        let text = format!(
            "if the true Elo is at a bound ({at_bound:.0} games), {} midway, and less for a clear change",
            roughly(midway / rate)
        );
        (at_bound / rate, text)
    }
}
