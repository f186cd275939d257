//! The gate's answer.

use std::fmt::{self, Display};

use serde::Serialize;

/// Why a gate passed or failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
#[non_exhaustive]
pub enum GateReason {
    /// The test accepted H1.
    H1,
    /// The test accepted H0.
    H0,
    /// Both engines play the same moves.
    Identical,
    /// The candidate crashed, stalled, played an illegal move, or lost on time too often.
    Fault,
    /// It would have passed, but the candidate is too slow.
    Slowdown,
    /// The games, the time or the openings ran out.
    Inconclusive,
}

impl Display for GateReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::H1 => "H1",
            Self::H0 => "H0",
            Self::Identical => "identical",
            Self::Fault => "fault",
            Self::Slowdown => "slowdown",
            Self::Inconclusive => "inconclusive",
        })
    }
}

impl From<GateReason> for String {
    fn from(reason: GateReason) -> Self {
        reason.to_string()
    }
}

/// Whether the candidate may replace the base, and why. It displays as one sentence.
#[derive(Clone, Debug, Serialize)]
pub struct GateOutcome {
    pub(crate) passed: bool,
    pub(crate) reason: GateReason,
    pub(crate) speed_ratio: Option<f64>,
    pub(crate) speed_interval: Option<(f64, f64)>,
    pub(crate) explanation: String,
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

    pub(crate) fn speed_text(&self) -> String {
        match (self.speed_ratio, self.speed_interval) {
            (Some(ratio), Some((low, high))) => {
                format!("{ratio:.3} [{low:.3}, {high:.3}] of the base's nodes a second")
            }
            (Some(ratio), None) => format!("{ratio:.3} of the base's nodes a second"),
            (None, _) => "unknown".into(),
        }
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
