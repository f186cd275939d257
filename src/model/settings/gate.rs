//! What a gate adds to a sequential test.

use serde::{Deserialize, Serialize};

use crate::model::gate::{FirstLook, Method};

/// In percent. It costs about 6 Elo, which is the default test's own bound.
const DEFAULT_SLOWDOWN: f64 = 3.0;
/// The limit where the speed is known only roughly.
const GROSS_SLOWDOWN: f64 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GateRules {
    /// 0 is off.
    pub(crate) identical_pairs: u64,
    /// In percent.
    pub(crate) max_slowdown: Option<f64>,
    pub(crate) allow_inconclusive: bool,
    /// The command line that plays the same gate again.
    pub(crate) command: Option<String>,
    /// A stored gate without one keeps its limits as they are, and fails the candidate for any fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) first_look: Option<FirstLook>,
}

impl Default for GateRules {
    fn default() -> Self {
        Self {
            identical_pairs: 200,
            max_slowdown: None,
            allow_inconclusive: false,
            command: None,
            first_look: None,
        }
    }
}

impl GateRules {
    /// False if the first look has seen a fault, a slowdown or the same play, which end the gate sooner.
    pub(crate) fn expects_test(&self) -> bool {
        match self.first_look.as_ref().map(|look| &look.method) {
            Some(Method::SameBuild | Method::Fault | Method::SlowerPlay | Method::UnclearSpeed) => false,
            Some(Method::SamePlay) => self.identical_pairs == 0,
            _ => true,
        }
    }

    /// By how many percent a candidate that plays the same moves may be slower.
    pub(crate) fn slowdown_of_same_play(&self) -> f64 {
        self.max_slowdown.unwrap_or(DEFAULT_SLOWDOWN)
    }

    /// The slowdown that even a rough measurement must rule out.
    pub(crate) fn gross_slowdown(&self) -> f64 {
        self.slowdown_of_same_play().max(GROSS_SLOWDOWN)
    }

    pub(crate) fn check_percent(percent: f64) -> Result<f64, String> {
        let possible = (0.0..100.0).contains(&percent);
        if possible { Ok(percent) } else { Err("a slowdown must be at least 0 and below 100 percent".into()) }
    }
}
