//! The Elo estimate that allows for the test's stopping rule.
//!
//! The LLR is modelled as a Brownian motion between two absorbing bounds. Time is counted in units
//! of its variance, so the true strength sets only the drift: -1/2 under H0 and 1/2 under H1.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::counts::Moments;
use super::root::falling_root;
use super::scale::{margin_at, normal_cdf, ratio_at};
use super::{Counts, Model, Sprt};

/// Stands for an end of the interval that the games do not fix.
const ELO_LIMIT: f64 = 1000.0;

/// A median-unbiased logistic Elo difference and its 95% interval; see [`Sprt::corrected`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Corrected {
    elo: f64,
    low: f64,
    high: f64,
}

impl Corrected {
    /// The estimate, as likely to be too high as too low.
    pub const fn elo(&self) -> f64 {
        self.elo
    }

    /// The lower end of the interval; -1000 if the games are too few to fix it.
    pub const fn low(&self) -> f64 {
        self.low
    }

    /// The upper end of the interval; 1000 if the games are too few to fix it.
    pub const fn high(&self) -> f64 {
        self.high
    }

    pub(super) fn estimate(sprt: &Sprt, counts: &Counts) -> Option<Self> {
        if !(0.1..=0.9).contains(&counts.score()?) {
            return None;
        }
        let Moments { size, mean, variance } = Moments::of(counts.weights());
        let [margin0, margin1] = [sprt.elo0(), sprt.elo1()].map(|elo| match sprt.model() {
            Model::Normalized => ratio_at(elo, counts.is_paired()) * variance.sqrt(),
            Model::Logistic => margin_at(elo),
        });
        let gap = margin1 - margin0;
        let drift_at = |margin: f64| (margin - margin0.midpoint(margin1)) / gap;
        let end = PathEnd::new(sprt, size * gap * gap / variance, drift_at(mean));

        let elo_where = |chance: f64| {
            let surplus = |elo| {
                let surplus = end.chance_of_worse(drift_at(margin_at(elo))) - chance;
                if surplus.abs() < 1e-10 { 0.0 } else { surplus }
            };
            if surplus(-ELO_LIMIT) <= 0.0 {
                -ELO_LIMIT
            } else if surplus(ELO_LIMIT) >= 0.0 {
                ELO_LIMIT
            } else {
                falling_root((-ELO_LIMIT, ELO_LIMIT), 0.0, surplus)
            }
        };
        let [low, elo, high] = [0.975, 0.5, 0.025].map(elo_where);
        (elo.abs() < ELO_LIMIT).then_some(Self { elo, low, high })
    }
}

/// Where and when the modelled LLR was last seen.
struct PathEnd {
    lower: f64,
    upper: f64,
    time: f64,
    level: f64,
}

impl PathEnd {
    fn new(sprt: &Sprt, time: f64, drift: f64) -> Self {
        let (lower, upper) = (sprt.lower(), sprt.upper());
        let reached = drift * time;
        let level = reached.clamp(lower, upper);
        // A path that overshot is taken back along its average slope to the bound.
        let time = if level == reached { time } else { level / drift };
        // Fewer than one path in 10^20 lasts longer, and the cap bounds the series below.
        let time = time.min(10.0 * (upper - lower) * (upper - lower));
        Self { lower, upper, time, level }
    }

    /// The chance that a path with this drift has failed by now, or runs on below this level.
    ///
    /// By the method of images: each reflection of the start in the two bounds adds or removes
    /// the mass that a free path from there carries across the level.
    fn chance_of_worse(&self, drift: f64) -> f64 {
        let (deviation, width) = (self.time.sqrt(), self.upper - self.lower);
        let distance = |start: f64| (self.level - start - drift * self.time) / deviation;
        let from_above = |start: f64| scaled_normal_cdf(drift * start, distance(start));
        let from_below = |start: f64| scaled_normal_cdf(drift * start, -distance(start));
        let reflections = 2 + (5.0 * deviation / width) as u32;
        (0..reflections)
            .map(|round| {
                let shift = 2.0 * width * f64::from(round);
                from_above(shift) - from_above(2.0 * self.upper + shift)
                    + from_below(2.0 * self.lower - shift)
                    - from_below(-2.0 * width - shift)
            })
            .sum()
    }
}

/// `exp(exponent) * Phi(z)`, also where the first factor would overflow and the second vanish.
fn scaled_normal_cdf(exponent: f64, z: f64) -> f64 {
    if z > -30.0 {
        return libm::exp(exponent) * normal_cdf(z);
    }
    let inverse_square = 1.0 / (z * z);
    let tail_series = 1.0 - inverse_square * (1.0 - 3.0 * inverse_square);
    // The product is a probability; rounding in two huge terms must not lift it above one.
    libm::exp((exponent - z * z / 2.0).min(0.0)) * tail_series / (-z * TAU.sqrt())
}
