//! How many more games a running test may take, over all the Elo that is still plausible and the luck to come.

use std::f64::consts::TAU;

use libm::{cos, exp, log};

use super::information::Information;
use super::{Counts, StopRule};
use crate::base::Rng;

const PATHS: usize = 200;
/// The true Elo before any game: normal curves about the middle of the bounds, each with its weight and its
/// standard deviation in widths of the bounds. Most changes are near the bounds, and a lucky start must not hide that.
const PRIOR: [(f64, f64); 4] = [(0.6, 0.7), (0.25, 3.0), (0.1, 12.0), (0.05, 60.0)];

/// The median of a quantity, and the range that holds it 9 times in 10.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) low: f64,
    pub(crate) median: f64,
    pub(crate) high: f64,
}

impl Estimate {
    pub(crate) fn exactly(value: f64) -> Self {
        Self { low: value, median: value, high: value }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self { low: self.low * factor, median: self.median * factor, high: self.high * factor }
    }

    /// Of the lesser of two quantities, at most one of which is uncertain.
    pub(crate) fn min(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            median: self.median.min(other.median),
            high: self.high.min(other.high),
        }
    }
}

impl StopRule {
    /// Follows the LLR onwards as a Brownian motion, many times, each with a drift that the games so far allow.
    /// `None` before the first result.
    pub(crate) fn plausible_games_left(&self, counts: &Counts) -> Option<Estimate> {
        let (decision, observations) = (self.decide(counts), counts.observations());
        let (time, information) = (self.time(counts), Information::new(&decision.test, counts));
        let time_each = (information.time_after(2.0 * observations) - time) / observations;
        if !(time_each > 0.0 && decision.llr.is_finite()) {
            return None;
        }
        let games_each = counts.game_count() as f64 / observations;
        let mut games: Vec<f64> = (0..PATHS)
            .map(|path| {
                // Each path keeps its own luck, so that the range moves smoothly from one pair to the next.
                let rng = &mut Rng::new(path as u64);
                let drift = draw_drift(decision.llr, time, (path as f64 + 0.5) / PATHS as f64, rng);
                let (mut llr, mut steps, mut bounds) = (decision.llr, 0.0, decision.bounds);
                while let room = (bounds.1 - llr).min(llr - bounds.0)
                    && room > 0.0
                {
                    // Long strides, but too short to cross a bound unseen.
                    let to_end =
                        self.boundary().map_or(f64::MAX, |boundary| boundary.end - time - steps * time_each);
                    let span = (room * room / 6.0).min(room / (3.0 * drift.abs())).min(to_end / 2.0);
                    let stride = (span / time_each).ceil().max(1.0);
                    llr += drift * stride * time_each + (stride * time_each).sqrt() * normal(rng);
                    steps += stride;
                    bounds = self.boundary().map_or(bounds, |boundary| boundary.at(time + steps * time_each));
                }
                steps * games_each
            })
            .collect();
        games.sort_by(f64::total_cmp);
        Some(Estimate { low: games[PATHS / 20], median: games[PATHS / 2], high: games[PATHS - PATHS / 20] })
    }
}

/// The LLR's drift is the true Elo's distance from the middle of the bounds, in widths. `place`, from 0 to 1,
/// chooses among the prior's curves.
fn draw_drift(llr: f64, time: f64, place: f64, rng: &mut Rng) -> f64 {
    let curves = PRIOR.map(|(weight, deviation)| {
        let precision = time + 1.0 / (deviation * deviation);
        (log(weight / deviation) + (llr * llr / precision - log(precision)) / 2.0, precision)
    });
    let largest = curves.iter().map(|curve| curve.0).fold(f64::MIN, f64::max);
    let mut left = place * curves.iter().map(|curve| exp(curve.0 - largest)).sum::<f64>();
    let chosen = curves.iter().find(|curve| {
        left -= exp(curve.0 - largest);
        left < 0.0
    });
    let precision = chosen.unwrap_or(&curves[0]).1;
    llr / precision + normal(rng) / precision.sqrt()
}

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * log(1.0 - rng.fraction())).sqrt() * cos(TAU * rng.fraction())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::simulation::draw;
    use crate::stats::{Model, Population, Sprt, Stopping};

    /// The share of tests whose length is in the range given after this many pairs, and the share that outlast it.
    fn coverage(test: Sprt, elo: f64, pairs_seen: u64, runs: u32) -> (f64, f64) {
        let (rule, rng) = (StopRule::new(test), &mut Rng::new(1));
        let population = Population::TYPICAL.at(elo, test.model());
        let (mut asked, mut covered, mut outlasted) = (0.0, 0.0, 0.0);
        for _ in 0..runs {
            let (mut pairs, mut played, mut estimate) = ([0; 5], 0, None);
            while !rule.decide(&Counts::pairs(pairs)).is_final() {
                if played == pairs_seen {
                    estimate = rule.plausible_games_left(&Counts::pairs(pairs));
                }
                pairs[draw(&population.0, rng)] += 1;
                played += 1;
            }
            let Some(Estimate { low, high, .. }) = estimate else { continue };
            let left = 2.0 * (played - pairs_seen) as f64;
            asked += 1.0;
            covered += f64::from((low..=high).contains(&left));
            outlasted += f64::from(left > high);
        }
        (covered / asked, outlasted / asked)
    }

    #[test]
    fn the_range_holds_the_length_of_most_tests_from_the_first_games_on() {
        let normalized = Sprt::new(0.0, 25.0).unwrap();
        let logistic = Sprt::with(Model::Logistic, 0.0, 16.0, 0.05, 0.05).unwrap();
        for test in [normalized, logistic.with_stopping(Stopping::Bounded)] {
            for (widths, pairs_seen) in [(0.5, 10), (0.5, 300), (1.0, 10), (1.0, 300), (-2.0, 10), (-2.0, 50)]
            {
                let (covered, outlasted) = coverage(test, widths * test.elo1(), pairs_seen, 200);
                println!(
                    "{} at {widths} after {pairs_seen}: {covered:.2}, {outlasted:.2} longer",
                    test.model()
                );
                assert!((0.75..=0.98).contains(&covered) && outlasted <= 0.22);
            }
        }
    }

    #[test]
    fn a_lucky_start_does_not_promise_a_short_test() {
        let (rule, counts) = (StopRule::new(Sprt::new(0.0, 5.0).unwrap()), Counts::pairs([1, 9, 21, 15, 4]));
        // Such a test takes 26,000 games if the true Elo is at a bound.
        assert!(rule.games_left(&counts) < 3000.0);
        assert!(rule.plausible_games_left(&counts).unwrap().high > 26_000.0);
    }

    #[test]
    fn a_rout_is_soon_over_and_no_test_outlasts_its_end() {
        let test = Sprt::new(0.0, 5.0).unwrap();
        let left = |test, pairs| StopRule::new(test).plausible_games_left(&Counts::pairs(pairs));
        assert!(left(test, [30, 40, 25, 5, 0]).unwrap().high < 600.0);
        assert_eq!(left(test, [0; 5]), None);
        for test in [Stopping::Bounded, Stopping::Truncated].map(|stopping| test.with_stopping(stopping)) {
            let largest = StopRule::new(test).largest_games().unwrap() as f64;
            assert!(left(test, [5, 24, 42, 24, 5]).unwrap().high < 1.05 * largest);
        }
    }
}
