//! Where a run's workers are, if not on this machine.

use serde::{Deserialize, Serialize};

use crate::base::Seconds;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ClusterSettings {
    /// Never holds credentials.
    pub(crate) address: String,
    /// How long a silent worker keeps its work.
    pub(crate) lease: Seconds,
    /// The base engine's nodes a second on the machine that the clocks are meant for.
    pub(crate) reference_nps: Option<f64>,
    /// What the run was last called on the server, so that a resume can clear that away.
    #[serde(rename = "sitting")]
    pub(crate) run_id: Option<u64>,
}

impl ClusterSettings {
    pub(crate) fn new(address: &str) -> Self {
        Self { address: address.to_owned(), lease: Seconds::whole(10), reference_nps: None, run_id: None }
    }
}
