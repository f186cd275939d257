//! When a sequential test is over.

use serde::Serialize;

use super::{Counts, Sprt, Verdict};

/// Turns counts into a verdict. A live run, its summary, `analyze` and the simulations all ask
/// this, so they cannot disagree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StopRule(Sprt);

/// Where a test stands at some counts.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Decision {
    pub(crate) test: Sprt,
    pub(crate) llr: f64,
    pub(crate) verdict: Verdict,
}

impl StopRule {
    pub(crate) fn new(test: Sprt) -> Self {
        Self(test)
    }

    pub(crate) fn decide(&self, counts: &Counts) -> Decision {
        let llr = self.0.llr(counts);
        Decision { test: self.0, llr, verdict: self.0.verdict(llr) }
    }
}

impl Decision {
    /// A test stops at the first counts for which this holds.
    pub(crate) fn is_final(&self) -> bool {
        self.verdict != Verdict::Inconclusive
    }
}
