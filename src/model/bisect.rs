//! What a bisection has found.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bisection {
    /// The commit that lost the strength, if one is named.
    pub(crate) commit: Option<String>,
    pub(crate) probability: Option<f64>,
}

impl Bisection {
    /// Each figure's label and text.
    pub(crate) fn lines(&self) -> Vec<(&'static str, String)> {
        self.commit.iter().map(|commit| ("Commit", commit.clone())).collect()
    }
}
