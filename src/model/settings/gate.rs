//! What a gate adds to a sequential test.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GateRules {
    /// 0 is off.
    pub(crate) identical_pairs: u64,
    /// In percent.
    pub(crate) max_slowdown: Option<f64>,
    pub(crate) allow_inconclusive: bool,
    /// The command line that plays the same gate again.
    pub(crate) command: Option<String>,
}

impl Default for GateRules {
    fn default() -> Self {
        Self { identical_pairs: 200, max_slowdown: None, allow_inconclusive: false, command: None }
    }
}

impl GateRules {
    pub(crate) fn check_percent(percent: f64) -> Result<f64, String> {
        let possible = (0.0..100.0).contains(&percent);
        if possible { Ok(percent) } else { Err("a slowdown must be at least 0 and below 100 percent".into()) }
    }
}
