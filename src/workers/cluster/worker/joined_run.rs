//! One run that a worker knows of.

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::jetstream::consumer::PullConsumer;
use tokio::task::AbortHandle;

use super::admission::Admitted;
use crate::base::lock;
use crate::workers::cluster::connection::connections;
use crate::workers::cluster::names::RunId;
use crate::workers::cluster::wire::QueueState;
use crate::workers::local::ActiveRun;
use crate::workers::signature::Comparison;

/// How often a task that waits looks whether it still should.
pub(super) const LOOK_INTERVAL: Duration = Duration::from_millis(100);

/// What a run's tasks share with the worker's main loop.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) queue: QueueState,
    /// With the generation that it is for.
    pub(super) consumer: Option<(u64, PullConsumer)>,
    pub(super) holding: HashSet<u64>,
    pub(super) wants: Option<String>,
    /// The last round of checks that is over, and what it found. Joining is round 0.
    pub(super) check: Option<(u64, Comparison)>,
}

/// Awaits a request, but not once this worker has changed servers, or the coordinator has given up the queue
/// or made a new one. The request may then have gone to a dead server, which never answers.
pub(super) async fn unless_rerouted<T>(
    client: &Client,
    shared: &Mutex<Shared>,
    request: impl Future<Output = Option<T>>,
) -> Option<T> {
    let route = || (connections(client), Some(lock(shared).queue).filter(|queue| !queue.is_down));
    let first = route();
    let rerouted = async {
        while route() == first {
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    };
    tokio::select! {
        biased;
        answer = request => answer,
        () = rerouted => None,
    }
}

/// A run that is being played here.
pub(super) struct PlayingRun {
    pub(super) run: RunId,
    pub(super) admitted: Admitted,
    pub(super) active_run: Arc<ActiveRun>,
    pub(super) shared: Arc<Mutex<Shared>>,
}

pub(super) enum Admission {
    Admitting(AbortHandle),
    Playing(Arc<PlayingRun>),
    Refused(String),
}

impl Admission {
    pub(super) fn playing(run: RunId, admitted: Admitted, shared: Arc<Mutex<Shared>>) -> Self {
        let active_run = ActiveRun::new(admitted.installed.setup.clone(), Default::default());
        Self::Playing(Arc::new(PlayingRun { run, admitted, active_run, shared }))
    }
}

/// Replacing a status cancels its work.
impl Drop for Admission {
    fn drop(&mut self) {
        match self {
            Self::Admitting(task) => task.abort(),
            Self::Playing(playing) => playing.active_run.cancelled.store(true, Ordering::Relaxed),
            Self::Refused(_) => {}
        }
    }
}

pub(super) struct JoinedRun {
    pub(super) status: Admission,
    pub(super) shared: Arc<Mutex<Shared>>,
    /// Counted in the worker's own ticks, so that being frozen does not look like the run's silence.
    pub(super) silent_ticks: u32,
    /// The last round of checks that it has begun.
    pub(super) check_round: u64,
    pub(super) cores_in_use: usize,
    /// The core time that it has had, by which runs take turns.
    pub(super) served: Duration,
    /// When its queue was last found empty.
    pub(super) starved_at: Option<Instant>,
    /// Set while its queue is empty: one core looks then, and not every free one.
    pub(super) next_look: Option<Instant>,
}
