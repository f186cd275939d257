//! Telling a gate's user what it will cost, and whether it is likely to finish.

use std::time::{Duration, Instant};

use crate::base::roughly;
use crate::model::Snapshot;
use crate::run::Plan;
use crate::stats::{Forecast, Population, Reach, Sprt, StopRule};

const LEAST_GAMES: u64 = 20;

pub(super) struct TimeEstimate {
    began: Instant,
    time_left: Option<Duration>,
    games_before: u64,
    games_needed: u64,
    /// Whether play was identical when it last spoke.
    told: Option<bool>,
    has_warned: bool,
}

impl TimeEstimate {
    pub(super) fn new(plan: &Plan<'_>, games_before: u64) -> Self {
        Self {
            began: Instant::now(),
            time_left: plan.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            games_before,
            games_needed: LEAST_GAMES.max(4 * plan.concurrency as u64),
            told: None,
            has_warned: false,
        }
    }

    /// A warning, if the number of games or the clock already shows that the test is unlikely to end.
    pub(super) fn before_play(&mut self, &Plan { settings, concurrency, .. }: &Plan<'_>) -> Option<String> {
        let needs_test = settings.gate.as_ref()?.expects_test();
        let test = settings.sprt.filter(|_| needs_test && self.games_before == 0)?;
        let by_games = settings.games.and_then(|games| {
            shortage(&test, &Population::TYPICAL, games, &format!("--games {games}"), "raise --games")
        });
        by_games
            .inspect(|_| self.has_warned = true)
            .or_else(|| self.time_shortage(&test, &Population::TYPICAL, settings.rate_by_clock(concurrency)?))
    }

    fn time_shortage(&mut self, test: &Sprt, spread: &Population, rate: f64) -> Option<String> {
        let seconds = self.time_left.filter(|_| !self.has_warned)?.as_secs_f64();
        let games = self.games_before + (rate * seconds) as u64;
        let limit = format!("the {} that --max-time leaves, or about {games} games,", roughly(seconds));
        let needed = roughly(Forecast::new(test, spread, test.elo1()).expected_games / rate);
        let cure = format!("raise --max-time to well over {needed}, or use more cores or a cluster");
        shortage(test, spread, games, &limit, &cure).inspect(|_| self.has_warned = true)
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
        let (rate, spread) = (games as f64 / elapsed.as_secs_f64(), Population::like(pairing.pairs));
        let (expected, text) = match identical {
            Some(games) => (games as f64 / rate, format!("if play stays identical ({games} games)")),
            None => by_test(&decision.test, &spread, rate),
        };
        let mut lines =
            vec![format!("At {rate:.1} games a second, the expected time is {} {text}", roughly(expected))];
        if identical.is_none() {
            lines.extend(self.time_shortage(&decision.test, &spread, rate));
        } else if let Some(left) = self.time_left.filter(|left| left.as_secs_f64() < expected) {
            let left = roughly(left.as_secs_f64());
            lines.push(format!(
                "warning: the {left} that --max-time leaves will probably not be enough to show that the play is \
                 identical; raise it, or lower --identical-pairs"
            ));
        }
        lines
    }
}

/// A warning if a candidate at the upper bound, which deserves to pass, would more often than not get no verdict.
fn shortage(test: &Sprt, spread: &Population, games: u64, limit: &str, cure: &str) -> Option<String> {
    let chance = Reach { test, spread, games }.verdict_probability(test.elo1());
    let needed = Forecast::new(test, spread, test.elo1()).expected_games;
    (chance < 0.5 && !test.is_fit()).then(|| {
        format!(
            "warning: {limit} will probably not be enough: a change of {} Elo needs about {needed:.0} games, and has \
             a {:.0}% chance of a verdict. Give --sprt fit for the narrowest test that fits, or {cure}",
            test.elo1(),
            100.0 * chance
        )
    })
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
