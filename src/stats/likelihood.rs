//! The generalized log-likelihood ratio.
//!
//! A hypothesis has a *cost*: the log-likelihood lost by replacing the observed distribution with
//! the likeliest one that obeys the hypothesis. The LLR is the cost of H0 less the cost of H1.
//!
//! Only IEEE arithmetic and the `libm` crate are used, so every platform gets the same bits.
//!
//! The optimum is the one reached from the uniform distribution, which is not always the higher peak: the counts 2,
//! 0, 11, 1, 0 with the bounds 50 and 100 give an LLR of -1.69, and the higher peak -1.67.

use std::array::from_fn;

use super::root::falling_root;
use super::scale::{cell_margin, margin_at, ratio_at};
use super::{Counts, Model};

/// Relative precision of the solvers. The cost is stationary there, so its error is the square.
const TOLERANCE: f64 = 1e-8;

/// The slowest case halves its way down to the smallest possible share, about 2^-76.
const MAX_NEWTON_STEPS: usize = 200;

/// A climb is slow only where an optimum is about to vanish.
const MAX_CLIMB_STEPS: usize = 10_000;

/// A hypothesis about the margin, in the form that the solver takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hypothesis {
    /// The margin's mean.
    Mean(f64),
    /// The margin's mean over its root mean square, in games and in pairs.
    Lead { games: f64, pairs: f64 },
}

impl Hypothesis {
    pub fn new(model: Model, elo: f64) -> Self {
        let lead = |paired| {
            let ratio = ratio_at(elo, paired);
            ratio / (1.0 + ratio * ratio).sqrt()
        };
        match model {
            // The scales meet at zero, and no count can tell anything this small from zero.
            _ if elo.abs() < 1e-30 => Self::Mean(0.0),
            Model::Logistic => Self::Mean(margin_at(elo)),
            Model::Normalized => Self::Lead { games: lead(false), pairs: lead(true) },
        }
    }
}

pub(super) fn llr(counts: &Counts, [h0, h1]: [Hypothesis; 2]) -> f64 {
    if counts.is_paired() {
        let sample = Sample::<5>::new(counts);
        sample.cost(h0) - sample.cost(h1)
    } else {
        let sample = Sample::<3>::new(counts);
        sample.cost(h0) - sample.cost(h1)
    }
}

/// The cost of a hypothesis, made negative if the results are better than it says.
pub(super) fn shortfall(counts: &Counts, hypothesis: Hypothesis) -> f64 {
    if counts.is_paired() {
        Sample::<5>::new(counts).shortfall(hypothesis)
    } else {
        Sample::<3>::new(counts).shortfall(hypothesis)
    }
}

/// The observed distribution on `N` margins.
#[derive(Clone, Copy)]
struct Sample<const N: usize> {
    shares: [f64; N],
    size: f64,
}

/// A distribution, as what each observed share is divided by.
#[derive(Clone, Copy)]
struct Fit<const N: usize> {
    divisors: [f64; N],
    /// The smallest divisor, from which the others follow.
    least: f64,
}

impl<const N: usize> Fit<N> {
    const OBSERVED: Self = Self { divisors: [1.0; N], least: 1.0 };
}

impl<const N: usize> Sample<N> {
    const PAIRED: bool = N == 5;

    fn new(counts: &Counts) -> Self {
        let size: f64 = counts.weights().sum();
        let mut shares = [0.0; N];
        for (share, weight) in shares.iter_mut().zip(counts.weights()) {
            *share = weight / size;
        }
        Self { shares, size }
    }

    fn margin(cell: usize) -> f64 {
        cell_margin(cell, N)
    }

    fn average(&self, value: impl Fn(usize) -> f64) -> f64 {
        (0..N).map(|cell| self.shares[cell] * value(cell)).sum()
    }

    fn root_mean_square(&self, fit: &Fit<N>) -> f64 {
        let square = |cell| Self::margin(cell) * Self::margin(cell);
        self.average(|cell| square(cell) / fit.divisors[cell]).sqrt()
    }

    fn cost_of(&self, fit: &Fit<N>) -> f64 {
        self.size * self.average(|cell| libm::log(fit.divisors[cell]))
    }

    fn shortfall(self, hypothesis: Hypothesis) -> f64 {
        let expected = match hypothesis {
            Hypothesis::Mean(mean) => mean,
            Hypothesis::Lead { games, pairs } => {
                self.root_mean_square(&Fit::OBSERVED) * if Self::PAIRED { pairs } else { games }
            }
        };
        self.cost(hypothesis).copysign(expected - self.average(Self::margin))
    }

    fn cost(mut self, hypothesis: Hypothesis) -> f64 {
        match hypothesis {
            Hypothesis::Mean(mean) => {
                let side = (self.average(Self::margin) - mean).signum();
                let excess = from_fn(|cell| side * (Self::margin(cell) - mean));
                self.cost_of(&self.fit(excess, 1.0))
            }
            Hypothesis::Lead { games, pairs } => {
                let lead = if Self::PAIRED { pairs } else { games };
                if lead < 0.0 {
                    self.shares.reverse();
                }
                self.cost_of(&self.fit_lead(lead.abs()))
            }
        }
    }

    /// The likeliest distribution under which the mean of `excess` is not positive.
    ///
    /// By Lagrange, the divisors are `1 - pull + least * pull`, where `pull` is a cell's excess
    /// over the lowest excess. Solving for `least` keeps full precision when a nearly empty cell
    /// must take real weight. `least` times the fitted mean of `pull` is concave in `least`, so
    /// Newton's method, once above the root, descends to it without leaving (0, 1].
    fn fit(&self, excess: [f64; N], mut least: f64) -> Fit<N> {
        if self.average(|cell| excess[cell]) <= 0.0 {
            return Fit::OBSERVED;
        }
        let lowest = excess.into_iter().fold(0.0, f64::min);
        let pulls = excess.map(|excess| excess / lowest);
        let steepest = -pulls.into_iter().fold(-1.0, f64::min);
        let divisors = |least: f64| pulls.map(|pull| 1.0 - pull + least * pull);
        for _ in 0..MAX_NEWTON_STEPS {
            let current = divisors(least);
            let terms: [f64; N] = from_fn(|cell| pulls[cell] / (current[cell] * current[cell]));
            // The tangent's height at zero and its descent: their ratio needs no subtraction.
            let height = least * least * self.average(|cell| terms[cell] * pulls[cell]);
            let descent = self.average(|cell| terms[cell] * (pulls[cell] - 1.0));
            let next = if descent > height { height / descent } else { 1.0 };
            let settled = (next - least).abs() * steepest <= TOLERANCE * next;
            least = next;
            if settled {
                break;
            }
        }
        Fit { divisors: divisors(least), least }
    }

    /// The likeliest distribution with `mean = lead * rms`, for a positive `lead`.
    ///
    /// Around a guessed rms the condition is linear, `mean = lead * (guess + rms² / guess) / 2`,
    /// and the optimum is the guess that its own fit reproduces.
    fn fit_lead(&self, lead: f64) -> Fit<N> {
        let mut fit = Fit::OBSERVED;
        let observed = self.root_mean_square(&fit);
        let side = (self.average(Self::margin) - lead * observed).signum();
        if side < 0.0 && Self::may_have_rivals(lead, observed) {
            return self.climb_to_lead(lead);
        }
        // The rms is least when only draws and the narrowest win occur.
        let floor = lead * Self::margin(N / 2 + 1);
        falling_root((floor, 1.0), observed, |guess| {
            let (offset, curvature) = (lead * guess / 2.0, lead / (2.0 * guess));
            let excess = |margin: f64| side * (margin - offset - curvature * margin * margin);
            fit = self.fit(from_fn(|cell| excess(Self::margin(cell))), fit.least);
            let shortfall = self.root_mean_square(&fit) - guess;
            if shortfall.abs() <= TOLERANCE * guess { 0.0 } else { shortfall }
        });
        fit
    }

    /// The optimum reached from the uniform distribution, for a `lead` above the observed one.
    ///
    /// Each step fits the tangent of `mean = ratio * deviation` at the last fit, which never lowers
    /// the likelihood. Among rival optima this picks the one fishtest picks, so the LLRs agree.
    fn climb_to_lead(&self, lead: f64) -> Fit<N> {
        let ratio = lead / (1.0 - lead * lead).sqrt();
        let mut fit = Fit::OBSERVED;
        let (mut mean, mut deviation) = Self::mean_and_deviation([1.0 / N as f64; N]);
        for _ in 0..MAX_CLIMB_STEPS {
            let (offset, curvature) = (ratio * deviation / 2.0, ratio / (2.0 * deviation));
            let excess = |margin: f64| offset + curvature * (margin - mean) * (margin - mean) - margin;
            fit = self.fit(from_fn(|cell| excess(Self::margin(cell))), fit.least);
            let next = Self::mean_and_deviation(from_fn(|cell| self.shares[cell] / fit.divisors[cell]));
            let moved = (next.0 - mean).abs() + (next.1 - deviation).abs();
            (mean, deviation) = next;
            if moved <= TOLERANCE * deviation {
                break;
            }
        }
        fit
    }

    fn mean_and_deviation(shares: [f64; N]) -> (f64, f64) {
        let fitted = Self { shares, size: 1.0 };
        let mean = fitted.average(Self::margin);
        let square = |cell| (Self::margin(cell) - mean) * (Self::margin(cell) - mean);
        (mean, fitted.average(square).sqrt())
    }

    /// Whether a lead above the observed one can have several local optima.
    ///
    /// The missing lead may come from narrow wins or from double wins. The former need an rms
    /// below `lead`, and for every accepted bound such a fit divides no share by more than 18.
    fn may_have_rivals(lead: f64, observed_rms: f64) -> bool {
        Self::PAIRED && observed_rms * observed_rms <= 18.0 * lead * lead
    }
}
