//! How a program that links the library watches a run, and stops it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::{Error, FrontEnd};
use crate::model::{Snapshot, Summary};
use crate::run::{Observer, Run, RunEvent};
use crate::stats::Counts;

/// A run's figures while it plays.
#[derive(Clone, Debug)]
pub struct Progress(Snapshot);

impl Progress {
    /// The games so far, with those from before a resume.
    pub fn games(&self) -> u64 {
        self.0.games
    }

    /// The most games that the run will play, if that is set.
    pub fn planned_games(&self) -> Option<u64> {
        self.0.planned_games
    }

    /// The first engine's results, if there are two engines.
    pub fn counts(&self) -> Option<Counts> {
        self.0.head_to_head.map(|pairing| pairing.counts())
    }

    /// The log-likelihood ratio, if there is a test.
    pub fn llr(&self) -> Option<f64> {
        self.0.test.map(|test| test.llr)
    }
}

type Show = dyn Fn(&Progress) + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Watcher {
    pub(super) show: Option<Arc<Show>>,
    pub(super) cancelled: Arc<AtomicBool>,
}

impl fmt::Debug for Watcher {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Watcher")
    }
}

impl Watcher {
    pub(super) fn play(mut self, run: Result<Run, Error>) -> Result<Summary, Error> {
        run.and_then(|run| run.play(FrontEnd::Library, &mut self))
            .and_then(|conclusion| conclusion.failure.map_or(Ok(conclusion.summary), Err))
            .map_err(|error| error.worded_for(FrontEnd::Library))
    }
}

impl Observer for Watcher {
    fn observe(&mut self, event: RunEvent<'_>, snapshot: &dyn Fn() -> Snapshot) {
        if let (RunEvent::Games(_), Some(show)) = (event, &self.show) {
            show(&Progress(snapshot()));
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
