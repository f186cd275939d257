//! One thread that plays one job after another.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::Vetted;
use super::instance::Venue;
use super::roster::Roster;
use super::suspension::Suspensions;
use crate::base::{Cause, Error};
use crate::model::{Job, Setup};
use crate::referee::{GameRecord, Referee, Scoresheet};

/// An idle worker looks this often whether its engines' run is over.
const IDLE_CHECK: Duration = Duration::from_millis(200);
/// Time for the signal that ends a suspension to reach its handler, on whichever thread.
const SIGNAL_DELAY: Duration = Duration::from_millis(10);

const MOST_SUSPENSIONS: u32 = 10;

/// One run, as its workers see it.
pub(crate) struct Table {
    pub(crate) setup: Setup,
    pub(crate) cancelled: AtomicBool,
}

impl Table {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

pub(crate) enum Report {
    Played(Job, Vec<GameRecord>),
    /// An engine did not start.
    Failed(Error),
}

pub(crate) type Reporter = Arc<dyn Fn(Report) + Send + Sync>;

/// A job, with those of its games that are already played.
pub(super) struct Task {
    pub(super) table: Arc<Table>,
    pub(super) report: Reporter,
    pub(super) job: Job,
    pub(super) games: Vec<GameRecord>,
}

/// What a worker is doing, where the watchdog can see it and take it over.
#[derive(Default)]
pub(super) struct Desk {
    state: Mutex<DeskState>,
    pub(super) scoresheet: Scoresheet,
}

#[derive(Default)]
pub(super) struct DeskState {
    pub(super) task: Option<Task>,
    pub(super) building_since: Option<Instant>,
}

impl Desk {
    pub(super) fn state(&self) -> MutexGuard<'_, DeskState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Worker {
    /// From 1.
    pub(super) slot: usize,
    pub(super) desk: Arc<Desk>,
    pub(super) tasks: Receiver<Task>,
    pub(super) suspensions: Arc<Suspensions>,
}

impl Worker {
    /// Works until the pool closes or the watchdog gives up on this thread.
    pub(super) fn run(&self, mut first: Option<Task>, vetted: Vetted) {
        let mut roster = Roster::new(vetted);
        let mut serving: Option<Arc<Table>> = None;
        loop {
            match first.take().map_or_else(|| self.tasks.recv_timeout(IDLE_CHECK), Ok) {
                Ok(task) if task.table.is_cancelled() => {}
                Ok(task) => {
                    let previous = serving.replace(Arc::clone(&task.table));
                    if previous.is_some_and(|previous| !Arc::ptr_eq(&previous, &task.table)) {
                        roster.disband();
                    }
                    if self.play(task, &mut roster).is_none() {
                        break;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {
                    if serving.take_if(|table| table.is_cancelled()).is_some() {
                        roster.disband();
                    }
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        roster.disband();
    }

    /// `None` if the watchdog took the task.
    fn play(&self, task: Task, roster: &mut Roster) -> Option<()> {
        let (table, job, played) = (Arc::clone(&task.table), task.job.clone(), task.games.len());
        self.desk.state().task = Some(task);
        for &seating in &job.seatings[played..] {
            match self.play_game(&table, &job, seating, roster) {
                Ok(Some(game)) => self.desk.state().task.as_mut()?.games.push(game),
                Ok(None) => return self.desk.state().task.take().map(drop),
                Err(error) => {
                    let task = self.desk.state().task.take()?;
                    (task.report)(Report::Failed(error));
                    return Some(());
                }
            }
        }
        let task = self.desk.state().task.take()?;
        (task.report)(Report::Played(task.job, task.games));
        Some(())
    }

    fn was_suspended(&self, since: Instant) -> bool {
        std::thread::sleep(SIGNAL_DELAY);
        self.suspensions.awake_since() > since
    }

    fn play_game(
        &self,
        table: &Table,
        job: &Job,
        seating: [usize; 2],
        roster: &mut Roster,
    ) -> Result<Option<GameRecord>, Error> {
        let setup = &table.setup;
        let referee =
            Referee { rules: &setup.rules, scoresheet: &self.desk.scoresheet, cancelled: &table.cancelled };
        let timed = seating.iter().any(|&engine| setup.engines[engine].limits.is_timed());
        for attempt in 0..MOST_SUSPENSIONS {
            let first_try = attempt == 0;
            let building = Instant::now();
            self.desk.state().building_since = Some(building);
            let seats = roster.seat(Venue { setup, cancelled: &table.cancelled, slot: self.slot }, seating);
            self.desk.state().building_since = None;
            if seats.is_err() && first_try && self.was_suspended(building) {
                continue;
            }
            let began = Instant::now();
            let Some(mut game) = referee.play(&job.opening, &mut seats?) else { return Ok(None) };
            roster.placement.note_game(game.plies.len(), began.elapsed());
            if let Some(fault) = &mut game.outcome.fault {
                fault.evidence = roster.expel(seating[fault.side.index()]);
            }
            let spoilt = match game.outcome.fault {
                Some(_) => self.was_suspended(began),
                // Without a clock a suspension spoils only the times, which are worth one more try.
                None => (timed || first_try) && self.suspensions.awake_since() > began,
            };
            if !spoilt {
                std::thread::sleep(setup.handling.pause.get());
                return Ok(Some(game));
            }
        }
        Err(Cause::SuspendedTooOften { times: MOST_SUSPENSIONS }.aborted())
    }
}
