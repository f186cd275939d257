//! The bounds of a bounded test, as functions of its *time*: the variance that the LLR has gathered.
//!
//! Each bound is the nearer of a line and a curve. The two lines meet, as in Anderson's triangular
//! test, which gives the test an end. The curve is Robbins's normal mixture boundary against the
//! rejected hypothesis, which may be watched from the start and so ends a rout early.
//!
//! Stored runs resume under this rule, so its numbers never change.

use libm::{log, log1p};

use super::Sprt;

/// The time at which the curve begins to widen. Without it, noise would cross the curve at once.
const MIXTURE_TIME: f64 = 0.03;
/// Sets how much of an error rate the curve spends: about an eighth.
const CURVE_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Boundary {
    lower: Side,
    upper: Side,
    /// The time at which the bounds meet.
    pub(super) end: f64,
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
    fn new(wald: f64, slope: f64, error: f64, other_error: f64) -> Self {
        // Fitted by numerical integration, for the paths that the curve or the other bound takes first.
        let allowance = (1.0 - error - other_error) * (0.15 - 0.75 * other_error.sqrt());
        // Only rounding, with rates whose sum is all but 1, could bring the height this low.
        let level = (wald + allowance).max(wald / 2.0);
        // A line from this height is crossed as often as a fixed bound at `level`.
        let height = level / (1.0 - 2.0 * slope);
        Self { height, slope, evidence: -2.0 * (log(CURVE_SHARE) + log(error)) }
    }

    fn at(&self, time: f64) -> f64 {
        let curve =
            ((time + MIXTURE_TIME) * (self.evidence + log1p(time / MIXTURE_TIME))).sqrt() - time / 2.0;
        curve.min(self.height - self.slope * time)
    }
}

impl Boundary {
    pub(super) fn new(test: &Sprt) -> Self {
        let (below, above) = (-test.lower, test.upper);
        // A short test closes faster, to keep its longest length in proportion to its mean.
        let slope = (0.145 * (1.0 / below + 1.0 / above)).clamp(0.1, 0.125);
        let lower = Side::new(below, slope, test.beta(), test.alpha());
        let upper = Side::new(above, slope, test.alpha(), test.beta());
        let lines_meet = (lower.height + upper.height) / (2.0 * slope);
        Self { lower, upper, end: first_time(lines_meet, |time| lower.at(time) + upper.at(time) <= 0.0) }
    }

    /// The lower and the upper bound. From the end onwards they are equal.
    pub(super) fn at(&self, time: f64) -> (f64, f64) {
        let until = time.min(self.end);
        let (lower, upper) = (-self.lower.at(until), self.upper.at(until));
        let middle = lower.midpoint(upper);
        if time < self.end { (lower, upper) } else { (middle, middle) }
    }

    /// Where the lines start, which no bound is ever beyond.
    pub(super) fn widest(&self) -> (f64, f64) {
        (-self.lower.height, self.upper.height)
    }

    /// The time at which an LLR that keeps exactly to this drift meets a bound.
    pub(super) fn meeting_time(&self, drift: f64) -> f64 {
        first_time(self.end, |time| {
            let (lower, upper) = self.at(time);
            drift * time <= lower || drift * time >= upper
        })
    }
}

/// Bisects for the time, at most `latest`, from which `has_happened` holds.
fn first_time(latest: f64, has_happened: impl Fn(f64) -> bool) -> f64 {
    let (mut early, mut late) = (0.0, latest);
    for _ in 0..64 {
        let middle = f64::midpoint(early, late);
        if has_happened(middle) { late = middle } else { early = middle }
    }
    late
}
