//! Playing a run on this machine's cores.

mod core_plan;
mod engine_pool;
mod growth;
mod instance;
mod placement;
mod spares;
mod suspension;
mod thread_pool;
mod tuned_values;
mod vet;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use crossbeam_channel::{Receiver, unbounded};

pub(super) use thread_pool::ThreadPool;
pub(crate) use thread_pool::allow_pipes;
pub(crate) use vet::{StartedEngines, gather_defaults, numeric_options, verify_files, vet, with_launch};
pub(super) use worker::{ActiveRun, Reporter};

use super::Workforce;
use crate::base::{Error, os};
use crate::model::{EngineSpec, GameSettings, Job, MovetextWriter, Played, Source};
use growth::Growth;

/// What an engine is taken to need beyond its hash table, and the table's size where not set.
const ENGINE_MEGABYTES: u64 = 64;
const USUAL_HASH_MEGABYTES: u64 = 16;
/// Jobs that wait in the queue, so that no worker idles while the records are written.
const SPARE_JOBS: usize = 32;

/// As many games at once as the cores and the memory allow.
pub(crate) fn default_concurrency(setup: &GameSettings, free_bytes: Option<u64>) -> usize {
    (os::cores() / setup.cores_a_game()).min(fair_games(setup)).min(games_in_memory(setup, free_bytes)).max(1)
}

/// Under a clock no two games share a physical core, since each would change the other's speed.
pub(crate) fn fair_games(setup: &GameSettings) -> usize {
    let cpus = os::affinity::cpus();
    if !setup.is_timed() || cpus.is_empty() {
        return usize::MAX;
    }
    core_plan::fair_games(&cpus, setup.cores_a_game(), setup.pin).max(1)
}

/// Within a container's quota.
pub(crate) fn physical_cores() -> usize {
    match core_plan::fair_games(&os::affinity::cpus(), 1, true) {
        0 => os::cores(),
        cores => cores.min(os::cores()),
    }
}

/// How many games at once the free memory holds.
pub(crate) fn games_in_memory(setup: &GameSettings, free_bytes: Option<u64>) -> usize {
    free_bytes.map_or(usize::MAX, |bytes| ((bytes >> 20) / game_megabytes(setup)) as usize)
}

fn game_megabytes(setup: &GameSettings) -> u64 {
    let hash = |engine: &EngineSpec| {
        engine.numeric_option("Hash").filter(|&size| size > 0).unwrap_or(USUAL_HASH_MEGABYTES)
    };
    let mut needs: Vec<u64> =
        setup.engines.iter().map(|engine| hash(engine).saturating_add(ENGINE_MEGABYTES)).collect();
    needs.sort_unstable();
    needs.iter().rev().take(2).fold(1, |sum: u64, need| sum.saturating_add(*need))
}

pub(crate) struct LocalWorkforce {
    active_run: Arc<ActiveRun>,
    reporter: Reporter,
    reports: Receiver<Result<Played, Error>>,
    threads: usize,
    thread_pool: ThreadPool,
    growth: Option<Growth>,
}

impl LocalWorkforce {
    pub(crate) fn start(
        setup: GameSettings,
        threads: usize,
        started: StartedEngines,
        write_moves: Option<MovetextWriter>,
    ) -> Result<Self, Error> {
        let ((sender, reports), name) = (unbounded(), Arc::<str>::from("local"));
        let reporter: Reporter = Arc::new(move |report| {
            let played = report.and_then(|(job, games)| {
                let finish =
                    || Played::new(job, games, Arc::clone(&name)).with_movetexts(write_moves.as_ref());
                // The worker has given up its task, so a panic here would leave the run waiting for it.
                catch_unwind(AssertUnwindSafe(finish)).map_err(thread_pool::worker_failed)
            });
            // Once the run is over nobody listens, and late reports do not matter.
            let _ = sender.send(played);
        });
        let active_run = ActiveRun::new(setup, started.notices.clone());
        let thread_pool = ThreadPool::start(threads, started)?;
        Ok(Self { active_run, reporter, reports, threads, thread_pool, growth: None })
    }

    /// Lets it add threads while the cores are idle, if no clock makes the games depend on their speed.
    pub(crate) fn filling_idle_cores(mut self) -> Self {
        let setup = &self.active_run.setup;
        // A thread that hangs in a library or a user's player could not be retired.
        let is_program = |engine: &EngineSpec| engine.source.child_bundle().is_some();
        let can_be_ended = |engine| is_program(engine) || matches!(engine.source, Source::Builtin { .. });
        if !setup.is_timed() && setup.engines.iter().any(is_program) && setup.engines.iter().all(can_be_ended)
        {
            self.growth = Growth::watch(game_megabytes(setup).saturating_mul(1 << 20));
        }
        self
    }

    fn grow(&mut self, played: &Played) {
        let Some(growth) = &mut self.growth else { return };
        let added = (growth.review(played, self.threads) - self.threads).min(self.thread_pool.waiting_jobs());
        if added > 0 && allow_pipes(self.threads + added).is_ok() && self.thread_pool.add_spare_threads(added)
        {
            self.threads += added;
        }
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
        let played = self.reports.recv_timeout(timeout).ok().transpose()?;
        played.iter().for_each(|played| self.grow(played));
        Ok(played)
    }
}

impl Drop for LocalWorkforce {
    fn drop(&mut self) {
        self.active_run.cancelled.store(true, Ordering::Relaxed);
    }
}
