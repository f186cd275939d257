//! One thread that plays one job after another.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::StartedEngines;
use super::engine_pool::EnginePool;
use super::instance::WorkerContext;
use super::spares::Spares;
use super::suspension::Suspensions;
use crate::base::os::CrashFlag;
use crate::base::{Cause, Error, Notice, NoticeQueue, lock};
use crate::model::{GameSettings, Job};
use crate::referee::{GameRecord, Referee, Scoresheet, Termination};

/// An idle worker looks this often whether its engines' run is over.
const IDLE_CHECK: Duration = Duration::from_millis(200);
/// Time for the signal that ends a suspension to reach its handler, on whichever thread.
const SIGNAL_DELAY: Duration = Duration::from_millis(10);

const MOST_SUSPENSIONS: u32 = 10;

/// One run, as its workers see it.
pub(crate) struct ActiveRun {
    pub(crate) setup: GameSettings,
    pub(crate) cancelled: AtomicBool,
    notices: NoticeQueue,
}

impl ActiveRun {
    pub(crate) fn new(setup: GameSettings, notices: NoticeQueue) -> Arc<Self> {
        Arc::new(Self { setup, cancelled: AtomicBool::new(false), notices })
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

/// A job with its games, or why it could not be played.
type Report = Result<(Job, Vec<GameRecord>), Error>;
pub(crate) type Reporter = Arc<dyn Fn(Report) + Send + Sync>;

/// A job, with those of its games that are already played.
pub(super) struct Task {
    pub(super) active_run: Arc<ActiveRun>,
    pub(super) report: Reporter,
    pub(super) job: Job,
    pub(super) games: Vec<GameRecord>,
}

/// What a worker is doing, where the watchdog can see it and take it over.
#[derive(Default)]
pub(super) struct WorkerState {
    state: Mutex<CurrentTask>,
    pub(super) scoresheet: Scoresheet,
    pub(super) crash: CrashFlag,
}

#[derive(Default)]
pub(super) struct CurrentTask {
    pub(super) task: Option<Task>,
    pub(super) building_since: Option<Instant>,
    /// A task that a spare worker could not play, for the watchdog to queue again.
    pub(super) returned: Option<Task>,
}

impl WorkerState {
    pub(super) fn state(&self) -> MutexGuard<'_, CurrentTask> {
        lock(&self.state)
    }
}

pub(super) struct Worker {
    /// From 1.
    pub(super) slot: usize,
    pub(super) is_spare: bool,
    pub(super) spares: Arc<Spares>,
    pub(super) worker_state: Arc<WorkerState>,
    pub(super) tasks: Receiver<Task>,
    pub(super) suspensions: Arc<Suspensions>,
}

impl Worker {
    /// Works until the pool closes or the watchdog gives up on this thread.
    pub(super) fn run(&self, mut first: Option<Task>, started: StartedEngines) {
        let mut engine_pool = EnginePool::new(started);
        let mut serving: Option<Arc<ActiveRun>> = None;
        while !self.is_retired() {
            match first.take().map_or_else(|| self.tasks.recv_timeout(IDLE_CHECK), Ok) {
                Ok(task) if task.active_run.is_cancelled() => {}
                Ok(task) => {
                    let previous = serving.replace(Arc::clone(&task.active_run));
                    if previous.is_some_and(|previous| !Arc::ptr_eq(&previous, &task.active_run)) {
                        engine_pool.shut_down_all();
                    }
                    if self.play(task, &mut engine_pool).is_none() {
                        break;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {
                    if serving.take_if(|active_run| active_run.is_cancelled()).is_some() {
                        engine_pool.shut_down_all();
                    }
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        engine_pool.shut_down_all();
    }

    /// `None` if the watchdog took the task, or is to take it.
    fn play(&self, task: Task, engine_pool: &mut EnginePool) -> Option<()> {
        let (active_run, job, played) = (Arc::clone(&task.active_run), task.job.clone(), task.games.len());
        self.worker_state.state().task = Some(task);
        for &seating in &job.seatings[played..] {
            match self.play_game(&active_run, &job, seating, engine_pool) {
                Ok(Some(game)) => self.worker_state.state().task.as_mut()?.games.push(game),
                Ok(None) if self.is_retired() => {
                    let mut state = self.worker_state.state();
                    state.returned = state.task.take();
                    return None;
                }
                Ok(None) => return self.worker_state.state().task.take().map(drop),
                Err(error) => {
                    let task = self.worker_state.state().task.take()?;
                    (task.report)(Err(error));
                    return Some(());
                }
            }
        }
        let task = self.worker_state.state().task.take()?;
        (task.report)(Ok((task.job, task.games)));
        Some(())
    }

    fn is_retired(&self) -> bool {
        self.is_spare && self.spares.are_retired()
    }

    /// An engine that fails among spare threads may only have lacked what their engines took, such as a
    /// GPU's memory. So they are retired, and the game is played again without them.
    fn retire_spares(&self, active_run: &ActiveRun, failure: String) {
        self.spares.retire();
        active_run.notices.push(Notice::FailedAmongAddedGames(failure));
        if !self.is_spare {
            self.spares.await_retirement(&active_run.cancelled);
        }
    }

    fn was_suspended(&self, since: Instant) -> bool {
        std::thread::sleep(SIGNAL_DELAY);
        self.suspensions.awake_since() > since
    }

    fn play_game(
        &self,
        active_run: &ActiveRun,
        job: &Job,
        seating: [usize; 2],
        engine_pool: &mut EnginePool,
    ) -> Result<Option<GameRecord>, Error> {
        let ActiveRun { setup, cancelled, notices } = active_run;
        let referee = Referee { rules: &setup.rules, scoresheet: &self.worker_state.scoresheet, cancelled };
        let timed = seating.iter().any(|&engine| setup.engines[engine].limits.is_timed());
        for attempt in 0..MOST_SUSPENSIONS {
            if self.is_retired() {
                return Ok(None);
            }
            let (first_try, had_spares) = (attempt == 0, self.spares.exist());
            let is_crowded = || (had_spares || self.spares.exist()) && !active_run.is_cancelled();
            let building = Instant::now();
            self.worker_state.state().building_since = Some(building);
            let seats =
                engine_pool.seat(WorkerContext { setup, cancelled, notices, slot: self.slot }, seating, job);
            self.worker_state.state().building_since = None;
            if seats.is_err() && is_crowded() {
                self.retire_spares(active_run, "an engine did not start".into());
                continue;
            }
            if seats.is_err() && first_try && self.was_suspended(building) {
                continue;
            }
            let began = Instant::now();
            let game = referee.play(&job.opening, &mut seats?);
            engine_pool.stop_pondering(cancelled);
            let Some(mut game) = game else { return Ok(None) };
            engine_pool.placement.note_game(game.plies.len(), began.elapsed());
            if let Some(fault) = &mut game.outcome.fault {
                let engine = seating[fault.side.index()];
                fault.evidence = engine_pool.remove_faulty(engine);
                if matches!(game.outcome.termination, Termination::Crash | Termination::Stall) && is_crowded()
                {
                    self.retire_spares(
                        active_run,
                        format!("{} crashed or stalled", setup.engines[engine].name),
                    );
                    continue;
                }
            }
            let spoilt = match game.outcome.fault {
                Some(_) => self.was_suspended(began),
                // Without a clock a suspension spoils only the times, which are worth one more try.
                None => (timed || first_try) && self.suspensions.awake_since() > began,
            };
            if !engine_pool.drop_if_changed(setup)? && !spoilt {
                std::thread::sleep(setup.handling.pause.get());
                return Ok(Some(game));
            }
        }
        Err(Cause::SuspendedTooOften { times: MOST_SUSPENSIONS }.aborted())
    }
}
