//! Whether one worker's scores are unlike the others'.
//!
//! That only prompts a check of the worker, since dropping games for their results would bias the test.

use std::collections::HashMap;

use crate::model::Row;

/// A worker's scores are compared at the end, and whenever its counted pairs have doubled from this many on.
const FIRST_COMPARISON: u64 = 32;
/// In standard errors, between two workers. A sound one passes it in one comparison of 16,000.
const ODD_SCORES: f64 = 4.0;
/// In half points. Where nearly all pairs are level, a single other one is many standard errors.
const LEAST_EXCESS: f64 = 8.0;

/// By pairing: counted pairs, by the first engine's half points.
type Pairs = HashMap<[usize; 2], [u64; 5]>;

#[derive(Default)]
pub(crate) struct Scores(HashMap<u64, Pairs>);

impl Scores {
    /// Takes in a result that counts. Returns whether its worker's scores are due to be compared.
    pub(crate) fn add(&mut self, worker: u64, rows: &[Row]) -> bool {
        let [first @ Row { engines, .. }, second] = rows else { return false };
        let scores = self.0.entry(worker).or_default();
        scores.entry(*engines).or_default()
            [first.half_points(engines[0]) + second.half_points(engines[0])] += 1;
        let pairs: u64 = scores.values().flatten().sum();
        pairs >= FIRST_COMPARISON && pairs.is_power_of_two()
    }

    pub(crate) fn forget(&mut self, worker: u64) {
        self.0.remove(&worker);
    }

    /// One worker's odd scores make those of the rest look odd too, but less so. Of two, both are named.
    pub(crate) fn odd_workers(&self) -> Vec<u64> {
        let mut all = Pairs::new();
        for (pairing, own) in self.0.values().flatten() {
            all.entry(*pairing).or_default().iter_mut().zip(own).for_each(|(sum, pairs)| *sum += pairs);
        }
        let deviations: Vec<_> = self.0.iter().map(|(&worker, own)| (worker, deviation(own, &all))).collect();
        let furthest = deviations.iter().map(|&(_, deviation)| deviation).fold(0.0, f64::max);
        // Among many workers, one is that far out more often.
        let limit = (ODD_SCORES.powi(2) + 2.0 * (self.0.len().max(2) as f64 / 2.0).ln()).sqrt();
        let is_odd = |&(_, deviation): &(u64, f64)| deviation > limit && deviation > furthest - 1e-6;
        deviations.into_iter().filter(is_odd).map(|(worker, _)| worker).collect()
    }
}

/// Of a worker's score from that of all in the same pairings, in standard errors.
fn deviation(own: &Pairs, all: &Pairs) -> f64 {
    let moment = |pairs: &[u64; 5], power| {
        (0..).zip(pairs).map(|(points, n)| u64::pow(points, power) * n).sum::<u64>() as f64
    };
    let (mut excess, mut variance) = (0.0, 0.0);
    for (pairing, own) in own {
        let [pairs, points, squares] = [0, 1, 2].map(|power| moment(&all[pairing], power));
        let (own_pairs, mean) = (moment(own, 0), points / pairs);
        excess += moment(own, 1) - own_pairs * mean;
        variance += own_pairs * (1.0 - own_pairs / pairs) * (squares / pairs - mean * mean);
    }
    if variance > 0.0 && excess.abs() >= LEAST_EXCESS { excess.abs() / variance.sqrt() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_worker_whose_scores_are_furthest_from_the_rest_is_named() {
        let are_odd = |workers: &[[u64; 5]]| {
            let records = (0..).zip(workers.iter().map(|&pairs| [([0, 1], pairs)].into())).collect();
            Scores(records).odd_workers().contains(&0)
        };
        let (level, lucky, weak) = ([5, 25, 42, 25, 5], [4, 22, 42, 28, 6], [50, 40, 12, 0, 0]);
        assert!(are_odd(&[weak, level]) && are_odd(&[weak, level, level]));
        assert!(!are_odd(&[lucky, level]) && !are_odd(&[level, level, weak]) && !are_odd(&[weak]));
        assert!(!are_odd(&[[0, 0, 40, 0, 1], [0, 0, 4000, 0, 0]]));
    }
}
