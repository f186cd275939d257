//! One engine's speed over another's, from the nodes and times of their games.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Sums over pairs of the first engine's nodes and seconds, then the second's.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpeedSample {
    pairs: u64,
    sums: [f64; 4],
    products: [[f64; 4]; 4],
}

/// How each sum enters the logarithm of the ratio.
const SIGNS: [f64; 4] = [1.0, -1.0, -1.0, 1.0];

impl SpeedSample {
    /// One pair's `(nodes, seconds)` for each engine.
    pub(crate) fn add(&mut self, [first, second]: [(f64, f64); 2]) {
        let values = [first.0, first.1, second.0, second.1];
        self.pairs += 1;
        for ((sum, products), value) in self.sums.iter_mut().zip(&mut self.products).zip(values) {
            *sum += value;
            for (product, other) in products.iter_mut().zip(values) {
                *product += value * other;
            }
        }
    }

    /// The first engine's nodes a second over the second's.
    pub(crate) fn ratio(&self) -> Option<f64> {
        let [nodes, seconds, other_nodes, other_seconds] = self.sums;
        self.sums.iter().all(|&sum| sum > 0.0).then(|| (nodes / seconds) / (other_nodes / other_seconds))
    }

    pub(crate) fn only_second_is_known(&self) -> bool {
        self.sums[0] == 0.0 && self.sums[2] > 0.0
    }

    /// Its 95% interval by the delta method, with the pair as the unit: a busy moment on the
    /// machine slows both engines of a pair, and so cancels.
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        let (ratio, pairs) = (self.ratio()?, self.pairs as f64);
        let quantile = StudentsT::new(0.0, 1.0, (pairs - 1.0).min(1000.0)).ok()?.inverse_cdf(0.975);
        let weight = |place: usize| SIGNS[place] / self.sums[place];
        let terms =
            (0..16).map(|cell| weight(cell / 4) * weight(cell % 4) * self.products[cell / 4][cell % 4]);
        let factor = (quantile * (terms.sum::<f64>().max(0.0) * pairs / (pairs - 1.0)).sqrt()).exp();
        Some((ratio / factor, ratio * factor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    #[test]
    fn the_interval_covers_the_true_ratio_19_times_in_20() {
        let mut rng = Rng::new(3);
        let mut around_one = || 0.5 + rng.below(1001) as f64 / 1000.0;
        let covered = (0..2000).filter(|_| {
            let mut sample = SpeedSample::default();
            for _ in 0..50 {
                let (nodes, load) = (1e5 * around_one(), around_one());
                sample.add([0.8e6, 1e6].map(|speed| (nodes, load * around_one() * nodes / speed)));
            }
            sample.interval().is_some_and(|(low, high)| (low..high).contains(&0.8))
        });
        assert!((1860..=1940).contains(&covered.count()));
    }

    #[test]
    fn too_little_gives_no_figure() {
        let mut sample = SpeedSample::default();
        sample.add([(10.0, 1.0), (0.0, 1.0)]);
        assert_eq!(sample.ratio(), None);
        let mut sample = SpeedSample::default();
        sample.add([(10.0, 1.0), (10.0, 0.5)]);
        assert_eq!((sample.ratio(), sample.interval()), (Some(0.5), None));
    }
}
