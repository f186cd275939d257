//! The gate's answer.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// Why a gate passed or failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum GateReason {
    /// The test accepted H1.
    #[serde(rename = "H1")]
    #[strum(to_string = "H1")]
    H1,
    /// The test accepted H0.
    #[serde(rename = "H0")]
    #[strum(to_string = "H0")]
    H0,
    /// Both engines play the same moves.
    Identical,
    /// The candidate crashed, stalled, played an illegal move, or lost on time too often.
    Fault,
    /// The gate would have passed, but the candidate is too slow.
    Slowdown,
    /// The games, the time or the openings ran out.
    Inconclusive,
    /// They ran out too, but the candidate is surely below the lower bound.
    Weaker,
}

/// Whether the candidate may replace the base, and why. It displays as one sentence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GateOutcome {
    pub(crate) passed: bool,
    pub(crate) reason: GateReason,
    pub(crate) speed_ratio: Option<f64>,
    pub(crate) speed_interval: Option<(f64, f64)>,
    pub(crate) explanation: String,
    /// How the first look chose to test, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) method: Option<String>,
    /// The command line that plays the same gate again.
    #[serde(skip)]
    pub(crate) command: Option<String>,
}

impl GateOutcome {
    /// Whether the gate passed.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// What decided it.
    pub fn reason(&self) -> GateReason {
        self.reason
    }

    /// The candidate's nodes a second over the base's, if both report nodes.
    pub fn speed_ratio(&self) -> Option<f64> {
        self.speed_ratio
    }

    /// The 95% interval of that ratio.
    pub fn speed_interval(&self) -> Option<(f64, f64)> {
        self.speed_interval
    }

    /// The explanation without the name of the accepted hypothesis, for where that is shown already.
    pub(crate) fn cause(&self) -> &str {
        self.explanation.strip_prefix(&format!("{} accepted: ", self.reason)).unwrap_or(&self.explanation)
    }

    pub(crate) fn speed_text(&self) -> String {
        speed_text(self.speed_ratio, self.speed_interval)
    }
}

impl Display for GateOutcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} ({}): {}",
            if self.passed { "passed" } else { "failed" },
            self.reason,
            self.explanation
        )
    }
}

pub(super) fn speed_text(ratio: Option<f64>, interval: Option<(f64, f64)>) -> String {
    match (ratio, interval) {
        (Some(ratio), Some((low, high))) => {
            format!("{ratio:.3} [{low:.3}, {high:.3}] of the base's nodes a second")
        }
        (Some(ratio), None) => format!("{ratio:.3} of the base's nodes a second"),
        (None, _) => "unknown".into(),
    }
}
