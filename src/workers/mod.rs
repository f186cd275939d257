//! Jobs in, games out in schedule order: on this machine's threads, or on a cluster.

pub(crate) mod cluster;
mod local;
mod probe;
pub(crate) mod signature;
mod window;

use std::time::Duration;

pub(crate) use local::{
    LocalWorkforce, StartedEngines, allow_pipes, default_concurrency, numeric_options, physical_cores,
    verify_files, vet,
};
pub(crate) use probe::Probe;
pub(crate) use window::Window;

use crate::base::{ClusterNotice, Error};
use crate::model::{Job, Played, WorkerStatus};

/// What a workforce has to say besides games.
pub(crate) enum ClusterUpdate {
    Notice(ClusterNotice),
    /// Games with a fault, in whose place another worker's count.
    SetAside(Box<Played>),
    /// Those that are playing now.
    Workers(Vec<WorkerStatus>),
}

/// Whoever plays the jobs. Dropping it cancels those that are outstanding.
pub(crate) trait Workforce {
    /// How many unfinished jobs keep it busy.
    fn demand(&self) -> usize;

    fn submit(&mut self, job: Job);

    /// A finished job, if one comes in time.
    fn collect(&mut self, timeout: Duration) -> Result<Option<Played>, Error>;

    /// Withdraws the jobs that have not begun, and returns the index of the first. One that cannot tell
    /// which those are withdraws all.
    fn take_back(&mut self) -> Option<u64> {
        Some(0)
    }

    fn update(&mut self) -> Option<ClusterUpdate> {
        None
    }
}
