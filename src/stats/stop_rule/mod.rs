//! When a sequential test is over.
//!
//! Only IEEE arithmetic and the `libm` crate are used, so every platform stops at the same pair.

use serde::Serialize;

use super::boundary::Boundary;
use super::information::Information;
use super::{Counts, Population, Sprt, Stopping, Verdict};

/// Before this many pairs or single games the LLR is far from a Brownian motion, so a bounded test
/// keeps its bounds at their widest.
pub(super) const GUARDED_OBSERVATIONS: f64 = 10.0;

/// Turns counts into a verdict. A live run, its summary, `analyze` and the simulations all ask
/// this, so they cannot disagree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StopRule {
    test: Sprt,
    /// `None` for a classic test.
    boundary: Option<Boundary>,
}

/// Where a test stands at some counts.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Decision {
    pub(crate) test: Sprt,
    pub(crate) llr: f64,
    /// The bounds on the LLR at these counts.
    #[serde(skip)]
    pub(crate) bounds: (f64, f64),
    pub(crate) verdict: Verdict,
}

impl StopRule {
    pub(crate) fn new(test: Sprt) -> Self {
        let boundary = match test.stopping() {
            Stopping::Classic => None,
            Stopping::Bounded => Some(Boundary::triangular(&test)),
            Stopping::Truncated => Some(Boundary::truncated(&test)),
        };
        Self { test, boundary }
    }

    pub(crate) fn decide(&self, counts: &Counts) -> Decision {
        let (llr, bounds @ (lower, upper)) = (self.test.llr(counts), self.bounds(counts));
        // H0 comes first: an LLR exactly where the bounds meet is no reason to pass.
        let verdict = if llr <= lower {
            Verdict::H0
        } else if llr >= upper {
            Verdict::H1
        } else {
            Verdict::Inconclusive
        };
        Decision { test: self.test, llr, bounds, verdict }
    }

    fn bounds(&self, counts: &Counts) -> (f64, f64) {
        match &self.boundary {
            None => (self.test.lower, self.test.upper),
            Some(boundary) if counts.observations() < GUARDED_OBSERVATIONS => boundary.widest(),
            Some(boundary) => boundary.at(self.time(counts)),
        }
    }

    pub(super) fn boundary(&self) -> Option<&Boundary> {
        self.boundary.as_ref()
    }

    pub(super) fn time(&self, counts: &Counts) -> f64 {
        Information::new(&self.test, counts).time_after(counts.observations())
    }

    /// How many more games it takes if the LLR keeps its average slope. Not finite if that is unknown.
    pub(crate) fn games_left(&self, counts: &Counts) -> f64 {
        let llr = self.test.llr(counts);
        let growth = match &self.boundary {
            None => (if llr < 0.0 { self.test.lower } else { self.test.upper }) / llr,
            Some(boundary) => {
                let time = self.time(counts);
                (boundary.meeting_time(llr / time) / time).max(GUARDED_OBSERVATIONS / counts.observations())
            }
        };
        counts.game_count() as f64 * (growth - 1.0).max(0.0)
    }

    /// The counted games, in pairs, by which a bounded test has ended whatever the results.
    pub(crate) fn largest_games(&self) -> Option<u64> {
        self.games_to_end(Information::slowest(&self.test))
    }

    /// The most games that the test takes, if the pairs are spread like this. Only logistic bounds depend on that.
    pub(crate) fn largest_games_for(&self, spread: &Population) -> Option<u64> {
        let midway = spread.at(self.test.elo0().midpoint(self.test.elo1()), self.test.model());
        self.games_to_end(Information::new(&self.test, &Counts::pairs(midway.counts())))
    }

    fn games_to_end(&self, information: Information) -> Option<u64> {
        let pairs = information.observations_by(self.boundary?.end).ceil();
        Some((2.0 * pairs.max(GUARDED_OBSERVATIONS)) as u64)
    }
}

impl Decision {
    /// A test stops at the first counts for which this holds.
    pub(crate) fn is_final(&self) -> bool {
        self.verdict != Verdict::Inconclusive
    }
}

#[cfg(test)]
mod tests;
