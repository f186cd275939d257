//! How a cluster's workers and shards build an engine for themselves.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Seconds;
use crate::engines::bundle::HashedFile;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkerBuild {
    /// The revision's files, before any build.
    pub(crate) archive: HashedFile,
    pub(crate) command: String,
    /// The build's variables that name a file in the archive.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) variables: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) time_limit: Option<Seconds>,
    /// The engine, and the folder that it runs in, from the root of the tree.
    pub(crate) binary: PathBuf,
    pub(crate) dir: PathBuf,
    #[serde(rename = "signature")]
    pub(crate) bench: BenchCount,
}

/// What a worker's build must count. Without a bench that repeats, the engine's signature is its only check.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct BenchCount {
    #[serde(rename = "bench")]
    pub(crate) nodes: Option<u64>,
}
