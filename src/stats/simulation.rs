//! The real stopping rule, run on pairs drawn from a known population.

use super::{Counts, Population, Sprt, StopRule, Verdict};
use crate::base::Rng;

pub(super) fn run_to_verdict(test: &Sprt, population: &Population, rng: &mut Rng) -> (Counts, Verdict) {
    let (rule, mut pairs) = (StopRule::new(*test), [0; 5]);
    loop {
        let mut left = rng.next_u64() as f64 / u64::MAX as f64;
        let cell = population.0.iter().position(|chance| {
            left -= chance;
            left < 0.0
        });
        pairs[cell.unwrap_or(4)] += 1;
        let counts = Counts::pairs(pairs);
        let decision = rule.decide(&counts);
        if decision.is_final() {
            return (counts, decision.verdict);
        }
    }
}
