//! The commits among which a bisection looks for a loss.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BisectOptions {
    /// From the good one to the bad one, along first parents.
    pub(crate) commits: Vec<BisectCommit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BisectCommit {
    pub(crate) commit: String,
    pub(crate) subject: String,
    /// Its place among the run's engines, which are in the same order. Neighbours that play alike share one, and
    /// a commit that does not build has none.
    pub(crate) engine: Option<usize>,
}
