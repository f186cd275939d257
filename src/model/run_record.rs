//! What a run tested, when and where. `run.json` stores it, and everything else shows that one record.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunRecord {
    /// In UTC, as `2027-01-31T12:00:00Z`.
    pub(crate) started: String,
    pub(crate) note: Option<String>,
    /// Of the engines that were built, in their order.
    pub(crate) revisions: Vec<RevisionRecord>,
    /// The engines that stand for a range of commits, the oldest first.
    pub(crate) history: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RevisionRecord {
    /// Its name in the run.
    pub(crate) engine: String,
    /// For uncommitted work, the commit that it was done on.
    pub(crate) commit: String,
    pub(crate) subject: String,
}
