//! The real stopping rule, run on pairs drawn from a known population.

use super::{Counts, Population, Sprt, StopRule, Verdict};
use crate::base::Rng;

pub(super) const BOOKS: [(&str, Population); 2] = [
    ("drawish", Population([0.005, 0.145, 0.7, 0.145, 0.005])),
    ("sharp", Population([0.1, 0.24, 0.32, 0.24, 0.1])),
];

/// The index of one result, drawn with these chances.
pub(crate) fn draw(chances: &[f64], rng: &mut Rng) -> usize {
    let mut left = rng.next_u64() as f64 / u64::MAX as f64;
    let cell = chances.iter().position(|chance| {
        left -= chance;
        left < 0.0
    });
    cell.unwrap_or(chances.len() - 1)
}

pub(super) fn run_to_verdict(test: &Sprt, population: &Population, rng: &mut Rng) -> (Counts, Verdict) {
    let (rule, mut pairs) = (StopRule::new(*test), [0; 5]);
    loop {
        pairs[draw(&population.0, rng)] += 1;
        let counts = Counts::pairs(pairs);
        let decision = rule.decide(&counts);
        if decision.is_final() {
            return (counts, decision.verdict);
        }
    }
}
