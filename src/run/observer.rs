//! How a front end watches a run.

use std::time::Instant;

use crate::base::Notice;
use crate::model::{Entry, Settings, Snapshot};
use crate::output::report::Report;

pub(crate) trait Observer {
    /// `snapshot` copies the run's figures, so call it only when they are to be shown.
    fn observe(&mut self, event: RunEvent<'_>, snapshot: &dyn Fn() -> Snapshot);

    fn wants_to_stop(&mut self) -> bool {
        false
    }

    /// Whether to stop once the games in play have ended.
    fn wants_to_pause(&mut self) -> bool {
        false
    }

    /// Whether to send [`RunEvent::Report`] now. It takes some milliseconds to make.
    fn wants_report(&mut self) -> bool {
        false
    }
}

/// No one is watching.
#[cfg(test)]
impl Observer for () {
    fn observe(&mut self, _: RunEvent<'_>, _: &dyn Fn() -> Snapshot) {}
}

#[derive(Clone, Copy)]
pub(crate) enum RunEvent<'a> {
    Started(&'a Plan<'a>),
    /// A barred worker's games, and all after them, have been taken out. The snapshot has what is left.
    WentBack(&'a Plan<'a>),
    /// One job's games, in schedule order. The snapshot includes them.
    Games(&'a [Entry<'a>]),
    Notice(&'a Notice),
    /// Comes after each job, and several times a second in between.
    Tick,
    /// The report as it would be if the run ended here. A run with a folder also sends its last one.
    Report(&'a Report),
    /// No more games will come.
    Stopped,
}

/// What is about to be played.
pub(crate) struct Plan<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) openings: u64,
    pub(crate) concurrency: usize,
    /// When play ends, and when the time limit does, which is a little later.
    pub(crate) deadline: Option<Instant>,
    pub(crate) end_of_time: Option<Instant>,
}
