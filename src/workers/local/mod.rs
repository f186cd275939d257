//! Playing a run on this machine's cores.

mod engine_pool;
mod instance;
mod placement;
mod suspension;
mod thread_pool;
mod tuned_values;
mod vet;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, unbounded};

pub(super) use thread_pool::ThreadPool;
pub(crate) use thread_pool::allow_pipes;
pub(crate) use vet::{StartedEngines, numeric_options, vet};
use worker::Reporter;
pub(super) use worker::{ActiveRun, Report};

use super::Workforce;
use crate::base::{Error, os};
use crate::model::{EngineSpec, Job, Played, Setup};

/// What an engine is taken to need beyond its hash table, and the table's size where not set.
const ENGINE_MEGABYTES: u64 = 64;
const USUAL_HASH_MEGABYTES: u64 = 16;
/// Jobs that wait in the queue, so that no worker idles while the records are written.
const SPARE_JOBS: usize = 32;

/// As many games at once as the cores and the memory allow.
pub(crate) fn default_concurrency(setup: &Setup, free_bytes: Option<u64>) -> usize {
    let threads = setup.engines.iter().map(EngineSpec::threads).max().unwrap_or(1);
    (os::cores() / threads).min(games_in_memory(setup, free_bytes)).max(1)
}

/// How many games at once the free memory holds.
pub(crate) fn games_in_memory(setup: &Setup, free_bytes: Option<u64>) -> usize {
    let hash = |engine: &EngineSpec| {
        engine.numeric_option("Hash").filter(|&size| size > 0).unwrap_or(USUAL_HASH_MEGABYTES)
    };
    let mut needs: Vec<u64> =
        setup.engines.iter().map(|engine| hash(engine).saturating_add(ENGINE_MEGABYTES)).collect();
    needs.sort_unstable();
    let per_game = needs.iter().rev().take(2).fold(1, |sum: u64, need| sum.saturating_add(*need));
    free_bytes.map_or(usize::MAX, |bytes| ((bytes >> 20) / per_game) as usize)
}

pub(crate) struct LocalWorkforce {
    active_run: Arc<ActiveRun>,
    reporter: Reporter,
    reports: Receiver<Report>,
    threads: usize,
    name: Arc<str>,
    thread_pool: ThreadPool,
}

impl LocalWorkforce {
    pub(crate) fn start(setup: Setup, threads: usize, started: StartedEngines) -> Result<Self, Error> {
        let (sender, reports) = unbounded();
        // Once the run is over nobody listens, and late reports do not matter.
        let reporter = Arc::new(move |report| drop(sender.send(report)));
        let active_run = Arc::new(ActiveRun { setup, cancelled: AtomicBool::new(false) });
        Ok(Self {
            active_run,
            reporter,
            reports,
            threads,
            name: "local".into(),
            thread_pool: ThreadPool::start(threads, started)?,
        })
    }
}

impl Workforce for LocalWorkforce {
    fn demand(&self) -> usize {
        2 * self.threads + SPARE_JOBS
    }

    fn submit(&mut self, job: Job) {
        self.thread_pool.submit(&self.active_run, job, &self.reporter);
    }

    fn take_back(&mut self) -> Option<u64> {
        self.thread_pool.take_back()
    }

    fn collect(&mut self, timeout: Duration) -> Result<Option<Played>, Error> {
        match self.reports.recv_timeout(timeout) {
            Ok(Report::Played(job, games)) => Ok(Some(Played { job, games, worker: Arc::clone(&self.name) })),
            Ok(Report::Failed(error)) => Err(error),
            Err(_) => Ok(None),
        }
    }
}

impl Drop for LocalWorkforce {
    fn drop(&mut self) {
        self.active_run.cancelled.store(true, Ordering::Relaxed);
    }
}
