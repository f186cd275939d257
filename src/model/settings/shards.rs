//! What other machines need to play a run: the machine that it comes from, and its engines in portable form.

use serde::{Deserialize, Serialize};

use super::EngineSpec;

/// The machine on which a run was resolved, and so on which its engines are known to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HomeMachine {
    /// The base engine's nodes a second on the machine that the clocks are meant for.
    pub(crate) reference_nps: Option<f64>,
    /// An engine crashes in its first search there too.
    pub(crate) crashes_in_trial: bool,
    pub(crate) platform: String,
    pub(crate) cpu_features: Vec<String>,
}

/// What `--prepare` adds to a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShardSettings {
    /// Each of the run's parts carries it.
    pub(crate) id: String,
    pub(crate) home: HomeMachine,
    /// The engines with their prepared binaries.
    pub(crate) prepared: Vec<EngineSpec>,
    /// By engine: what its bench counts, if it has no signature to be checked by.
    pub(crate) benches: Vec<Option<u64>>,
    /// The run's engines with their source in place of their binaries, if any is a revision.
    pub(crate) from_source: Option<Vec<EngineSpec>>,
}
