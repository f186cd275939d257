//! The coordinator's side: a [`Workforce`] whose workers are on other machines.

mod backlog;
mod cross_check;
mod dispatcher;
mod fault_check;
mod known_workers;
mod queue;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::names::RunId;
use super::portable::PortableSetup;
use super::wire::Terms;
use super::{runtime, trial};
use crate::base::{ClusterNotice, Error, os};
use crate::model::{ClusterSettings, EngineSpec, Job, Played, Setup};
use crate::workers::{ClusterUpdate, Workforce};
use dispatcher::{Channels, Dispatcher};

pub(crate) struct ClusterWorkforce {
    /// Closing it ends the run on the server.
    jobs: Option<UnboundedSender<Job>>,
    played: Receiver<Result<Played, Error>>,
    updates: Receiver<ClusterUpdate>,
    demand: Arc<AtomicUsize>,
    thread: Option<JoinHandle<()>>,
}

/// Gives the run a new id, and under a clock measures the reference speed if none is known.
pub(crate) fn resolve(setup: &Setup, cluster: &mut ClusterSettings) -> Result<(), Error> {
    cluster.run_id = Some(os::entropy());
    if setup.is_timed() && cluster.reference_nps.is_none() {
        cluster.reference_nps = trial::base_speed(setup, 1)?;
    }
    Ok(())
}

impl ClusterWorkforce {
    /// Offers the run on the cluster, and withdraws the offer that it made before it was resumed.
    pub(crate) fn join(
        setup: &Setup,
        cluster: &ClusterSettings,
        previous_id: Option<u64>,
    ) -> Result<Self, Error> {
        let (updates_in, updates) = crossbeam_channel::unbounded();
        let runtime = runtime()?;
        let client = runtime.block_on(super::connection::connect(&cluster.address))?;
        if setup.is_timed() && cluster.reference_nps.is_none() {
            let _ = updates_in.send(ClusterUpdate::Notice(ClusterNotice::ClocksNotScaled));
        }
        let logs_stderr =
            |engine: &EngineSpec| engine.source.program().is_some_and(|program| program.stderr.is_some());
        if setup.log.is_some() || setup.engines.iter().any(logs_stderr) {
            let _ = updates_in.send(ClusterUpdate::Notice(ClusterNotice::LogsNotWritten));
        }
        let (portable, files) = PortableSetup::of(setup)?;
        let terms = Terms {
            setup: portable,
            lease: cluster.lease,
            reference_nps: cluster.reference_nps.filter(|_| setup.is_timed()),
            crashes_in_trial: trial::first_crash(setup)?.is_some(),
            platform: os::platform(),
            cpu_features: os::cpu_features(),
        };
        let run = RunId(cluster.run_id.expect("resolved settings have an id"));

        let ((played_in, played), (jobs, jobs_out)) = (crossbeam_channel::unbounded(), unbounded_channel());
        let demand = Arc::<AtomicUsize>::default();
        let channels = Channels { played: played_in, updates: updates_in, demand: Arc::clone(&demand) };
        let opened = Dispatcher::open(client, run, previous_id.map(RunId), terms, files, channels);
        let dispatcher = runtime.block_on(opened).map_err(|cause| {
            Error::aborted(format!(
                "cannot make a queue at {}: {cause}; start nats-server with --jetstream",
                cluster.address
            ))
        })?;
        let thread = std::thread::Builder::new().name("cluster".into()).spawn(move || {
            runtime.block_on(dispatcher.run(jobs_out));
            runtime.shutdown_background();
        });
        let thread = thread.map_err(Error::no_thread)?;
        Ok(Self { jobs: Some(jobs), played, updates, demand, thread: Some(thread) })
    }
}

impl Workforce for ClusterWorkforce {
    fn demand(&self) -> usize {
        self.demand.load(Ordering::Relaxed)
    }

    fn submit(&mut self, job: Job) {
        // If the dispatcher is gone, `collect` says so.
        if let Some(jobs) = &self.jobs {
            let _ = jobs.send(job);
        }
    }

    fn collect(&mut self, timeout: Duration) -> Result<Option<Played>, Error> {
        match self.played.recv_timeout(timeout) {
            Ok(played) => played.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Error::aborted("the connection to the cluster has closed"))
            }
        }
    }

    fn update(&mut self) -> Option<ClusterUpdate> {
        self.updates.try_recv().ok()
    }
}

impl Drop for ClusterWorkforce {
    fn drop(&mut self) {
        self.jobs = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
