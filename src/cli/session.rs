//! A run in a terminal or a log: what is shown, what stops it, and its exit code.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::progress::Progress;
use super::{Exit, output};
use crate::error::Error;
use crate::os;
use crate::records::{Status, Summary};
use crate::run::{Ledger, Observer, Run};
use crate::stats::Verdict;

const OUTPUT_CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Session {
    json: bool,
    stop: Arc<AtomicBool>,
    progress: Option<Progress>,
    output_checked_at: Instant,
}

impl Session {
    pub(super) fn new(json: bool) -> Result<Self, Error> {
        let stop =
            os::stop_requests().map_err(|cause| Error::aborted(format!("cannot handle signals: {cause}")))?;
        Ok(Self { json, stop, progress: None, output_checked_at: Instant::now() })
    }

    pub(super) fn play(mut self, run: Run) -> Result<Exit, Error> {
        let folder = run.folder().map(|folder| folder.display().to_string()).unwrap_or_default();
        let conclusion = run.play(&mut self);
        if let Some(progress) = self.progress.take() {
            progress.finish();
        }
        let resume = || {
            output::note(format_args!(
                "Continue with: runner resume {}",
                shlex::try_quote(&folder).unwrap_or_default()
            ))
        };
        let conclusion = conclusion.inspect_err(|_| resume())?;
        output::print_summary(&conclusion.summary, self.json)?;
        output::note(format_args!("Records are in {folder}"));
        if matches!(conclusion.summary.status, Some(Status::Interrupted | Status::OutOfTime)) {
            resume();
        }
        conclusion.failure.map_or_else(|| Ok(exit_code(&conclusion.summary)), Err)
    }
}

fn exit_code(summary: &Summary) -> Exit {
    match (summary.status, summary.sprt.map(|sprt| sprt.verdict)) {
        (Some(Status::Interrupted), _) => Exit::Interrupted,
        (_, None | Some(Verdict::H1)) => Exit::Success,
        (_, Some(Verdict::H0)) => Exit::Rejected,
        (_, Some(_)) => Exit::Inconclusive,
    }
}

impl Observer for Session {
    fn started(&mut self, run: &Run) {
        let settings = run.settings();
        let engines =
            settings.setup.engines.iter().map(|engine| format!("{} ({})", engine.name, engine.limits));
        output::note(format_args!(
            "{}: {} openings, seed {}, concurrency {}",
            engines.collect::<Vec<_>>().join(" vs "),
            run.schedule().starts().len(),
            settings.seed,
            run.concurrency()
        ));
        if let games @ 1.. = run.ledger().tally.games() {
            output::note(format_args!("Resuming after {games} games"));
        }
        self.progress = Some(Progress::start(run));
    }

    fn progress(&mut self, ledger: &Ledger) {
        if let Some(progress) = &mut self.progress {
            progress.update(ledger);
        }
    }

    fn warn(&mut self, warning: &str) {
        let show = || output::note(format_args!("warning: {warning}"));
        match &self.progress {
            Some(progress) => progress.interrupt(show),
            None => show(),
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
