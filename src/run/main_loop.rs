//! The one loop: jobs from the mode to the workers, and their games back in order to the recorder.

use std::time::{Duration, Instant};

use super::modes::{Mode, Next};
use super::recorder::Recorder;
use super::{Plan, RunEvent};
use crate::base::{Error, Notice, NoticeQueue};
use crate::model::{Job, Status};
use crate::workers::{ClusterUpdate, Window, Workforce};

/// The longest that the loop goes without checking the clock, the disk and the user.
const TICK: Duration = Duration::from_millis(50);
/// How long the last checks of the workers may go on once play has had to stop.
const CHECKS_OVERRUN: Duration = Duration::from_secs(5);

/// Plays `first` and then the mode's jobs. The outer error is the disk's; after the inner one the
/// records are whole. `new_mode` makes the mode as it is before any game.
pub(super) fn play(
    recorder: &mut Recorder<'_>,
    workforce: Box<dyn Workforce>,
    mut first: Option<Job>,
    plan: &Plan<'_>,
    notices: &NoticeQueue,
    new_mode: &dyn Fn() -> Result<Box<dyn Mode>, Error>,
) -> Result<Result<Status, Error>, Error> {
    let mut main_loop = MainLoop {
        recorder,
        window: Window::new(workforce),
        plan,
        notices,
        began: Instant::now(),
        barred: Vec::new(),
    };
    loop {
        let mut end = main_loop.play_jobs(first)?;
        if let Some(Ok(status @ (Status::Finished | Status::OutOfOpenings | Status::OutOfTime))) = end {
            end = Some(
                main_loop
                    .await_checks()?
                    .map(|is_interrupted| if is_interrupted { Status::Interrupted } else { status }),
            );
        }
        main_loop.take_news()?;
        let barred = std::mem::take(&mut main_loop.barred);
        if barred.is_empty()
            && let Some(end) = end
        {
            return Ok(end);
        }
        main_loop.window.start_over();
        first = main_loop.recorder.count_again(new_mode()?, &barred, plan)?;
        if let Some(failure @ Err(_)) = end {
            return Ok(failure);
        }
    }
}

struct MainLoop<'a, 'b> {
    recorder: &'a mut Recorder<'b>,
    window: Window,
    plan: &'a Plan<'a>,
    notices: &'a NoticeQueue,
    began: Instant,
    /// Workers whose games must be taken out of the records.
    barred: Vec<String>,
}

impl MainLoop<'_, '_> {
    /// `None` as soon as a worker is barred.
    fn play_jobs(&mut self, first: Option<Job>) -> Result<Option<Result<Status, Error>>, Error> {
        let (mut first, mut is_pausing) = (first.map(Next::Job), false);
        while self.barred.is_empty() {
            let Self { recorder, window, plan, .. } = self;
            if let Some(end) = recorder.mode.early_stop() {
                return Ok(Some(end));
            }
            if !is_pausing && recorder.observer.wants_to_pause() {
                is_pausing = true;
                window.take_back();
            }
            while !is_pausing && window.has_room() {
                match first.take().unwrap_or_else(|| recorder.mode.next_job()) {
                    Next::Job(job) => window.submit(job),
                    Next::Wait if window.is_empty() => {
                        return Ok(Some(Err(Error::aborted(
                            "the run waits for a result, but no game is being played",
                        ))));
                    }
                    Next::Wait | Next::Soon => break,
                    Next::Done(status) => return Ok(Some(Ok(status))),
                }
            }
            if recorder.observer.wants_to_stop() || (is_pausing && window.is_empty()) {
                return Ok(Some(Ok(Status::Interrupted)));
            }
            if plan.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Some(Ok(Status::OutOfTime)));
            }
            match window.next(TICK) {
                Ok(Some(played)) => recorder.record(played, &plan.settings.setup)?,
                Ok(None) => {}
                Err(failure) => return Ok(Some(Err(failure))),
            }
            self.take_news()?;
        }
        Ok(None)
    }

    /// Waits until the workers have been checked, one is barred, or the time is up. True if it was told to stop.
    fn await_checks(&mut self) -> Result<Result<bool, Error>, Error> {
        let (is_checking, deadline) = (self.window.check_workers(), self.plan.deadline);
        let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline + CHECKS_OVERRUN);
        while is_checking && !self.take_news()? && self.barred.is_empty() && !is_late() {
            if self.recorder.observer.wants_to_stop() {
                return Ok(Ok(true));
            }
            if let Err(failure) = self.window.idle(TICK / 10) {
                return Ok(Err(failure));
            }
        }
        Ok(Ok(false))
    }

    /// Passes on all that is not a game. Returns whether that includes the end of the workers' checks.
    fn take_news(&mut self) -> Result<bool, Error> {
        let (recorder, mut are_checked) = (&mut *self.recorder, false);
        while let Some(update) = self.window.update() {
            match update {
                ClusterUpdate::Notice(notice) if notice.is_warning() => {
                    recorder.warn_and_store(&Notice::Cluster(notice))?
                }
                ClusterUpdate::Notice(notice) => recorder.tell(RunEvent::Notice(&Notice::Cluster(notice))),
                ClusterUpdate::SetAside(played) => recorder.set_aside(*played, &self.plan.settings.setup)?,
                ClusterUpdate::Workers(workers) => recorder.set_workers(workers),
                ClusterUpdate::Barred { worker, has_counted } => {
                    self.barred.extend((has_counted || recorder.was_resumed).then_some(worker))
                }
                ClusterUpdate::Disputed(workers) => recorder.set_disputed(workers)?,
                ClusterUpdate::Checked => are_checked = true,
            }
        }
        self.notices.take_all().for_each(|notice| recorder.warn(&notice));
        recorder.flush_if_due()?;
        recorder.tell(RunEvent::Tick);
        recorder.report_if_wanted(self.began.elapsed());
        Ok(are_checked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::FrontEnd;
    use crate::engines::Version;
    use crate::model::{EngineSpec, Row, Settings, Summary};
    use crate::run::modes::RunStatus;
    use crate::run::starts::Starts;
    use crate::run::state::RunState;
    use crate::workers::LocalWorkforce;

    const JOBS: u64 = 12;

    /// Chooses each opening by the length of the game before, as a tuner chooses by results.
    struct Adaptive {
        starts: Starts,
        state: RunState,
        handed_out: u64,
        next_opening: u64,
        /// The mode waits for one job more than it has handed out.
        is_faulty: bool,
    }

    impl Mode for Adaptive {
        fn next_job(&mut self) -> Next {
            if self.state.jobs < self.handed_out + u64::from(self.is_faulty) {
                return Next::Wait;
            }
            if self.handed_out == JOBS {
                return Next::Done(Status::Finished);
            }
            self.handed_out += 1;
            let opening = self.starts.opening(self.next_opening);
            Next::Job(Job::new(self.handed_out - 1, opening, [[0, 1], [1, 0]]))
        }

        fn absorb(&mut self, rows: &[Row]) {
            assert_eq!(rows[0].opening, Some(self.starts.opening(self.next_opening).number));
            self.next_opening += u64::from(rows[0].plies.unwrap());
            self.state.add_pair(rows);
        }

        fn state(&self) -> &RunState {
            &self.state
        }

        fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
            self.state.describe(now.status, warnings)
        }
    }

    fn play_adaptive(threads: usize, is_faulty: bool) -> Result<Summary, Error> {
        let engines = vec![EngineSpec::builtin(Version::Random); 2];
        let settings = Settings { seed: 1, ..crate::run::request::Request::default().settings(engines)? };
        let starts = Starts::load(&settings)?;
        let state = RunState::new(&settings, starts.len(), None);
        let mode = Box::new(Adaptive { starts, state, handed_out: 0, next_opening: 0, is_faulty });
        let workforce = LocalWorkforce::start(settings.setup.clone(), threads, Default::default(), None)?;
        let (front_end, observer) = (FrontEnd::Library, &mut ());
        let mut recorder = Recorder::new(mode, None, &settings.record, front_end, observer);
        let plan = Plan {
            settings: &settings,
            openings: 1,
            concurrency: threads,
            deadline: None,
            end_of_time: None,
        };
        let no_mode = || Err(Error::aborted("no worker is barred on one machine"));
        let status =
            play(&mut recorder, Box::new(workforce), None, &plan, &NoticeQueue::default(), &no_mode)??;
        Ok(recorder.conclude(Ok(status), Duration::ZERO)?.summary)
    }

    #[test]
    fn a_mode_that_waits_for_results_plays_the_same_games_at_any_concurrency() {
        let [alone, together] = [1, 4].map(|threads| play_adaptive(threads, false).unwrap());
        assert_eq!((alone.games(), alone.status()), (2 * JOBS, Some(Status::Finished)));
        assert_eq!(alone.fingerprint(), together.fingerprint());
    }

    #[test]
    fn waiting_for_nothing_is_an_error_and_not_a_hang() {
        assert!(play_adaptive(1, true).unwrap_err().to_string().contains("no game is being played"));
    }
}
