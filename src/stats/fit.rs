//! `--sprt fit`: the narrowest test for a loss that is sure to end within a number of games.

use super::scale::ratio_at;
use super::{Counts, Model, Sprt, SprtError, StopRule, Stopping};

/// With fewer, the LLR is too far from normal for the error rates to hold.
const LEAST_PAIRS: f64 = 20.0;

impl Sprt {
    /// The fitted test that needs the fewest games.
    pub(crate) fn widest_fit(alpha: f64, beta: f64) -> Result<Self, SprtError> {
        let widest = Self::with(Model::Normalized, -Model::Normalized.largest_bound(), 0.0, alpha, beta)?;
        let widest = widest.with_stopping(Stopping::Truncated);
        Ok(widest.fitted_to(LEAST_PAIRS).unwrap_or(widest))
    }

    pub(crate) fn is_fit(&self) -> bool {
        (self.stopping(), self.model(), self.elo1()) == (Stopping::Truncated, Model::Normalized, 0.0)
    }

    /// This fitted test, made to end within so many pairs. `None` if even the widest would not.
    pub(crate) fn fitted_to(&self, pairs: f64) -> Option<Self> {
        let end = StopRule::new(*self).boundary().filter(|_| self.is_fit())?.end;
        // Rounded up to a tenth, so that the bound can be typed.
        let loss = ((end / pairs).sqrt() / ratio_at(0.1, true)).ceil() / 10.0;
        let test = Self::with(Model::Normalized, -loss, 0.0, self.alpha(), self.beta()).ok()?;
        Some(test.with_stopping(Stopping::Truncated)).filter(|_| pairs >= LEAST_PAIRS)
    }

    /// The wider test that decides these counts, if this is a fitted one that they leave open and no more are to come.
    ///
    /// Its cut is as many standard deviations from each hypothesis, and earlier stops have spent less error
    /// than they might have, so both error rates hold.
    pub(crate) fn widened_for(&self, counts: &Counts) -> Option<Self> {
        let is_open = self.is_fit() && counts.is_paired() && !StopRule::new(*self).decide(counts).is_final();
        is_open.then(|| self.fitted_to(counts.observations()))?
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;
    use crate::base::Rng;
    use crate::stats::paths::Paths;
    use crate::stats::simulation::{BOOKS, draw};
    use crate::stats::{Population, Verdict};

    const RATES: [f64; 7] = [1e-6, 0.001, 0.01, 0.05, 0.1, 0.3, 0.6];

    fn all_rates() -> impl Iterator<Item = (f64, f64)> {
        RATES
            .into_iter()
            .flat_map(|alpha| RATES.map(|beta| (alpha, beta)))
            .filter(|(alpha, beta)| alpha + beta < 1.0)
    }

    #[test]
    fn it_is_the_narrowest_that_ends_in_time_and_little_longer_than_a_test_of_fixed_length() {
        for (alpha, beta) in all_rates() {
            for pairs in [200, 501, 4000, 100_000] {
                let test = Sprt::widest_fit(alpha, beta).unwrap().fitted_to(pairs as f64).unwrap();
                let longest = |test| StopRule::new(test).largest_games().unwrap();
                assert!(longest(test) <= 2 * pairs);
                assert_eq!(test.fitted_to(longest(test) as f64 / 2.0), Some(test));
                if let Ok(narrower) = Sprt::with(Model::Normalized, test.elo0() + 0.1, 0.0, alpha, beta) {
                    assert!(longest(narrower.with_stopping(Stopping::Truncated)) > 2 * pairs);
                }
                let deviations =
                    -Normal::standard().inverse_cdf(alpha) - Normal::standard().inverse_cdf(beta);
                let fixed_pairs = (deviations / ratio_at(test.elo0(), true)).powi(2);
                assert!(longest(test) as f64 <= 1.3 * 2.0 * fixed_pairs);
            }
        }
        assert_eq!(Sprt::widest_fit(0.05, 0.05).unwrap().fitted_to(19.0), None);
    }

    #[test]
    fn in_the_limit_it_uses_most_of_each_error_rate_and_never_more() {
        for (alpha, beta) in all_rates() {
            let rule = StopRule::new(Sprt::widest_fit(alpha, beta).unwrap());
            let boundary = rule.boundary().unwrap();
            let paths = Paths::new(|time| boundary.before_cut(time), boundary.end);
            let [at_h0, at_h1] = [-0.5, 0.5].map(|drift| paths.ending(drift, boundary.cut).upper_chance);
            for share in [at_h0 / alpha, (1.0 - at_h1) / beta] {
                assert!((0.7..1.02).contains(&share), "{alpha}, {beta}: {share}");
            }
        }
    }

    /// The share of tests that give the wrong verdict when the truth is at each bound, and their mean length as
    /// a share of `played`. The test is fitted to `planned` pairs, and the time runs out after `played`.
    fn errors(book: &Population, planned: u32, played: u32, runs: u32, rng: &mut Rng) -> ([f64; 2], f64) {
        let test = Sprt::widest_fit(0.05, 0.05).unwrap().fitted_to(f64::from(planned)).unwrap();
        let (rule, stated) = (StopRule::new(test), test.fitted_to(f64::from(played)).unwrap());
        let mut pairs = 0;
        let errors = [(stated.elo0(), Verdict::H0), (0.0, Verdict::H1)].map(|(elo, right)| {
            let population = book.at(elo, Model::Normalized);
            let mut verdict = || {
                let mut cells = [0; 5];
                let early = (0..played).find_map(|_| {
                    cells[draw(&population.0, rng)] += 1;
                    pairs += 1;
                    Some(rule.decide(&Counts::pairs(cells))).filter(|decision| decision.is_final())
                });
                let counts = Counts::pairs(cells);
                early
                    .map_or_else(|| test.widened_for(&counts).unwrap().decide(&counts), |early| early.verdict)
            };
            let verdicts: Vec<_> = (0..runs).map(|_| verdict()).collect();
            assert!(!verdicts.contains(&Verdict::Inconclusive));
            verdicts.iter().filter(|&&verdict| verdict != right).count() as f64 / f64::from(runs)
        });
        (errors, f64::from(pairs) / f64::from(2 * runs * played))
    }

    fn assert_honest(lengths: &[(u32, u32)], runs: u32) {
        let (rng, mut worst) = (&mut Rng::new(1), 0.0_f64);
        for (name, book) in &BOOKS {
            for &(planned, played) in lengths {
                let (errors, length) = errors(book, planned, played, runs, rng);
                let [passed, failed] = errors.map(|share| 100.0 * share);
                println!(
                    "| {name} | {} | {} | {passed:.1}%, {failed:.1}% | {length:.2} |",
                    2 * planned,
                    2 * played
                );
                worst = worst.max(passed).max(failed);
            }
        }
        assert!(worst <= 5.7, "{worst}");
    }

    #[test]
    fn short_tests_keep_their_error_rates_even_if_the_time_runs_out() {
        assert_honest(&[(40, 40), (80, 30)], 3000);
    }

    #[test]
    #[ignore = "simulates 80,000 tests"]
    fn fitted_tests_keep_their_error_rates() {
        assert_honest(&[(20, 20), (50, 50), (500, 500), (500, 200), (500, 20)], 4000);
    }
}
