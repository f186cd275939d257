//! A run in a terminal or a log: what is shown, what stops it, and its exit code.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::outlook::Outlook;
use super::progress::Progress;
use super::{Exit, ci, output};
use crate::coordinator::WorkerStatus;
use crate::error::Error;
use crate::os;
use crate::records::{GateReason, Status, Summary};
use crate::run::{Ledger, Observer, Run};
use crate::stats::Verdict;

const OUTPUT_CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Session {
    json: bool,
    stop: Arc<AtomicBool>,
    progress: Option<Progress>,
    outlook: Option<Outlook>,
    output_checked_at: Instant,
}

impl Session {
    pub(super) fn new(json: bool) -> Result<Self, Error> {
        let stop = stop_requests()?;
        Ok(Self { json, stop, progress: None, outlook: None, output_checked_at: Instant::now() })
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

    pub(super) fn play(mut self, run: Run) -> Result<Exit, Error> {
        let folder = run.folder().map(|folder| folder.display().to_string()).unwrap_or_default();
        let gate = run.settings().gate.clone();
        let conclusion = run.play(&mut self);
        if let Some(progress) = self.progress.take() {
            progress.finish();
        }
        let resume = || {
            output::note(format_args!(
                "Continue with: {}",
                output::shell_line(&["runner", "resume", &folder])
            ))
        };
        let conclusion = conclusion.inspect_err(|_| resume())?;
        output::print_summary(&conclusion.summary, self.json)?;
        match (&conclusion.failure, gate, &conclusion.summary.gate) {
            (Some(failure), Some(_), _) => ci::publish_error(failure),
            (None, Some(rules), Some(outcome)) => {
                ci::publish_outcome(&conclusion.summary, outcome, rules.command.as_deref(), self.json);
            }
            _ => {}
        }
        output::note(format_args!("Records are in {folder}"));
        if matches!(conclusion.summary.status, Some(Status::Interrupted | Status::OutOfTime)) {
            resume();
        }
        conclusion.failure.map_or_else(|| Ok(exit_code(&conclusion.summary)), Err)
    }
}

pub(super) fn stop_requests() -> Result<Arc<AtomicBool>, Error> {
    os::stop_requests().map_err(|cause| Error::aborted(format!("cannot handle signals: {cause}")))
}

fn exit_code(summary: &Summary) -> Exit {
    if summary.status == Some(Status::Interrupted) {
        return Exit::Interrupted;
    }
    match (&summary.gate, summary.sprt.map(|sprt| sprt.verdict)) {
        (Some(gate), _) if gate.passed => Exit::Success,
        (Some(gate), _) if gate.reason != GateReason::Inconclusive => Exit::Rejected,
        (None, None | Some(Verdict::H1)) => Exit::Success,
        (None, Some(Verdict::H0)) => Exit::Rejected,
        _ => Exit::Inconclusive,
    }
}

impl Observer for Session {
    fn started(&mut self, run: &Run) {
        let settings = run.settings();
        let engines =
            settings.setup.engines.iter().map(|engine| format!("{} ({})", engine.name, engine.limits));
        let openings = match run.schedule().starts().len() {
            1 => "1 opening".into(),
            many => format!("{many} openings"),
        };
        let random_plies =
            settings.event.self_play().map(|self_play| format!(" + {} random plies", self_play.random_plies));
        output::note(format_args!(
            "{}: {openings}{}, seed {}, {}",
            engines.collect::<Vec<_>>().join(if settings.setup.engines.len() == 2 { " vs " } else { ", " }),
            random_plies.unwrap_or_default(),
            settings.seed,
            settings.cluster.as_ref().map_or_else(
                || format!("concurrency {}", run.concurrency()),
                |cluster| format!("on {}", cluster.address)
            )
        ));
        if let games @ 1.. = run.ledger().tally.games() {
            output::note(format_args!("Resuming after {games} games"));
        }
        self.progress = Some(Progress::start(run));
        self.outlook = Outlook::of(run);
    }

    fn progress(&mut self, ledger: &Ledger) {
        if let Some(progress) = &mut self.progress {
            progress.update(ledger);
        }
        for line in self.outlook.as_mut().map(|outlook| outlook.news(ledger)).unwrap_or_default() {
            self.tell(line);
        }
    }

    fn warn(&mut self, warning: &str) {
        self.tell(format_args!("warning: {warning}"));
    }

    fn notice(&mut self, notice: &str) {
        self.tell(notice);
    }

    fn workers(&mut self, workers: Vec<WorkerStatus>) {
        if let Some(progress) = &mut self.progress {
            progress.show_workers(workers);
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        if self.output_checked_at.elapsed() >= OUTPUT_CHECK_INTERVAL {
            self.output_checked_at = Instant::now();
            self.stop.fetch_or(os::output_is_closed(), Ordering::Relaxed);
        }
        self.stop.load(Ordering::Relaxed)
    }
}
