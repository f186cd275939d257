//! A tuning's own settings.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Error;
use crate::formats::parameters::ListedParameter;
use crate::stats::spsa::{Decay, Parameter};

pub(crate) const MOST_PAIRS_PER: u64 = 10_000;
pub(crate) const MOST_LAG: u64 = 10_000;

/// It is verified if the run has a test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TuningOptions {
    /// Empty until the engine has been asked for its options.
    pub(crate) parameters: Vec<Parameter>,
    /// 0 until the run's length is known.
    pub(crate) iterations: u64,
    pub(crate) pairs_per: u64,
    /// In pairs. By default it follows from the length.
    pub(crate) lag: Option<u64>,
    pub(crate) decay: Decay,
    #[serde(skip)]
    pub(crate) choice: ParameterChoice,
}

/// Which parameters the user asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct ParameterChoice {
    pub(crate) file: Option<(PathBuf, Vec<ListedParameter>)>,
    pub(crate) only: Option<regex::Regex>,
    /// The file's steps are passed over.
    pub(crate) has_automatic_steps: bool,
}

impl Default for TuningOptions {
    fn default() -> Self {
        let (parameters, iterations, lag, decay, choice) = Default::default();
        Self { parameters, iterations, pairs_per: 1, lag, decay, choice }
    }
}

impl TuningOptions {
    pub(crate) fn pairs(&self) -> u64 {
        self.iterations.saturating_mul(self.pairs_per)
    }

    /// A hundredth of the run costs no measurable Elo, and keeps most machines busy.
    pub(crate) fn lag(&self) -> u64 {
        self.lag.unwrap_or((self.pairs() / 100).clamp(16, 512))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let (Decay { a_ratio, alpha, gamma }, choice) = (self.decay, &self.choice);
        Err(Error::input(if self.parameters.is_empty() && choice.file.is_none() && choice.only.is_none() {
            "there is nothing to tune; give a parameter file with --params, or choose options by name with --only".into()
        } else if !(1..=MOST_PAIRS_PER).contains(&self.pairs_per) || self.lag() > MOST_LAG {
            format!("an iteration must have 1 to {MOST_PAIRS_PER} pairs, and the lag at most {MOST_LAG}")
        } else if ![a_ratio, alpha, gamma].iter().all(|number| (0.0..=1.0).contains(number)) {
            "SPSA's A ratio, alpha and gamma must each be from 0 to 1".into()
        } else {
            return Ok(());
        }))
    }
}
