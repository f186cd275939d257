//! What things are called on the server.

use serde::{Deserialize, Serialize};

/// Every coordinator announces its run here, twice a second.
pub(super) const OFFERS: &str = "runner.offers";

/// A run on the server. A resumed run has a new id, so nothing stale can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct RunId(pub(super) u64);

impl std::fmt::Display for RunId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl RunId {
    pub(super) fn job_stream(self) -> String {
        format!("RUNNER_JOBS_{self}")
    }

    pub(super) fn file_stream(self) -> String {
        format!("RUNNER_FILES_{self}")
    }

    pub(super) fn streams(self) -> [String; 2] {
        [self.job_stream(), self.file_stream()]
    }

    /// The run that a stream belongs to, if it is one of ours.
    pub(super) fn of_stream(name: &str) -> Option<Self> {
        let run = Self(u64::from_str_radix(name.rsplit('_').next()?, 16).ok()?);
        run.streams().iter().any(|stream| stream == name).then_some(run)
    }

    pub(super) fn jobs(self) -> String {
        format!("runner.{self}.jobs")
    }

    pub(super) fn results(self) -> String {
        format!("runner.{self}.results")
    }

    pub(super) fn presence(self) -> String {
        format!("runner.{self}.presence")
    }

    pub(super) fn all_chunks(self) -> String {
        format!("runner.{self}.files.>")
    }

    pub(super) fn chunk(self, sha256: &str, number: u64) -> String {
        format!("runner.{self}.files.{sha256}.{number}")
    }
}

/// Each rebuilt queue has a consumer of a new name, so that a stale acknowledgement removes no job.
pub(super) fn consumer(generation: u64) -> String {
    format!("workers-{generation}")
}
