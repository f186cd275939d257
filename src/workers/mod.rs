//! Jobs in, games out in schedule order: on this machine's threads, or on a cluster.

pub(crate) mod cluster;
mod local;
mod probe;
pub(crate) mod remote;
pub(crate) mod signature;
mod window;

use std::time::Duration;

pub(crate) use local::{
    LocalWorkforce, StartedEngines, allow_pipes, default_concurrency, games_in_memory, gather_defaults,
    numeric_options, physical_cores, verify_files, vet, with_launch,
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
    /// The workers that are playing now.
    Workers(Vec<WorkerStatus>),
    /// None of this worker's games is to count. It `has_counted` some since the workforce began.
    Barred {
        worker: String,
        has_counted: bool,
    },
    /// The workers on whose games no verdict may rest, as things stand.
    Disputed(Vec<String>),
    /// The answer to [`Workforce::check_workers`].
    Checked,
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

    /// Forgets every job that has not been collected. Only one that bars workers is asked to.
    fn start_over(&mut self) {}

    /// Begins the checks that must be over before a result stands. False if there are none to wait for.
    fn check_workers(&mut self) -> bool {
        false
    }

    fn update(&mut self) -> Option<ClusterUpdate> {
        None
    }
}
