//! The Elo estimate that allows for the test's stopping rule.
//!
//! The LLR is modelled as a Brownian motion between two absorbing bounds. Time is counted in units
//! of its variance, so the true strength sets only the drift: -1/2 under H0 and 1/2 under H1.

use serde::{Deserialize, Serialize};

use super::boundary::Boundary;
use super::counts::Moments;
use super::paths::Paths;
use super::root::falling_root;
use super::scale::{ELO_PER_UNIT, margin_at, ratio_at, scaled_normal_cdf};
use super::{Counts, Model, Sprt, StopRule};

/// Stands for an end of the interval that the games do not fix.
pub(crate) const ELO_LIMIT: f64 = 1000.0;
/// The share of tests that would have gone worse at the low end, the estimate and the high end.
const CHANCES_OF_WORSE: [f64; 3] = [0.975, 0.5, 0.025];
/// Further than any correction reaches, in standard errors.
const MOST_DEVIATIONS: f64 = 100.0;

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
        counts.varied()?;
        if !(0.1..=0.9).contains(&counts.score()?) {
            return None;
        }
        let rule = StopRule::new(*sprt);
        let [low, elo, high] = match rule.boundary() {
            None => classic_elos(sprt, counts),
            Some(boundary) => bounded_elos(boundary, rule.time(counts), sprt.llr(counts), counts),
        };
        (elo.abs() < ELO_LIMIT).then_some(Self { elo, low, high })
    }
}

fn classic_elos(sprt: &Sprt, counts: &Counts) -> [f64; 3] {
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
    CHANCES_OF_WORSE.map(elo_where)
}

/// The model says how many standard errors each Elo lies from the observed one. Applying those to
/// the score keeps them right in a rout, where the LLR no longer grows in step with the score.
fn bounded_elos(boundary: &Boundary, time: f64, llr: f64, counts: &Counts) -> [f64; 3] {
    let Moments { size, mean, variance } = Moments::of(counts.weights());
    // Results that are nearly all alike do not rule out one that differs widely.
    let standard_error = (variance.max(1.0 / size) / size).sqrt();
    let drift = llr / time;
    // A path that overshot is taken back along its average slope to the bound.
    let seen = time.min(boundary.meeting_time(drift));
    let paths = Paths::new(|time| boundary.before_cut(time), seen);
    CHANCES_OF_WORSE.map(|chance| {
        let deviations = falling_root((-MOST_DEVIATIONS, MOST_DEVIATIONS), 0.0, |deviations| {
            let worse = paths.chance_of_worse(drift + deviations / seen.sqrt(), drift * seen);
            // Log odds are nearly straight in the deviations, so the root takes few steps.
            let log_odds = |chance: f64| libm::log(chance / (1.0 - chance));
            let surplus = (log_odds(worse.clamp(1e-12, 1.0 - 1e-12)) - log_odds(chance)) / 2.0;
            if surplus.abs() < 1e-5 { 0.0 } else { surplus }
        });
        let margin = mean + deviations * (time / seen).sqrt() * standard_error;
        (ELO_PER_UNIT * libm::atanh(margin.clamp(-1.0, 1.0))).clamp(-ELO_LIMIT, ELO_LIMIT)
    })
}

/// Where and when the modelled LLR of a classic test was last seen.
struct PathEnd {
    lower: f64,
    upper: f64,
    time: f64,
    level: f64,
}

impl PathEnd {
    fn new(sprt: &Sprt, time: f64, drift: f64) -> Self {
        let (lower, upper) = (sprt.lower, sprt.upper);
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
