//! The ratio of two engines' speeds, from games or from timed rounds, and the rates that it is made of.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// One sum over another, such as nodes a second. A zero stands for an unknown term, and leaves both out.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rate {
    pub(crate) amount: f64,
    pub(crate) per: f64,
}

impl Rate {
    pub(crate) fn of(terms: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut rate = Self::default();
        terms.into_iter().for_each(|(amount, per)| rate.add(amount, per));
        rate
    }

    pub(crate) fn add(&mut self, amount: f64, per: f64) {
        if amount > 0.0 && per > 0.0 {
            self.amount += amount;
            self.per += per;
        }
    }

    pub(crate) fn get(self) -> Option<f64> {
        (self.per > 0.0).then(|| self.amount / self.per)
    }
}

/// The first engine's speed over the second's, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Speed {
    pub(crate) ratio: f64,
    pub(crate) interval: (f64, f64),
}

impl Speed {
    /// Two runs of one binary differ by this much.
    const NEGLIGIBLE: f64 = 0.02;

    pub(crate) fn is_known_to(self, percent: f64) -> bool {
        self.interval.1 < (1.0 + percent / 100.0) * self.ratio
    }

    /// The ratio, if it surely is not 1.
    pub(crate) fn difference(self) -> Option<f64> {
        let (low, high) = self.interval;
        (!(low..=high).contains(&1.0) && (self.ratio - 1.0).abs() > Self::NEGLIGIBLE).then_some(self.ratio)
    }

    pub(crate) fn is_surely_slower(self, percent: f64) -> bool {
        self.interval.1 < 1.0 - percent / 100.0
    }

    pub(crate) fn rules_out_slowdown(self, percent: f64) -> bool {
        self.interval.0 > 1.0 - percent / 100.0
    }
}

/// The ratio of two engines' speeds in each of several rounds. A round has processes of its own, since where
/// one lies in memory alters its speed.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpeedRounds {
    /// The logarithms, sorted.
    ratios: Vec<f64>,
}

impl SpeedRounds {
    /// Copies of one binary differ by about this much in every round, which no number of rounds averages out.
    const SYSTEMATIC: f64 = 0.005;

    pub(crate) fn add(&mut self, [first, second]: [Rate; 2]) {
        self.ratios.extend(first.get().zip(second.get()).map(|(first, second)| (first / second).ln()));
        self.ratios.sort_by(f64::total_cmp);
    }

    pub(crate) fn len(&self) -> usize {
        self.ratios.len()
    }

    /// The mean without the highest and the lowest fifth, which a busy machine disturbed, with Tukey and
    /// McLaughlin's interval.
    pub(crate) fn speed(&self) -> Option<Speed> {
        let (all, cut) = (&self.ratios, self.ratios.len() / 5);
        let kept = &all[cut..all.len() - cut];
        let count = kept.len() as f64;
        let quantile = StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(0.975);
        let winsorized = all.iter().map(|ratio| ratio.clamp(kept[0], kept[kept.len() - 1]));
        let squares = winsorized.variance() * (all.len() - 1) as f64;
        let error = quantile * (squares / (count * (count - 1.0))).sqrt();
        let (ratio, factor) = (kept.mean().exp(), error.hypot(Self::SYSTEMATIC).exp());
        Some(Speed { ratio, interval: (ratio / factor, ratio * factor) })
    }
}

/// Sums over pairs of the first engine's work and seconds, then the second's.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpeedSample {
    pairs: u64,
    sums: [f64; 4],
    products: [[f64; 4]; 4],
}

/// How each sum enters the logarithm of the ratio.
const SIGNS: [f64; 4] = [1.0, -1.0, -1.0, 1.0];

impl SpeedSample {
    /// One pair's nodes a second for each engine, or its moves a second where both do the same work for a move.
    pub(crate) fn add(&mut self, [first, second]: [Rate; 2]) {
        let values = [first.amount, first.per, second.amount, second.per];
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

    /// The ratio with its interval, by the delta method, with the pair as the unit: a busy moment on the
    /// machine slows both engines of a pair, and so cancels.
    pub(crate) fn speed(&self) -> Option<Speed> {
        let (ratio, pairs) = (self.ratio()?, self.pairs as f64);
        let quantile = StudentsT::new(0.0, 1.0, (pairs - 1.0).min(1000.0)).ok()?.inverse_cdf(0.975);
        let weight = |place: usize| SIGNS[place] / self.sums[place];
        let terms =
            (0..16).map(|cell| weight(cell / 4) * weight(cell % 4) * self.products[cell / 4][cell % 4]);
        let factor = (quantile * (terms.sum::<f64>().max(0.0) * pairs / (pairs - 1.0)).sqrt()).exp();
        Some(Speed { ratio, interval: (ratio / factor, ratio * factor) })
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
                sample
                    .add([0.8e6, 1e6].map(|speed| Rate::of([(nodes, load * around_one() * nodes / speed)])));
            }
            sample.speed().is_some_and(|Speed { interval: (low, high), .. }| (low..high).contains(&0.8))
        });
        assert!((1860..=1940).contains(&covered.count()));
    }

    #[test]
    fn rounds_cover_the_true_ratio_though_some_are_disturbed_and_they_stop_once_it_is_known() {
        let mut rng = Rng::new(5);
        let mut noisy = |speed: f64| {
            let disturbance = if rng.below(10) == 0 { 1.5 } else { 1.0 };
            Rate::of([(speed, disturbance * (0.96 + rng.below(81) as f64 / 1000.0))])
        };
        let covered = (0..1000).filter(|_| {
            let mut rounds = SpeedRounds::default();
            while rounds.len() < 10 || !rounds.speed().unwrap().is_known_to(1.0) {
                rounds.add([0.97, 1.0].map(&mut noisy));
            }
            rounds.speed().is_some_and(|Speed { interval: (low, high), .. }| (low..high).contains(&0.97))
        });
        let covered = covered.count();
        assert!((940..=995).contains(&covered), "{covered}");
    }

    #[test]
    fn too_little_gives_no_figure() {
        let mut rounds = SpeedRounds::default();
        for _ in 0..2 {
            assert_eq!(rounds.speed(), None);
            rounds.add([Rate::of([(1.0, 1.0)]); 2]);
        }
        assert_eq!(rounds.speed().map(|speed| speed.ratio), Some(1.0));
        let mut sample = SpeedSample::default();
        sample.add([(10.0, 1.0), (0.0, 1.0)].map(|terms| Rate::of([terms])));
        assert_eq!(sample.ratio(), None);
        let mut sample = SpeedSample::default();
        sample.add([(10.0, 1.0), (10.0, 0.5)].map(|terms| Rate::of([terms])));
        assert_eq!((sample.ratio(), sample.speed()), (Some(0.5), None));
    }
}
