//! What things are called on the server.

use serde::{Deserialize, Serialize};

/// Every coordinator announces its run here, twice a second.
pub(super) const OFFERS: &str = "runner.offers";
/// Every worker greets here, whether or not it plays.
pub(super) const GREETINGS: &str = "runner.workers";
const MOST_GENERATIONS: u64 = 1 << 24;

/// A run on the server. A resumed run has a new id, so nothing stale can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct RunId(pub(super) u64);

impl std::fmt::Display for RunId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl RunId {
    /// Each generation has new names, since a stream on a lost node can be neither used nor replaced.
    pub(super) fn streams(self, generation: u64) -> Streams {
        Streams(RunId(self.0.wrapping_add(generation)))
    }

    pub(super) fn owns(self, streams: Streams) -> bool {
        streams.0.0.wrapping_sub(self.0) < MOST_GENERATIONS
    }

    pub(super) fn results(self) -> String {
        format!("runner.{self}.results")
    }

    pub(super) fn presence(self) -> String {
        format!("runner.{self}.presence")
    }

    /// Where workers ask for a batch while there is no queue.
    pub(super) fn batch_requests(self) -> String {
        format!("runner.{self}.batches")
    }

    /// Where workers ask for a chunk of a file while there is no queue.
    pub(super) fn chunk_requests(self) -> String {
        format!("runner.{self}.chunks")
    }
}

/// One generation of a run's streams.
#[derive(Clone, Copy)]
pub(super) struct Streams(RunId);

impl Streams {
    /// `None` if the stream is not one of ours.
    pub(super) fn of(name: &str) -> Option<Self> {
        let streams = Self(RunId(u64::from_str_radix(name.rsplit('_').next()?, 16).ok()?));
        (streams.job_stream() == name || streams.file_stream() == name).then_some(streams)
    }

    pub(super) fn job_stream(self) -> String {
        format!("RUNNER_JOBS_{}", self.0)
    }

    pub(super) fn file_stream(self) -> String {
        format!("RUNNER_FILES_{}", self.0)
    }

    pub(super) fn jobs(self) -> String {
        format!("runner.{}.jobs", self.0)
    }

    pub(super) fn all_chunks(self) -> String {
        format!("runner.{}.files.>", self.0)
    }

    pub(super) fn chunk(self, sha256: &str, number: u64) -> String {
        format!("runner.{}.files.{sha256}.{number}", self.0)
    }
}

pub(super) fn consumer(generation: u64) -> String {
    format!("workers-{generation}")
}
