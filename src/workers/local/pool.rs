//! Worker threads, and the watchdog that replaces one that a player has hung.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::Vetted;
use super::suspension::Suspensions;
use super::worker::{Desk, Report, Reporter, Table, Task, Worker};
use crate::base::{Error, os};
use crate::engines::STOP_GRACE;
use crate::model::Job;
use crate::referee::panic_message;

const PATROL_INTERVAL: Duration = Duration::from_millis(100);
/// Pipes and logs for two engines, and those that starting one holds for a moment.
const FILES_PER_WORKER: u64 = 20;
/// The size of a main thread's stack, which is what a plugged-in engine was written for.
const STACK_BYTES: usize = 8 << 20;
/// Time for workers to notice the end and for their engines to quit or be killed.
const CLOSING_TIME: Duration = STOP_GRACE.saturating_add(Duration::from_secs(1));

/// Dropping the pool waits briefly for its threads, so cancel their tables first.
pub(crate) struct Pool {
    /// The queue, and a channel whose closing tells the watchdog to close down.
    open: Option<(Sender<Task>, Sender<()>)>,
    watchdog: Option<JoinHandle<()>>,
}

impl Pool {
    /// `vetted` must be engines of the first table that the pool is given.
    pub(crate) fn start(threads: usize, mut vetted: Vetted) -> Result<Self, Error> {
        let (queue, tasks) = unbounded();
        let (closer, closed) = bounded(0);
        let mut crew = Crew { tasks, suspensions: Arc::new(Suspensions::watch()), members: Vec::new() };
        for place in 0..threads {
            crew.members.push(crew.hire(place, None, std::mem::take(&mut vetted))?);
        }
        let watchdog = thread::Builder::new().name("watchdog".into()).spawn(move || crew.watch(&closed));
        Ok(Self { open: Some((queue, closer)), watchdog: Some(watchdog.map_err(Error::no_thread)?) })
    }

    pub(crate) fn submit(&self, table: &Arc<Table>, job: Job, report: &Reporter) {
        if let Some((queue, _)) = &self.open {
            // The watchdog holds a receiver for as long as the pool is open.
            let _ = queue.send(Task {
                table: Arc::clone(table),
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

impl Drop for Pool {
    fn drop(&mut self) {
        self.open = None;
        if let Some(watchdog) = self.watchdog.take() {
            let _ = watchdog.join();
        }
    }
}

struct Member {
    desk: Arc<Desk>,
    /// Disconnects when the thread ends. A join could wait for ever.
    alive: Receiver<()>,
}

struct Crew {
    tasks: Receiver<Task>,
    suspensions: Arc<Suspensions>,
    members: Vec<Member>,
}

impl Crew {
    fn hire(&self, place: usize, first: Option<Task>, vetted: Vetted) -> Result<Member, Error> {
        let desk = Arc::<Desk>::default();
        let (living, alive) = bounded::<()>(0);
        let worker = Worker {
            slot: place + 1,
            desk: Arc::clone(&desk),
            tasks: self.tasks.clone(),
            suspensions: Arc::clone(&self.suspensions),
        };
        let work = move || {
            // A fault of our own must end the run, not leave it waiting for this job.
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| worker.run(first, vetted)))
                && let Some(task) = worker.desk.state().task.take()
            {
                let error = Error::aborted(format!("a worker failed: {}", panic_message(&*panic)));
                (task.report)(Report::Failed(error));
            }
            drop(living);
        };
        thread::Builder::new()
            .name("worker".into())
            .stack_size(STACK_BYTES)
            .spawn(work)
            .map_err(Error::no_thread)?;
        Ok(Member { desk, alive })
    }

    fn watch(mut self, closed: &Receiver<()>) {
        while closed.recv_timeout(PATROL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let awake_since = self.suspensions.awake_since();
            for place in 0..self.members.len() {
                self.relieve_if_stuck(place, awake_since);
            }
        }
        let deadline = Instant::now() + CLOSING_TIME;
        for member in &self.members {
            let _ = member.alive.recv_deadline(deadline);
        }
    }

    fn relieve_if_stuck(&mut self, place: usize, awake_since: Instant) {
        let desk = Arc::clone(&self.members[place].desk);
        let mut state = desk.state();
        let Some(task) = &state.task else { return };
        let report = Arc::clone(&task.report);
        let patience = task.table.setup.startup_timeout.get();
        let rest = if let Some(forfeited) = desk.scoresheet.seize_if_stuck(&task.job.opening, awake_since) {
            state.task.take().map(|mut task| {
                task.games.push(forfeited);
                task
            })
        } else if state
            .building_since
            .is_some_and(|since| since.max(awake_since).elapsed() > building_limit(patience))
        {
            state.task = None;
            let error =
                Error::aborted(format!("an engine did not start within {} s", patience.as_secs_f64()));
            report(Report::Failed(error));
            None
        } else {
            return;
        };
        drop(state);
        match self.hire(place, rest, Vetted::default()) {
            Ok(member) => self.members[place] = member,
            Err(error) => report(Report::Failed(error)),
        }
    }
}

/// Seating may dismiss two engines and start two, each within its own limit.
fn building_limit(startup_timeout: Duration) -> Duration {
    2 * (startup_timeout + STOP_GRACE)
}
