//! A tuning's own settings.

use serde::{Deserialize, Serialize};

use crate::base::Error;
use crate::stats::spsa::{Decay, Parameter};

pub(crate) const MOST_PAIRS_PER: u64 = 10_000;
pub(crate) const MOST_LAG: u64 = 10_000;

/// A tuning is verified if the run has a test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TuningOptions {
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) iterations: u64,
    /// After the iterations, the result plays this many pairs against the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) closing_pairs: Option<u64>,
    pub(crate) pairs_per: u64,
    /// In pairs. By default it follows from the length.
    pub(crate) lag: Option<u64>,
    pub(crate) decay: Decay,
}

impl TuningOptions {
    /// Shares these games out. Given steps take them all, as in their own tools, so their closing pairs come on
    /// top. A verification makes those needless.
    pub(crate) fn plan(&mut self, games: u64, has_test: bool) {
        let all = games.div_ceil(2 * self.pairs_per);
        let is_automatic = self.parameters.iter().all(|parameter| parameter.steps.is_none());
        let closing = (!has_test).then(|| (games / 100).clamp(16, 100).div_ceil(self.pairs_per).min(all / 4));
        self.iterations = all - closing.filter(|_| is_automatic).unwrap_or(0);
        self.closing_pairs = closing.map(|iterations| iterations * self.pairs_per);
    }

    /// All but those of the verification.
    pub(crate) fn pairs(&self) -> u64 {
        self.iterations.saturating_mul(self.pairs_per).saturating_add(self.closing_pairs.unwrap_or(0))
    }

    /// A hundredth of the run costs no measurable Elo, and keeps most machines busy.
    pub(crate) fn lag(&self) -> u64 {
        self.lag.unwrap_or((self.pairs() / 100).clamp(16, 512))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        if !(1..=MOST_PAIRS_PER).contains(&self.pairs_per) || self.lag() > MOST_LAG {
            return Err(Error::input(format!(
                "an iteration must have 1 to {MOST_PAIRS_PER} pairs, and the lag at most {MOST_LAG}"
            )));
        }
        Ok(())
    }
}
