//! A bounded test's time: the variance that its LLR has gathered from the results so far.

use super::scale::{cell_margin, margin_at, ratio_at};
use super::{Counts, Model, Sprt};

/// One imagined decisive result, so that a streak of even ones is not taken for certainty.
const PRIOR_SQUARES: f64 = 1.0;

/// How the time grows with the observations, which are pairs or single games.
#[derive(Clone, Copy, Debug)]
pub(super) enum Information {
    /// Every observation adds this much.
    Normalized(f64),
    /// Each adds the square of the `gap` between the hypotheses, over the `spread` of the margins.
    Logistic { gap: f64, spread: f64 },
}

impl Information {
    /// For results in these proportions.
    pub(super) fn new(test: &Sprt, counts: &Counts) -> Self {
        let (cells, size) = (counts.cells(), counts.observations().max(1.0));
        // About the hypotheses rather than the mean, so that a sweep has a spread.
        Self::with_spread(test, counts.is_paired(), |middle| {
            let square = |(cell, amount): (usize, f64)| {
                let deviation = cell_margin(cell, cells.len()) - middle;
                amount * deviation * deviation
            };
            counts.amounts().enumerate().map(square).sum::<f64>() / size
        })
    }

    /// For the pairs that tell the least.
    pub(super) fn slowest(test: &Sprt) -> Self {
        Self::with_spread(test, true, |middle| (1.0 + middle.abs()) * (1.0 + middle.abs()))
    }

    fn with_spread(test: &Sprt, is_paired: bool, spread_about: impl Fn(f64) -> f64) -> Self {
        match test.model() {
            Model::Normalized => {
                let gap = ratio_at(test.elo1() - test.elo0(), is_paired);
                Self::Normalized(gap * gap)
            }
            Model::Logistic => {
                let (margin0, margin1) = (margin_at(test.elo0()), margin_at(test.elo1()));
                Self::Logistic { gap: margin1 - margin0, spread: spread_about(margin0.midpoint(margin1)) }
            }
        }
    }

    pub(super) fn time_after(self, observations: f64) -> f64 {
        match self {
            Self::Normalized(step) => observations * step,
            Self::Logistic { gap, spread } => {
                observations * gap * observations * gap / (observations * spread + PRIOR_SQUARES)
            }
        }
    }

    /// The inverse of [`time_after`](Self::time_after).
    pub(super) fn observations_by(self, time: f64) -> f64 {
        match self {
            Self::Normalized(step) => time / step,
            Self::Logistic { gap, spread } => {
                let half = time * spread / (2.0 * gap * gap);
                half + (half * half + time * PRIOR_SQUARES / (gap * gap)).sqrt()
            }
        }
    }
}
