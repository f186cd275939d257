//! The bounds of a test that has an end, as functions of its *time*: the variance that the LLR has gathered.
//!
//! Each bound is the nearer of a line and a curve. A bounded test's lines meet, as in Anderson's
//! triangular test. A truncated test's are level, and it is cut off soon after a test of fixed length would end.
//! The curve is Robbins's normal mixture boundary against the rejected hypothesis, which may be watched
//! from the start and so ends a rout early.
//!
//! Stored runs resume under these rules, so their numbers never change.

use std::f64::consts::SQRT_2;

use libm::{erfc, exp, log, log1p};

use super::Sprt;
use super::root::first_point;

/// The time at which the curve begins to widen. Without it, noise would cross the curve at once.
const MIXTURE_TIME: f64 = 0.03;
/// Sets how much of an error rate the curve spends: about an eighth.
const CURVE_SHARE: f64 = 0.3;
/// A truncated test's longest length, over that of a test of fixed length with the same error rates.
const STRETCH: f64 = 1.25;
/// The normal tail beyond this many standard deviations is below any error rate that a double can hold.
const MOST_DEVIATIONS: f64 = 40.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Boundary {
    lower: Side,
    upper: Side,
    /// The time at which the test is over.
    pub(super) end: f64,
    /// The LLR that divides the verdicts from then on.
    pub(super) cut: f64,
}

/// One bound, as its distance outwards from zero.
#[derive(Clone, Copy, Debug)]
struct Side {
    height: f64,
    slope: f64,
    /// The square of the standard deviations that the curve asks for at time 0.
    evidence: f64,
}

impl Side {
    /// For the classic bound `wald`, which is wrongly crossed with the chance `error`.
    fn sloping(wald: f64, slope: f64, error: f64, other_error: f64) -> Self {
        // Fitted by numerical integration, for the paths that the curve or the other bound takes first.
        let allowance = (1.0 - error - other_error) * (0.15 - 0.75 * other_error.sqrt());
        // Only rounding, with rates whose sum is all but 1, could bring the height this low.
        let level = (wald + allowance).max(wald / 2.0);
        // A line from this height is crossed as often as a fixed bound at `level`.
        let height = level / (1.0 - 2.0 * slope);
        Self { height, slope, evidence: -2.0 * (log(CURVE_SHARE) + log(error)) }
    }

    /// For a test that ends at `end`, with its cut `deviations` beyond the mean of the hypothesis that this side
    /// rejects. What the cut leaves of `error` is shared out: a third to the curve, and the rest to the line.
    fn level(error: f64, deviations: f64, end: f64) -> Self {
        let spare = (error - normal_tail(deviations)).max(f64::MIN_POSITIVE);
        let cut = deviations * end.sqrt() - end / 2.0;
        // By reflection: the paths that touch the line, and yet would have ended on the right side of the cut.
        let added_error = |height: f64| exp(-height) * normal_tail(2.0 * height / end.sqrt() - deviations);
        let height = first_point(-log(spare / 2.0), |height| {
            height >= cut && added_error(height) <= spare * 2.0 / 3.0
        });
        Self { height, slope: 0.0, evidence: -2.0 * log(spare * 2.0 / 3.0) }
    }

    fn at(&self, time: f64) -> f64 {
        let curve =
            ((time + MIXTURE_TIME) * (self.evidence + log1p(time / MIXTURE_TIME))).sqrt() - time / 2.0;
        curve.min(self.height - self.slope * time)
    }
}

impl Boundary {
    pub(super) fn triangular(test: &Sprt) -> Self {
        let (below, above) = (-test.lower, test.upper);
        // A short test closes faster, to keep its longest length in proportion to its mean.
        let slope = (0.145 * (1.0 / below + 1.0 / above)).clamp(0.1, 0.125);
        let lower = Side::sloping(below, slope, test.beta(), test.alpha());
        let upper = Side::sloping(above, slope, test.alpha(), test.beta());
        let lines_meet = (lower.height + upper.height) / (2.0 * slope);
        let end = first_point(lines_meet, |time| lower.at(time) + upper.at(time) <= 0.0);
        Self { lower, upper, end, cut: (-lower.at(end)).midpoint(upper.at(end)) }
    }

    pub(super) fn truncated(test: &Sprt) -> Self {
        let [above, below] = [test.alpha(), test.beta()].map(|error| {
            let is_rarer = |point: f64| normal_tail(point - MOST_DEVIATIONS) <= error;
            first_point(2.0 * MOST_DEVIATIONS, is_rarer) - MOST_DEVIATIONS
        });
        // The extra length moves both hypotheses further from the cut, which leaves some error for early stops.
        let extra = (STRETCH.sqrt() - 1.0) * (above + below) / 2.0;
        let (above, below) = (above + extra, below + extra);
        let end = (above + below) * (above + below);
        Self {
            lower: Side::level(test.beta(), below, end),
            upper: Side::level(test.alpha(), above, end),
            end,
            cut: end.sqrt() * (above - below) / 2.0,
        }
    }

    /// The lower and the upper bound. From the end onwards they are equal.
    pub(super) fn at(&self, time: f64) -> (f64, f64) {
        if time < self.end { self.before_cut(time) } else { (self.cut, self.cut) }
    }

    /// The boundary up to the end, without the jump to the cut.
    pub(super) fn before_cut(&self, time: f64) -> (f64, f64) {
        (-self.lower.at(time), self.upper.at(time))
    }

    /// Where the lines start, which no bound is ever beyond.
    pub(super) fn widest(&self) -> (f64, f64) {
        (-self.lower.height, self.upper.height)
    }

    /// The time at which an LLR that keeps exactly to this drift meets a bound.
    pub(super) fn meeting_time(&self, drift: f64) -> f64 {
        first_point(self.end, |time| {
            let (lower, upper) = self.at(time);
            drift * time <= lower || drift * time >= upper
        })
    }
}

/// The chance that a standard normal variable exceeds `z`, in the same bits on every platform.
fn normal_tail(z: f64) -> f64 {
    erfc(z / SQRT_2) / 2.0
}
