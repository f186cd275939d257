//! `runner serve`: a queue of runs, an index of them, and pages.
//!
//! Each run is this program again, as a child process with an ordinary run folder. So one run's crash
//! harms no other, and a run pauses by stopping and goes on by `resume`.

mod answers;
mod client;
mod clones;
mod config;
mod database;
mod environment;
mod figures;
mod folders;
mod forecast;
mod history;
mod http;
mod index;
mod inputs;
mod intake;
pub(crate) mod live;
mod packing;
mod record;
mod refusals;
mod results;
mod scheduler;
mod shared_state;
mod shares;
mod steering;
mod submission;
mod task;
mod tokens;
mod upgrade;
mod web;
mod webhook;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

pub(crate) use answers::{RunAnswer, RunDetails};
pub(crate) use client::Client;
pub(crate) use database::Database;
pub(crate) use folders::{ListedRun, runs_under};
pub(crate) use packing::{Submitter, pack};
pub(crate) use record::{Record, State};
use shared_state::Service;
pub(crate) use submission::Package;
pub(crate) use task::Task;

use crate::base::Error;

pub(crate) struct ServiceSettings {
    pub(crate) folder: PathBuf,
    pub(crate) listen: SocketAddr,
    pub(crate) cores: usize,
    pub(crate) cluster: Option<String>,
    pub(crate) is_public: bool,
    pub(crate) tell: fn(String),
}

/// On a cluster the workers share themselves out, so this only bounds the processes here.
const MOST_CLUSTER_RUNS: usize = 16;

impl ServiceSettings {
    /// The most runs that play at once.
    fn places(&self) -> usize {
        if self.cluster.is_some() { MOST_CLUSTER_RUNS } else { self.cores }
    }
}

/// Serves until `stop` is set. Whatever is playing then goes on at the next start.
pub(crate) fn serve(settings: ServiceSettings, stop: &AtomicBool) -> Result<(), Error> {
    let (service, wakes) = Service::open(settings)?;
    let (service, ServiceSettings { listen, tell, .. }) = (Arc::clone(&service), &service.settings);
    let unusable =
        |cause| Error::aborted(format!("cannot listen on {listen}: {cause}; choose another --listen"));
    let listener = TcpListener::bind(listen).map_err(unusable)?;
    let address = listener.local_addr().map_err(unusable)?;
    if !address.ip().is_loopback() {
        tell(format!(
            "warning: {address} is open to other machines, and tokens cross the network unencrypted; listen on \
             loopback, behind a proxy with TLS"
        ));
    }
    if service.database().token_names()?.is_empty() {
        tell(format!(
            "There is no token yet; make one with: runner token add NAME --dir {}",
            service.folder.display()
        ));
    }
    intake::remove_drafts(&service);
    tell(format!("Listening on http://{address}"));
    thread::scope(|scope| {
        let pages = scope.spawn(|| {
            let _guard = SetOnDrop(stop);
            web::serve(&service, &listener, stop)
        });
        scope.spawn(|| index::keep_indexed(&service, stop));
        if let Some(cluster) = &service.settings.cluster {
            scope.spawn(|| {
                service
                    .roster
                    .keep(cluster, stop, &|| service.renew_pages())
                    .map_err(|error| service.warn(&error))
            });
        }
        let guard = SetOnDrop(stop);
        scheduler::run(&service, address, &wakes, stop);
        drop(guard);
        pages.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
