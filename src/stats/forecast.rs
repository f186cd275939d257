//! What a test will cost, from the LLR taken as a Brownian motion between its bounds.

use libm::{exp, expm1};

use super::boundary::Boundary;
use super::information::Information;
use super::paths::Paths;
use super::root::first_point;
use super::stop_rule::GUARDED_OBSERVATIONS;
use super::{Counts, Population, Sprt, StopRule};

/// A random walk overshoots a far bound by this many standard deviations of its step (Siegmund).
const OVERSHOOT: f64 = 0.5826;
/// The pairs added to an imagined sample to see what one pair does to its LLR.
const PROBE: u64 = 10_000;
/// On either scale. The model says little about a greater one.
const LARGEST_LOSS: f64 = 400.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Forecast {
    pub(crate) expected_games: f64,
    pub(crate) pass_probability: f64,
}

impl Forecast {
    /// For a true difference of `elo` on the test's scale, with pairs spread like `spread`.
    pub(crate) fn new(test: &Sprt, spread: &Population, elo: f64) -> Self {
        let population = spread.at(elo, test.model());
        match StopRule::new(*test).boundary() {
            None => Self::classic(test, &population),
            Some(boundary) => Self::bounded(test, boundary, &population),
        }
    }

    fn bounded(test: &Sprt, boundary: &Boundary, population: &Population) -> Self {
        let walk @ Walk { drift, margin, time_a_pair, scale } = Walk::new(test, population);
        let paths = walk.paths(|time| boundary.before_cut(time), boundary.end);
        let ending = paths.ending(scale * drift / time_a_pair, scale * boundary.cut);
        // Among the first pairs, only the widest bounds can end the test.
        let (lower, upper) = boundary.widest();
        let to_widest = (margin + if drift < 0.0 { -lower } else { upper }) / drift.abs();
        let pairs = (ending.time / time_a_pair).max(to_widest.clamp(1.0, GUARDED_OBSERVATIONS));
        Self { expected_games: 2.0 * pairs, pass_probability: ending.upper_chance }
    }

    fn classic(test: &Sprt, population: &Population) -> Self {
        let (drift, variance) = step(test, population);
        let margin = OVERSHOOT * variance.sqrt();
        let (below, above) = (margin - test.lower, margin + test.upper);
        let pull = 2.0 * drift / variance;
        let (pass_probability, pairs) = if (pull * (below + above)).abs() < 1e-4 {
            (below / (below + above), below * above / variance)
        } else {
            // Written so that neither form can overflow.
            let chance = if pull > 0.0 {
                expm1(-pull * below) / expm1(-pull * (below + above))
            } else {
                exp(pull * above) * expm1(pull * below) / expm1(pull * (below + above))
            };
            (chance, (chance * above - (1.0 - chance) * below) / drift)
        };
        Self { expected_games: 2.0 * pairs.max(1.0), pass_probability }
    }
}

/// What a test can do in a limited number of games.
#[derive(Clone, Copy)]
pub(crate) struct Reach<'a> {
    pub(crate) test: &'a Sprt,
    pub(crate) spread: &'a Population,
    pub(crate) games: u64,
}

impl Reach<'_> {
    /// For a true difference of `elo` on the test's scale.
    pub(crate) fn verdict_probability(self, elo: f64) -> f64 {
        let (fail, pass) = self.verdicts(elo);
        (fail + pass).min(1.0)
    }

    /// The smallest loss, on the test's scale, for which 19 tests in 20 have accepted H0 by then.
    pub(crate) fn smallest_loss_caught(self) -> Option<f64> {
        let is_caught = |loss: f64| self.verdicts(-loss).0 >= 0.95;
        is_caught(LARGEST_LOSS).then(|| first_point(LARGEST_LOSS, is_caught))
    }

    /// The chances of H0 and of H1.
    fn verdicts(self, elo: f64) -> (f64, f64) {
        let (test, rule) = (self.test, StopRule::new(*self.test));
        let (walk, pairs) = (Walk::new(test, &self.spread.at(elo, test.model())), (self.games / 2) as f64);
        let time = pairs * walk.time_a_pair;
        let paths = match rule.boundary() {
            _ if pairs == 0.0 => return (0.0, 0.0),
            Some(boundary) if time >= boundary.end => {
                let pass = Forecast::new(test, self.spread, elo).pass_probability;
                return (1.0 - pass, pass);
            }
            Some(boundary) if pairs < GUARDED_OBSERVATIONS => walk.paths(|_| boundary.widest(), time),
            Some(boundary) => walk.paths(|time| boundary.before_cut(time), time),
            None => walk.paths(|_| (test.lower, test.upper), time),
        };
        paths.exits(walk.scale * walk.drift / walk.time_a_pair)
    }
}

/// How the LLR moves with each pair.
#[derive(Clone, Copy)]
struct Walk {
    drift: f64,
    /// By how much it overshoots a bound.
    margin: f64,
    time_a_pair: f64,
    /// Brings its variance into step with the time, which it lags under wide bounds.
    scale: f64,
}

impl Walk {
    fn new(test: &Sprt, population: &Population) -> Self {
        let (drift, variance) = step(test, population);
        let information = Information::new(test, &Counts::pairs(population.counts()));
        let time_a_pair = information.time_after(PROBE as f64) / PROBE as f64;
        // A sweep has no variance, and its paths are timed by their drift alone.
        let scale = (time_a_pair / variance).sqrt().clamp(0.5, 2.0);
        Self { drift, margin: OVERSHOOT * variance.sqrt(), time_a_pair, scale }
    }

    fn paths(self, bounds: impl Fn(f64) -> (f64, f64), until: f64) -> Paths {
        let widened = |time| {
            let (lower, upper) = bounds(time);
            (self.scale * (lower - self.margin), self.scale * (upper + self.margin))
        };
        Paths::new(widened, until)
    }
}

/// The mean and the variance of what one pair adds to the LLR.
fn step(test: &Sprt, population: &Population) -> (f64, f64) {
    let sample = population.counts();
    let llr = test.llr(&Counts::pairs(sample));
    let drift = llr / sample.iter().sum::<u64>() as f64;
    let squared_deviation = |cell: usize| {
        let mut probed = sample;
        probed[cell] += PROBE;
        ((test.llr(&Counts::pairs(probed)) - llr) / PROBE as f64 - drift).powi(2)
    };
    let variance: f64 = (0..5).map(|cell| population.0[cell] * squared_deviation(cell)).sum();
    (drift, variance.max(f64::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;
    use crate::stats::simulation::run_to_verdict;
    use crate::stats::{Model, Stopping, Verdict};

    fn assert_forecasts_match_simulations(tests: &[(Model, f64, f64)], runs: u32) {
        for stopping in [Stopping::Classic, Stopping::Bounded, Stopping::Truncated] {
            assert_forecasts_match_under(stopping, tests, runs);
        }
    }

    fn assert_forecasts_match_under(stopping: Stopping, tests: &[(Model, f64, f64)], runs: u32) {
        let mut rng = Rng::new(1);
        for &(model, elo0, elo1) in tests {
            let test = Sprt::with(model, elo0, elo1, 0.05, 0.05).unwrap().with_stopping(stopping);
            for elo in [elo0, (elo0 + elo1) / 2.0, elo1] {
                let (mut games, mut passes) = (0.0, 0.0);
                let population = Population::TYPICAL.at(elo, model);
                for _ in 0..runs {
                    let (counts, verdict) = run_to_verdict(&test, &population, &mut rng);
                    games += counts.game_count() as f64 / f64::from(runs);
                    passes += f64::from(verdict == Verdict::H1) / f64::from(runs);
                }
                let forecast = Forecast::new(&test, &Population::TYPICAL, elo);
                println!(
                    "{stopping} {model} [{elo0}, {elo1}] at {elo}: {forecast:.3?}, simulated {games:.0} and {passes:.3}"
                );
                assert!((forecast.expected_games / games - 1.0).abs() < 0.1);
                assert!((forecast.pass_probability - passes).abs() < 0.04);
            }
        }
    }

    #[test]
    fn matches_a_simulation_of_short_tests() {
        assert_forecasts_match_simulations(
            &[(Model::Normalized, 0.0, 50.0), (Model::Logistic, -30.0, 0.0)],
            1000,
        );
    }

    #[test]
    #[ignore = "simulates for a minute"]
    fn matches_a_simulation_of_the_usual_tests() {
        assert_forecasts_match_simulations(
            &[(Model::Normalized, -10.0, 0.0), (Model::Logistic, 0.0, 10.0)],
            2000,
        );
    }

    #[test]
    fn the_reach_of_a_short_run_matches_a_simulation() {
        let (rng, spread) = (&mut Rng::new(2), &Population::TYPICAL);
        for stopping in [Stopping::Classic, Stopping::Bounded, Stopping::Truncated] {
            let test = &Sprt::new(-30.0, 0.0).unwrap().with_stopping(stopping);
            let reach = Reach { test, spread, games: 600 };
            let mut share = |elo, is_counted: fn(Verdict) -> bool| {
                let population = spread.at(elo, Model::Normalized);
                let ends = (0..600).map(|_| run_to_verdict(test, &population, rng));
                ends.filter(|&(counts, verdict)| counts.game_count() <= 600 && is_counted(verdict)).count()
                    as f64
                    / 600.0
            };
            let (decided, loss) = (share(0.0, |_| true), reach.smallest_loss_caught().unwrap());
            assert!((reach.verdict_probability(0.0) - decided).abs() < 0.05, "{stopping}: {decided}");
            let caught = share(-loss, |verdict| verdict == Verdict::H0);
            assert!((0.92..0.98).contains(&caught), "{stopping}: {caught} at {loss}");
        }
        let test = &Sprt::new(-10.0, 0.0).unwrap();
        assert_eq!(Reach { test, spread, games: 10 }.smallest_loss_caught(), None);
        assert!(Reach { test, spread, games: u64::MAX }.verdict_probability(-5.0) > 0.999);
    }

    #[test]
    fn the_shortest_fitted_tests_catch_the_loss_that_they_state() {
        for games in [40, 60, 90] {
            let test = &Sprt::widest_fit(0.05, 0.05).unwrap().fitted_to(games as f64 / 2.0).unwrap();
            let loss = Reach { test, spread: &Population::TYPICAL, games }.smallest_loss_caught().unwrap();
            assert!((0.85..1.03).contains(&(loss / -test.elo0())), "{games}: {loss}");
        }
    }

    /// Wald's approximation gives 1,046,535 / (elo1 - elo0)^2 games midway, and 0.61 of that at a bound.
    #[test]
    fn matches_walds_figures_for_a_long_test() {
        let test = Sprt::new(0.0, 2.0).unwrap();
        for (elo, games, chance) in [(0.0, 160_000.0, 0.05), (1.0, 261_634.0, 0.5), (2.0, 160_000.0, 0.95)] {
            let forecast = Forecast::new(&test, &Population::TYPICAL, elo);
            assert!((forecast.expected_games / games - 1.0).abs() < 0.01, "{forecast:?}");
            assert!((forecast.pass_probability - chance).abs() < 0.002, "{forecast:?}");
        }
    }

    #[test]
    fn stays_finite_far_from_the_bounds() {
        let tests = [Model::Normalized, Model::Logistic]
            .map(|model| Sprt::with(model, 0.0, 5.0, 0.05, 0.05).unwrap());
        for test in tests.into_iter().flat_map(|test| [test, test.with_stopping(Stopping::Bounded)]) {
            for elo in [-1e9, -500.0, 500.0, 1e9] {
                let forecast = Forecast::new(&test, &Population::TYPICAL, elo);
                assert!((2.0..2000.0).contains(&forecast.expected_games), "{forecast:?}");
                assert!((forecast.pass_probability - f64::from(elo > 0.0)).abs() < 1e-6, "{forecast:?}");
            }
        }
    }
}
