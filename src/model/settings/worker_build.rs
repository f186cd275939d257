//! How a cluster's workers build an engine for themselves.

use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::engines::bundle::HashedFile;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkerBuild {
    /// The revision's files, before any build.
    pub(crate) archive: HashedFile,
    pub(crate) command: String,
    /// The engine, and the folder that it runs in, from the root of the tree.
    pub(crate) binary: PathBuf,
    pub(crate) dir: PathBuf,
    /// The coordinator's. `None` only until the run's settings are resolved.
    pub(crate) signature: Option<Signature>,
}

/// Equal for two builds that play alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Signature {
    Bench(u64),
    /// For an engine without a bench.
    Search(u64),
}

impl Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bench(nodes) => write!(out, "a bench of {nodes} nodes"),
            Self::Search(digest) => write!(out, "the fixed search {digest:012x}"),
        }
    }
}
