//! The coordinator's side: a [`Workforce`] whose workers are on other machines.

mod backlog;
mod dispatcher;
mod doubts;
mod known_workers;
mod ledger;
mod queue;
mod queue_keeper;
mod replays;

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use async_nats::ServerInfo;
use crossbeam_channel::{Receiver, RecvTimeoutError};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::names::RunId;
use super::runtime;
use super::wire::RunSpec;
use crate::base::{Cause, ClusterNotice, Error, os};
use crate::formats::Opening;
use crate::model::{ClusterSettings, GameSettings, Job, MovetextWriter, Played};
use crate::workers::remote::{self, PortableSetup};
use crate::workers::{ClusterUpdate, Workforce};
use dispatcher::{Channels, Dispatcher, Order};

/// A link that takes three seconds over one message counts as dead, so this needs about 30 kB a second.
const LARGEST_CHUNK: usize = 64 << 10;

pub(crate) struct ClusterWorkforce {
    /// Closing it ends the run on the server.
    orders: Option<UnboundedSender<Order>>,
    played: Receiver<Result<Played, Error>>,
    /// One that was found among results that were no longer wanted.
    failure: Option<Error>,
    updates: Receiver<ClusterUpdate>,
    demand: Arc<AtomicUsize>,
    thread: Option<JoinHandle<()>>,
    /// Set once the run has its folder.
    pub(crate) write_moves: Option<MovetextWriter>,
}

/// Gives the run a new id, and measures what the workers will be compared with if that is not known.
/// `openings` are a few of the run's.
pub(crate) fn resolve(
    setup: &GameSettings,
    cluster: &mut ClusterSettings,
    openings: &[Opening],
) -> Result<(), Error> {
    cluster.run_id = Some(os::entropy());
    if setup.is_timed() && cluster.reference_nps.is_none() {
        cluster.reference_nps = remote::base_speed(setup, openings, 1)?;
    }
    Ok(())
}

impl ClusterWorkforce {
    /// Offers the run on the cluster, and withdraws the offer that it made before it was resumed.
    /// If it `is_strict`, one engine's faults are never put down to a machine.
    pub(crate) fn join(
        setup: &GameSettings,
        cluster: &ClusterSettings,
        previous_id: Option<u64>,
        is_strict: bool,
    ) -> Result<Self, Error> {
        let (updates_in, updates) = crossbeam_channel::unbounded();
        let runtime = runtime()?;
        let (client, mut denials) = runtime.block_on(super::connection::connect(&cluster.address))?;
        let failed = |cause: &dyn Display| {
            Cause::Outage(format!("cannot make a queue at {}: {cause}", cluster.address)).aborted()
        };
        // In a cluster of servers, one without it passes requests on to the others.
        let ServerInfo { jetstream, cluster: servers, max_payload, .. } = client.server_info();
        if !jetstream && servers.is_none() {
            return Err(failed(&"the server has no JetStream; start nats-server with --jetstream"));
        }
        if setup.is_timed() && cluster.reference_nps.is_none() {
            let _ = updates_in.send(ClusterUpdate::Notice(ClusterNotice::ClocksNotScaled));
        }
        if setup.has_logs() {
            let _ = updates_in.send(ClusterUpdate::Notice(ClusterNotice::LogsNotWritten));
        }
        let (portable, files) = PortableSetup::of(setup)?;
        let spec = RunSpec {
            setup: portable,
            // The server hands a chunk back in base64.
            chunk_bytes: LARGEST_CHUNK.min(max_payload / 2) as u64,
            lease: cluster.lease,
            home: remote::this_machine(setup, cluster.reference_nps)?,
        };
        let run = RunId(cluster.run_id.expect("resolved settings have an id"));

        let ((played_in, played), (orders, orders_out)) =
            (crossbeam_channel::unbounded(), unbounded_channel());
        let demand = Arc::<AtomicUsize>::default();
        let channels = Channels { played: played_in, updates: updates_in, demand: Arc::clone(&demand) };
        let ids = (run, previous_id.map(RunId));
        let dispatcher = runtime.block_on(async {
            tokio::select! {
                opened = Dispatcher::open(client, ids, (setup, is_strict), spec, files, channels) => {
                    opened.map_err(|cause| failed(&cause))
                }
                denial = denials.next() => Err(denial),
            }
        })?;
        let thread = std::thread::Builder::new().name("cluster".into()).spawn(move || {
            runtime.block_on(dispatcher.run(orders_out, denials));
            runtime.shutdown_background();
        });
        let thread = thread.map_err(Error::no_thread)?;
        Ok(Self {
            orders: Some(orders),
            played,
            failure: None,
            updates,
            demand,
            thread: Some(thread),
            write_moves: None,
        })
    }

    /// False if the dispatcher is gone, which `collect` then says.
    fn order(&self, order: Order) -> bool {
        self.orders.as_ref().is_some_and(|orders| orders.send(order).is_ok())
    }
}

impl Workforce for ClusterWorkforce {
    fn demand(&self) -> usize {
        self.demand.load(Ordering::Relaxed)
    }

    fn submit(&mut self, job: Job) {
        self.order(Order::Play(job));
    }

    fn start_over(&mut self) {
        let (done, answer) = crossbeam_channel::bounded(1);
        self.order(Order::StartOver(done));
        let _ = answer.recv();
        self.failure = self.played.try_iter().filter_map(Result::err).last().or(self.failure.take());
    }

    fn check_workers(&mut self) -> bool {
        self.order(Order::CheckWorkers)
    }

    fn collect(&mut self, timeout: Duration) -> Result<Option<Played>, Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        match self.played.recv_timeout(timeout) {
            Ok(played) => Ok(Some(played?.with_movetexts(self.write_moves.as_ref()))),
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
        self.orders = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
