//! Proof by simulation that a bounded test keeps its error rates, its lengths and its interval.

use super::simulation::{BOOKS, draw};
use super::{Counts, Model, Population, Sprt, StopRule, Stopping, Verdict};
use crate::base::Rng;

/// Intervals cost more than the tests, so only the first of a case get one.
const INTERVALS: u32 = 400;

/// A test from 0 to `elo1`, and what it is played on.
#[derive(Clone, Copy)]
struct Case {
    model: Model,
    book: (&'static str, Population),
    elo1: f64,
    rates: (f64, f64),
    is_paired: bool,
}

/// What the tests at one true Elo did. Both rules see the same results.
#[derive(Default)]
struct Measured {
    pass_rate: f64,
    games: f64,
    classic_games: f64,
    most_games: u64,
    coverage: f64,
}

impl Case {
    fn new(model: Model, book: usize, elo1: f64) -> Self {
        Self { model, book: BOOKS[book], elo1, rates: (0.05, 0.05), is_paired: true }
    }

    fn test(&self) -> Sprt {
        let (alpha, beta) = self.rates;
        Sprt::with(self.model, 0.0, self.elo1, alpha, beta).unwrap().with_stopping(Stopping::Bounded)
    }

    fn counts(&self, cells: [u64; 5]) -> Counts {
        if self.is_paired { Counts::pairs(cells) } else { Counts::games([cells[0], cells[2], cells[4]]) }
    }

    /// The chances of the results, and their logistic Elo.
    fn population(&self, elo: f64) -> (Population, f64) {
        // A single game is a pair that cannot score 0.5 or 1.5, and is one game rather than two.
        let scale = if !self.is_paired && self.model == Model::Normalized { 0.5_f64.sqrt() } else { 1.0 };
        let population = self.book.1.at(elo * scale, self.model);
        (population, population.elo(Model::Logistic).unwrap())
    }

    fn measure(&self, elo: f64, runs: u32, rng: &mut Rng) -> Measured {
        let (test, (population, truth)) = (self.test(), self.population(elo));
        let (rule, mut measured, mut covered) = (StopRule::new(test), Measured::default(), Vec::new());
        for run in 0..runs {
            let (mut cells, mut bounded, mut classic) = ([0; 5], None, None);
            let ((counts, verdict), classic_games) = loop {
                cells[draw(&population.0, rng)] += 1;
                let counts = self.counts(cells);
                let decision = rule.decide(&counts);
                bounded = bounded.or(decision.is_final().then_some((counts, decision.verdict)));
                let is_classic_final = decision.llr <= test.lower || decision.llr >= test.upper;
                classic = classic.or(is_classic_final.then(|| counts.game_count()));
                if let Some(ends) = bounded.zip(classic) {
                    break ends;
                }
            };
            measured.pass_rate += f64::from(verdict == Verdict::H1) / f64::from(runs);
            measured.games += counts.game_count() as f64 / f64::from(runs);
            measured.classic_games += classic_games as f64 / f64::from(runs);
            measured.most_games = measured.most_games.max(counts.game_count());
            if let Some(corrected) = (run < INTERVALS).then(|| test.corrected(&counts)).flatten() {
                covered.push(f64::from((corrected.low()..=corrected.high()).contains(&truth)));
            }
        }
        assert!(measured.most_games <= rule.largest_games().unwrap());
        Measured { coverage: covered.iter().sum::<f64>() / covered.len() as f64, ..measured }
    }

    /// Checks every promise, and prints a row of the manual's table.
    fn assert_honest(&self, runs: u32, seed: u64) {
        let (rng, (alpha, beta)) = (&mut Rng::new(seed), self.rates);
        let [at_h0, at_h1] = [0.0, self.elo1].map(|elo| self.measure(elo, runs, rng));
        let midway = self.measure(self.elo1 / 2.0, runs / 8, rng);
        // Ten widths away, with bounds as narrow as those in real use.
        let rout = Self { elo1: self.elo1 / 3.0, ..*self }.measure(-10.0 * self.elo1 / 3.0, runs / 8, rng);
        let errors = [at_h0.pass_rate, 1.0 - at_h1.pass_rate];
        let all = [&at_h0, &at_h1, &midway, &rout];
        let [games0, games1, games_midway, games_rout] = all.map(|tests| tests.games / tests.classic_games);
        let rule = StopRule::new(self.test());
        let largest = rule.largest_games_for(&self.book.1).unwrap();
        let longest =
            all.iter().map(|tests| tests.most_games).fold(largest, u64::max) as f64 / midway.classic_games;
        let coverage = (at_h0.coverage + at_h1.coverage + midway.coverage) / 3.0;
        println!(
            "| {} | {} | `0,{}` | {alpha}, {beta} | {:.2}%, {:.2}% | {games0:.2}, {games1:.2} | {games_midway:.2} \
             | {games_rout:.2} | {longest:.2} | {:.1}%, {:.1}% |",
            self.model,
            self.book.0,
            self.elo1,
            100.0 * errors[0],
            100.0 * errors[1],
            100.0 * coverage,
            100.0 * rout.coverage,
        );
        // 5.7% where 5% is asked for.
        assert!(errors[0] <= 1.14 * alpha && errors[1] <= 1.14 * beta);
        assert!(games0.max(games1) <= 1.1 && games_rout <= 0.5 && longest <= 4.5);
        assert!((0.93..=0.97).contains(&coverage) && (0.92..=0.99).contains(&rout.coverage));
    }
}

#[test]
fn short_bounded_tests_are_honest() {
    let (case, rng) = (Case::new(Model::Normalized, 1, 80.0), &mut Rng::new(1));
    let tests = case.measure(0.0, 3000, rng);
    assert!(tests.pass_rate <= 0.057 && tests.games <= 1.1 * tests.classic_games);
    assert!((0.92..=0.98).contains(&tests.coverage), "{}", tests.coverage);
}

#[test]
#[ignore = "simulates 18,000 tests"]
fn normalized_bounded_tests_are_honest() {
    Case::new(Model::Normalized, 0, 15.0).assert_honest(4000, 1);
    Case::new(Model::Normalized, 1, 30.0).assert_honest(4000, 2);
}

#[test]
#[ignore = "simulates 18,000 tests"]
fn logistic_bounded_tests_are_honest() {
    Case::new(Model::Logistic, 0, 6.0).assert_honest(4000, 3);
    Case::new(Model::Logistic, 1, 24.0).assert_honest(4000, 4);
}

#[test]
#[ignore = "simulates 18,000 tests"]
fn bounded_tests_are_honest_at_other_rates() {
    Case { rates: (0.05, 0.1), ..Case::new(Model::Normalized, 1, 30.0) }.assert_honest(4000, 5);
    Case { rates: (0.1, 0.02), ..Case::new(Model::Logistic, 1, 24.0) }.assert_honest(4000, 6);
}

#[test]
#[ignore = "simulates 9,000 tests"]
fn bounded_tests_of_single_games_are_honest() {
    let book = ("single games", Population([0.25, 0.0, 0.5, 0.0, 0.25]));
    Case { book, is_paired: false, ..Case::new(Model::Normalized, 0, 30.0) }.assert_honest(4000, 7);
}
