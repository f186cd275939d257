//! Playing a run on this machine's cores.

mod instance;
mod placement;
mod pool;
mod roster;
mod suspension;
mod vet;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, unbounded};

pub(super) use pool::Pool;
pub(crate) use pool::allow_pipes;
pub(crate) use vet::{Vetted, vet};
use worker::Reporter;
pub(super) use worker::{Report, Table};

use super::Workforce;
use crate::base::{Error, os};
use crate::model::{EngineSpec, Job, Played, Setup};

/// What an engine is taken to need beyond its hash table, and the table's size where not set.
const ENGINE_MEGABYTES: u64 = 64;
const USUAL_HASH_MEGABYTES: u64 = 16;
/// Jobs that wait in the queue, so that no worker idles while the coordinator writes.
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
    table: Arc<Table>,
    reporter: Reporter,
    reports: Receiver<Report>,
    threads: usize,
    name: Arc<str>,
    pool: Pool,
}

impl LocalWorkforce {
    pub(crate) fn start(setup: Setup, threads: usize, vetted: Vetted) -> Result<Self, Error> {
        let (sender, reports) = unbounded();
        // Once the run is over nobody listens, and late reports do not matter.
        let reporter = Arc::new(move |report| drop(sender.send(report)));
        let table = Arc::new(Table { setup, cancelled: AtomicBool::new(false) });
        Ok(Self {
            table,
            reporter,
            reports,
            threads,
            name: "local".into(),
            pool: Pool::start(threads, vetted)?,
        })
    }
}

impl Workforce for LocalWorkforce {
    fn demand(&self) -> usize {
        2 * self.threads + SPARE_JOBS
    }

    fn submit(&mut self, job: Job) {
        self.pool.submit(&self.table, job, &self.reporter);
    }

    fn collect(&mut self, patience: Duration) -> Result<Option<Played>, Error> {
        match self.reports.recv_timeout(patience) {
            Ok(Report::Played(job, games)) => {
                Ok(Some(Played { job, games, worker: Arc::clone(&self.name), clock_scale: None }))
            }
            Ok(Report::Failed(error)) => Err(error),
            Err(_) => Ok(None),
        }
    }
}

impl Drop for LocalWorkforce {
    fn drop(&mut self) {
        self.table.cancelled.store(true, Ordering::Relaxed);
    }
}
