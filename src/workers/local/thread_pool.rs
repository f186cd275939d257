//! Worker threads, and the watchdog that replaces one that a player has hung.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::StartedEngines;
use super::spares::Spares;
use super::suspension::Suspensions;
use super::worker::{ActiveRun, Reporter, Task, Worker, WorkerState};
use crate::base::{Cause, Error, os};
use crate::engines::STOP_GRACE;
use crate::engines::panic_message;
use crate::model::Job;

const WATCH_INTERVAL: Duration = Duration::from_millis(100);
/// Pipes and logs for two engines, and those that starting one holds for a moment.
const FILES_PER_WORKER: u64 = 24;
/// The size of a main thread's stack, which is what a plugged-in engine was written for.
pub(super) const STACK_BYTES: usize = 8 << 20;
/// Time for workers to notice the end and for their engines to quit or be killed.
const CLOSING_TIME: Duration = STOP_GRACE.saturating_add(Duration::from_secs(1));

/// Dropping the pool waits briefly for its threads, so cancel their runs first.
pub(crate) struct ThreadPool {
    /// The queue, and a channel that asks the watchdog for spare threads. Closing that closes the pool down.
    open: Option<(Sender<Task>, Sender<usize>)>,
    spares: Arc<Spares>,
    waiting: Receiver<Task>,
    watchdog: Option<JoinHandle<()>>,
}

impl ThreadPool {
    /// `started` must be engines of the first run that the pool is given.
    pub(crate) fn start(threads: usize, mut started: StartedEngines) -> Result<Self, Error> {
        let (queue, tasks) = unbounded();
        let ((asker, requests), waiting, spares) = (unbounded(), tasks.clone(), Arc::default());
        let mut watchdog = Watchdog {
            tasks,
            suspensions: Arc::new(Suspensions::watch()),
            threads: Vec::new(),
            regular_threads: threads,
            spares: Arc::clone(&spares),
        };
        for place in 0..threads {
            watchdog.threads.push(watchdog.spawn_worker(place, None, std::mem::take(&mut started))?);
        }
        let own_queue = queue.clone();
        let watch = move || watchdog.watch(&requests, own_queue);
        let watchdog =
            Some(thread::Builder::new().name("watchdog".into()).spawn(watch).map_err(Error::no_thread)?);
        Ok(Self { open: Some((queue, asker)), spares, waiting, watchdog })
    }

    pub(super) fn waiting_jobs(&self) -> usize {
        self.waiting.len()
    }

    /// False once the spare threads have been retired.
    pub(super) fn add_spare_threads(&self, count: usize) -> bool {
        !self.spares.are_retired() && self.open.as_ref().is_some_and(|(_, asker)| asker.send(count).is_ok())
    }

    /// Empties the queue, and returns the index of its first job.
    pub(super) fn take_back(&self) -> Option<u64> {
        self.waiting.try_iter().map(|task| task.job.index).min()
    }

    pub(crate) fn submit(&self, active_run: &Arc<ActiveRun>, job: Job, report: &Reporter) {
        if let Some((queue, _)) = &self.open {
            // The watchdog holds a receiver for as long as the pool is open.
            let _ = queue.send(Task {
                active_run: Arc::clone(active_run),
                report: Arc::clone(report),
                job,
                games: Vec::with_capacity(2),
            });
        }
    }
}

/// Makes room for the pipes of two UCI engines on each of `threads` workers.
pub(crate) fn allow_pipes(threads: usize) -> Result<(), Error> {
    let needed = 64 + FILES_PER_WORKER * threads as u64;
    os::allow_open_files(needed).map_err(|limit| {
        Error::input(format!(
            "{threads} games at once need {needed} open files, and {limit} are allowed; raise `ulimit -Hn`"
        ))
    })
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.open = None;
        if let Some(watchdog) = self.watchdog.take() {
            let _ = watchdog.join();
        }
    }
}

struct WorkerThread {
    worker_state: Arc<WorkerState>,
    /// Disconnects when the thread ends. A join could wait for ever.
    alive: Receiver<()>,
}

struct Watchdog {
    tasks: Receiver<Task>,
    suspensions: Arc<Suspensions>,
    threads: Vec<WorkerThread>,
    /// Threads after these are spare.
    regular_threads: usize,
    spares: Arc<Spares>,
}

impl Watchdog {
    fn spawn_worker(
        &self,
        place: usize,
        first: Option<Task>,
        started: StartedEngines,
    ) -> Result<WorkerThread, Error> {
        let worker_state = Arc::<WorkerState>::default();
        let (living, alive) = bounded::<()>(0);
        let worker = Worker {
            slot: place + 1,
            is_spare: place >= self.regular_threads,
            spares: Arc::clone(&self.spares),
            worker_state: Arc::clone(&worker_state),
            tasks: self.tasks.clone(),
            suspensions: Arc::clone(&self.suspensions),
        };
        let work = move || {
            // A fault of our own must end the run, not leave it waiting for this job.
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| {
                worker.worker_state.crash.watch(|| worker.run(first, started))
            })) && let Some(task) = worker.worker_state.state().task.take()
            {
                (task.report)(Err(worker_failed(panic)));
            }
            if worker.is_spare {
                worker.spares.remove();
            }
            drop(living);
        };
        thread::Builder::new()
            .name("worker".into())
            .stack_size(STACK_BYTES)
            .spawn(work)
            .map_err(Error::no_thread)?;
        Ok(WorkerThread { worker_state, alive })
    }

    fn watch(mut self, requests: &Receiver<usize>, queue: Sender<Task>) {
        loop {
            match requests.recv_timeout(WATCH_INTERVAL) {
                Ok(count) => (0..count).for_each(|_| self.add_spare()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            for spare in &self.threads[self.regular_threads..] {
                if let Some(task) = spare.worker_state.state().returned.take() {
                    let _ = queue.send(task);
                }
            }
            let awake_since = self.suspensions.awake_since();
            self.report_stray_crash();
            for place in 0..self.threads.len() {
                self.report_crash(place);
                self.replace_if_stuck(place, awake_since);
            }
        }
        drop(queue);
        let deadline = Instant::now() + CLOSING_TIME;
        for thread in &self.threads {
            let _ = thread.alive.recv_deadline(deadline);
        }
    }

    fn add_spare(&mut self) {
        self.spares.add();
        match self.spawn_worker(self.threads.len(), None, StartedEngines::default()) {
            Ok(thread) => self.threads.push(thread),
            Err(_) => {
                self.spares.retire();
                self.spares.remove();
            }
        }
    }

    /// A library's crash ends the run. Its thread never returns, so nobody waits for it.
    fn report_crash(&mut self, place: usize) {
        let WorkerThread { worker_state, alive } = &mut self.threads[place];
        let Some(how) = worker_state.crash.take() else { return };
        *alive = bounded(0).1;
        let Some(task) = worker_state.state().task.take() else { return };
        let (engine, place) = library_search(worker_state, &task)
            .unwrap_or_else(|| ("a library".into(), "between games".into()));
        (task.report)(Err(Cause::LibraryCrashed { engine, how, place }.aborted()));
    }

    /// Nothing tells whose thread it was, so each library that is searching is named.
    fn report_stray_crash(&self) {
        let busy = self.threads.iter().map(|thread| &*thread.worker_state);
        let reporter = |worker: &WorkerState| Some(Arc::clone(&worker.state().task.as_ref()?.report));
        let Some(report) = busy.clone().find_map(reporter) else { return };
        let Some(how) = os::STRAY_CRASH.take() else { return };
        // Sound searches end meanwhile, and the one that waits for the crashed thread does not.
        let searches = || -> Vec<_> {
            busy.clone().filter_map(|worker| library_search(worker, worker.state().task.as_ref()?)).collect()
        };
        let earlier = searches();
        thread::sleep(WATCH_INTERVAL);
        let (mut engines, mut places): (Vec<_>, Vec<_>) =
            searches().into_iter().filter(|search| earlier.contains(search)).unzip();
        engines.sort();
        engines.dedup();
        if engines.is_empty() {
            (engines, places) = (vec!["a library".into()], vec!["outside a search".into()]);
        }
        let (engine, place) = (format!("a thread of {}", engines.join(" or ")), places.join(" or "));
        report(Err(Cause::LibraryCrashed { engine, how, place }.aborted()));
    }

    fn replace_if_stuck(&mut self, place: usize, awake_since: Instant) {
        let worker_state = Arc::clone(&self.threads[place].worker_state);
        let mut state = worker_state.state();
        let Some(task) = &state.task else { return };
        let report = Arc::clone(&task.report);
        let timeout = task.active_run.setup.startup_timeout.get();
        let rest = if let Some(forfeited) =
            worker_state.scoresheet.take_if_stuck(&task.job.opening, awake_since)
        {
            state.task.take().map(|mut task| {
                task.games.push(forfeited);
                task
            })
        } else if state
            .building_since
            .is_some_and(|since| since.max(awake_since).elapsed() > building_limit(timeout))
        {
            state.task = None;
            let error = Error::aborted(format!("an engine did not start within {} s", timeout.as_secs_f64()));
            report(Err(error));
            None
        } else {
            return;
        };
        drop(state);
        match self.spawn_worker(place, rest, StartedEngines::default()) {
            Ok(thread) => self.threads[place] = thread,
            Err(error) => report(Err(error)),
        }
    }
}

/// The name of the library that the worker is waiting for in process, and where it is searching.
fn library_search(worker: &WorkerState, task: &Task) -> Option<(String, String)> {
    let (side, game) = worker.scoresheet.waiting_for(&task.job.opening)?;
    let engine = &task.active_run.setup.engines[task.job.seatings.get(task.games.len())?[side.index()]];
    let moves: Vec<String> = game.moves().iter().map(|&played| game.start().uci(played)).collect();
    let (position, start) = (game.position().fen(), game.start().fen());
    let place = format!("in {position} (position fen {start} moves {})", moves.join(" "));
    (engine.source.is_library() && engine.source.child_bundle().is_none())
        .then(|| (engine.name.clone(), place))
}

/// A game may need to end two engines and start two, each within its own limit.
fn building_limit(startup_timeout: Duration) -> Duration {
    2 * (startup_timeout + STOP_GRACE)
}

/// The error for a panic of our own on a worker's thread.
pub(super) fn worker_failed(panic: Box<dyn std::any::Any + Send>) -> Error {
    Error::aborted(format!("a worker failed: {}", panic_message(&*panic)))
}
