//! A run in a terminal or a log: what is shown, what stops it, and its exit code.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::managed::Managed;
use super::progress::Progress;
use super::time_estimate::TimeEstimate;
use super::{Exit, ci, output};
use crate::base::{Error, FrontEnd, os, plural};
use crate::model::{GateRules, Settings, Snapshot, Status, Summary};
use crate::run::{Conclusion, Host, Observer, Plan, Run, RunEvent};
use crate::stats::{Sprt, StopRule};

/// The engines that a run's first line lists.
const MOST_NAMED: usize = 8;
const OUTPUT_CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Session {
    json: bool,
    /// Another run starts if this one passes, and only the last prints JSON.
    pub(super) is_followed: bool,
    stop: Arc<AtomicBool>,
    games: u64,
    progress: Option<Progress>,
    time_estimate: Option<TimeEstimate>,
    output_checked_at: Instant,
    managed: Option<Managed>,
}

impl Session {
    pub(super) fn new(json: bool) -> Result<Self, Error> {
        let stop = stop_requests()?;
        Ok(Self {
            json,
            is_followed: false,
            stop,
            games: 0,
            progress: None,
            time_estimate: None,
            output_checked_at: Instant::now(),
            managed: Managed::from_environment(),
        })
    }

    pub(super) fn stop_flag(&self) -> &AtomicBool {
        &self.stop
    }

    fn tell(&self, line: impl std::fmt::Display) {
        match &self.progress {
            Some(progress) => progress.interrupt(|| output::note(line)),
            None => output::note(line),
        }
    }

    pub(super) fn play(mut self, mut run: Run) -> Result<Exit, Error> {
        if let Some(managed) = &mut self.managed {
            run.limit_cores(managed.await_cores(&self.stop));
        }
        let folder = run.folder().map(|folder| folder.display().to_string()).unwrap_or_default();
        let conclusion = run.play(FrontEnd::CommandLine, &mut self);
        self.progress.take().into_iter().for_each(|progress| progress.finish(self.games));
        let conclusion = conclusion.inspect_err(|error| {
            if !error.has_lost_records() {
                tell_how_to_resume(&folder);
            }
        })?;
        // The service resumes it, so its log is to have no verdict yet.
        if self.managed.is_some() && conclusion.summary.status == Some(Status::Interrupted) {
            output::note(format_args!("Paused after {} games", conclusion.summary.games));
            return Ok(Exit::Interrupted);
        }
        let has_passed = conclusion.failure.is_none() && exit_code(&conclusion.summary) == Exit::Success;
        if self.json && self.is_followed && has_passed {
            let summary = &conclusion.summary;
            summary.gate.iter().for_each(|outcome| ci::publish_outcome(summary, outcome, true));
            output::note(format_args!("{summary}Records are in {folder}"));
            return Ok(Exit::Success);
        }
        conclude(conclusion, &folder, self.json)
    }

    /// For a run that shards are to play.
    pub(super) fn prepare(self, run: Run) -> Result<Exit, Error> {
        let folder = run.folder().map(|folder| folder.display().to_string()).unwrap_or_default();
        tell_method(run.settings());
        match run.hand_to_shards(FrontEnd::CommandLine, &self.stop, &mut Notices) {
            Err(_) if self.stop.load(Ordering::Relaxed) => Ok(Exit::Interrupted),
            conclusion => conclude(conclusion?, &folder, self.json),
        }
    }
}

/// Shows nothing of a run but its notices.
pub(super) struct Notices;

impl Observer for Notices {
    fn observe(&mut self, event: RunEvent<'_>, _: &dyn Fn() -> Snapshot) {
        if let RunEvent::Notice(notice) = event {
            output::note(output::notice_line(notice));
        }
    }
}

/// Shows the result, and what to do next.
pub(super) fn conclude(
    Conclusion { summary, failure, data }: Conclusion,
    folder: &str,
    json: bool,
) -> Result<Exit, Error> {
    output::print_summary(&summary, json)?;
    match (&summary.gate, &failure) {
        (Some(_), Some(failure)) => ci::publish_error(failure),
        (Some(outcome), None) => ci::publish_outcome(&summary, outcome, json),
        (None, _) => {}
    }
    output::note(format_args!("Records are in {folder}"));
    let advice = data.and_then(|format| format.shuffle_advice(&Path::new(folder).join(format.file_name())));
    advice.into_iter().for_each(output::note);
    if matches!(summary.status, Some(Status::Interrupted | Status::OutOfTime)) {
        tell_how_to_resume(folder);
    } else if summary.next_wave.is_some() {
        let folder = output::shell_line(&[folder]);
        output::note(format_args!(
            "On machine M of N: runner shard {folder} M/N\nThen: runner merge {folder} part-*"
        ));
    }
    failure.map_or_else(|| Ok(exit_code(&summary)), Err)
}

fn tell_how_to_resume(folder: &str) {
    output::note(format_args!("Continue with: {}", output::shell_line(&["runner", "resume", folder])));
}

fn tell_method(settings: &Settings) {
    if let Some(look) = settings.gate.as_ref().and_then(|gate| gate.first_look.as_ref()) {
        output::note(format_args!("Testing with {}", look.text()));
    }
}

pub(super) fn stop_requests() -> Result<Arc<AtomicBool>, Error> {
    os::stop_requests().map_err(|cause| Error::aborted(format!("cannot handle signals: {cause}")))
}

/// For work that tells the terminal what it does, and ends once `stop` is set.
pub(super) fn host(stop: &AtomicBool) -> Host<'_> {
    Host { stop, tell: &output::note, ..Host::quiet(FrontEnd::CommandLine) }
}

fn exit_code(summary: &Summary) -> Exit {
    match (summary.status, summary.is_success()) {
        (Some(Status::Interrupted), _) => Exit::Interrupted,
        (Some(Status::AwaitingShards), _) | (_, None) => Exit::Inconclusive,
        (_, Some(true)) => Exit::Success,
        (_, Some(false)) => Exit::Rejected,
    }
}

/// The line with which a run begins.
fn opening_line(&Plan { settings, openings, concurrency, .. }: &Plan<'_>) -> String {
    let engines = settings.setup.engines.iter().map(|engine| {
        format!("{} ({}{})", engine.name, engine.limits, if engine.ponder { ", pondering" } else { "" })
    });
    let engines: Vec<String> = engines.collect();
    let random_plies = settings.kind.random_plies().map(|plies| format!(" + {plies} random plies"));
    let place = match &settings.cluster {
        Some(cluster) => format!("on {}", cluster.address),
        None => format!("concurrency {concurrency}"),
    };
    let openings = match settings.kind.self_play().and_then(|options| options.genfens.as_ref()) {
        Some(_) => "its own openings".into(),
        None => format!("{openings} opening{}", plural(openings)),
    };
    format!(
        "{}: {openings}{}, seed {}, {place}",
        match engines.len() {
            ..=2 => engines.join(" vs "),
            3..=MOST_NAMED => engines.join(", "),
            count => format!("{} and {} more", engines[0], count - 1),
        },
        random_plies.unwrap_or_default(),
        settings.seed,
    )
}

fn fitted_line(test: Sprt) -> Option<String> {
    let games = StopRule::new(test).largest_games().filter(|_| test.is_fit())?;
    Some(format!("The test is fitted to {games} games: [{}, 0] normalized Elo", test.elo0()))
}

impl Observer for Session {
    fn observe(&mut self, event: RunEvent<'_>, snapshot: &dyn Fn() -> Snapshot) {
        if let Some(managed) = &mut self.managed {
            managed.observe(event, snapshot, self.progress.as_ref());
        }
        match event {
            RunEvent::Started(plan) => {
                let games = snapshot().games;
                tell_method(plan.settings);
                output::note(opening_line(plan));
                if games > 0 {
                    output::note(format_args!("Resuming after {games} games"));
                }
                let needs_test = plan.settings.gate.as_ref().is_none_or(GateRules::expects_test);
                plan.settings
                    .sprt
                    .filter(|_| needs_test)
                    .and_then(fitted_line)
                    .into_iter()
                    .for_each(output::note);
                self.time_estimate = plan.settings.gate.is_some().then(|| TimeEstimate::new(plan, games));
                self.time_estimate
                    .iter_mut()
                    .filter_map(|estimate| estimate.before_play(plan))
                    .for_each(output::note);
                self.progress = Some(Progress::start(plan, games));
            }
            RunEvent::WentBack(plan) => {
                self.progress = Some(Progress::start(plan, snapshot().games));
                self.time_estimate = None;
            }
            RunEvent::Games(_) | RunEvent::Report(..) => {}
            RunEvent::Notice(notice) => self.tell(output::notice_line(notice)),
            RunEvent::Tick => {
                self.progress.iter_mut().for_each(|progress| progress.update(snapshot));
                for line in self
                    .time_estimate
                    .as_mut()
                    .map(|time_estimate| time_estimate.lines(&snapshot()))
                    .unwrap_or_default()
                {
                    self.tell(line);
                }
            }
            RunEvent::Stopped => self.games = snapshot().games,
        }
    }

    fn wants_to_pause(&mut self) -> bool {
        self.managed.as_mut().is_some_and(Managed::has_other_share)
    }

    fn wants_report(&mut self) -> bool {
        self.managed.as_mut().is_some_and(Managed::is_report_due)
    }

    fn wants_to_stop(&mut self) -> bool {
        if self.output_checked_at.elapsed() >= OUTPUT_CHECK_INTERVAL {
            self.output_checked_at = Instant::now();
            self.stop.fetch_or(os::output_is_closed(), Ordering::Relaxed);
        }
        self.stop.load(Ordering::Relaxed)
    }
}
