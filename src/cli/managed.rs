//! A run that the service has started: it plays on the cores that it is given, and keeps its live files.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::progress::Progress;
use crate::base::os;
use crate::model::Snapshot;
use crate::run::RunEvent;
use crate::service::live::{self, Live};

const SHARE_INTERVAL: Duration = Duration::from_millis(50);
const REPORT_INTERVAL: Duration = Duration::from_secs(1);
/// Reports take at most one part in this many of the loop's time.
const REPORT_SHARE: u32 = 50;

pub(super) struct Managed {
    folder: PathBuf,
    cores: usize,
    share_read_at: Instant,
    report_due: Instant,
    deadline: Option<Instant>,
}

impl Managed {
    pub(super) fn from_environment() -> Option<Self> {
        let (folder, now) = (os::own_variable(live::FOLDER_VARIABLE)?.into(), Instant::now());
        Some(Self { folder, cores: 0, share_read_at: now, report_due: now, deadline: None })
    }

    pub(super) fn await_cores(&mut self, stop: &AtomicBool) -> usize {
        while live::read_share(&self.folder).map(|cores| self.cores = cores).is_none()
            && !stop.load(Ordering::Relaxed)
        {
            std::thread::sleep(SHARE_INTERVAL);
        }
        self.cores
    }

    /// If so the run pauses, and the service resumes it with its new share.
    pub(super) fn has_other_share(&mut self) -> bool {
        if self.share_read_at.elapsed() < SHARE_INTERVAL {
            return self.cores == 0;
        }
        self.share_read_at = Instant::now();
        self.cores == 0 || live::read_share(&self.folder).is_some_and(|cores| cores != self.cores)
    }

    pub(super) fn is_report_due(&mut self) -> bool {
        let now = Instant::now();
        let is_due = now >= self.report_due;
        if is_due {
            self.report_due = now;
        }
        is_due
    }

    pub(super) fn observe(
        &mut self,
        event: RunEvent<'_>,
        snapshot: &dyn Fn() -> Snapshot,
        progress: Option<&Progress>,
    ) {
        match (event, progress) {
            (RunEvent::Started(plan), _) => self.deadline = plan.end_of_time,
            (RunEvent::Report(report), Some(progress)) => {
                let (snapshot, now) = (snapshot(), Instant::now());
                let left = progress.seconds_left(&snapshot, now);
                let live = Live {
                    summary: report.summary.clone(),
                    planned_games: snapshot.planned_games,
                    games_a_second: progress.rate(snapshot.games),
                    seconds_left: left.map(|left| left.median),
                    seconds_left_range: left.map(|left| [left.low, left.high]),
                    seconds_to_limit: self
                        .deadline
                        .map(|end| end.saturating_duration_since(now).as_secs_f64()),
                    workers: snapshot.workers,
                };
                live::write_report(&self.folder, report);
                live.write(&self.folder);
                self.report_due += REPORT_INTERVAL.max(REPORT_SHARE * self.report_due.elapsed());
            }
            _ => {}
        }
    }
}
