//! Puts finished jobs back in schedule order.

use std::collections::VecDeque;
use std::time::Duration;

use super::{ClusterUpdate, Workforce};
use crate::base::Error;
use crate::model::{Job, Played};

/// How many times the workforce's demand may lie finished behind one slow job. It bounds memory.
pub(super) const LOOKAHEAD: usize = 32;

/// The jobs that were handed out and have not been passed on.
pub(crate) struct Window {
    workforce: Box<dyn Workforce>,
    /// In order, each with its index.
    jobs: VecDeque<(u64, Option<Played>)>,
    unfinished: usize,
}

impl Window {
    pub(crate) fn new(workforce: Box<dyn Workforce>) -> Self {
        Self { workforce, jobs: VecDeque::new(), unfinished: 0 }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub(crate) fn has_room(&self) -> bool {
        let demand = self.workforce.demand().max(1);
        self.unfinished < demand && self.jobs.len() < demand * LOOKAHEAD
    }

    /// The jobs' indexes must rise.
    pub(crate) fn submit(&mut self, job: Job) {
        self.jobs.push_back((job.index, None));
        self.unfinished += 1;
        self.workforce.submit(job);
    }

    /// Leaves only the jobs that are being played, or have been. Submit none afterwards.
    pub(crate) fn take_back(&mut self) {
        if let Some(first) = self.workforce.take_back() {
            self.jobs.retain(|&(index, _)| index < first);
        }
    }

    /// The next job in schedule order, if it is finished in time.
    pub(crate) fn next(&mut self, timeout: Duration) -> Result<Option<Played>, Error> {
        if let Some(played) = self.next_in_order() {
            return Ok(Some(played));
        }
        if let Some(played) = self.workforce.collect(timeout)?
            && let Ok(place) = self.jobs.binary_search_by_key(&played.job.index, |(index, _)| *index)
        {
            self.unfinished -= usize::from(self.jobs[place].1.replace(played).is_none());
        }
        Ok(self.next_in_order())
    }

    /// Forgets every job, so that the indexes can begin again.
    pub(crate) fn start_over(&mut self) {
        self.workforce.start_over();
        (self.jobs, self.unfinished) = Default::default();
    }

    pub(crate) fn check_workers(&mut self) -> bool {
        self.workforce.check_workers()
    }

    /// Waits this long at most, and drops any job that finishes.
    pub(crate) fn idle(&mut self, timeout: Duration) -> Result<(), Error> {
        self.workforce.collect(timeout).map(drop)
    }

    pub(crate) fn update(&mut self) -> Option<ClusterUpdate> {
        self.workforce.update()
    }

    fn next_in_order(&mut self) -> Option<Played> {
        self.jobs.pop_front_if(|(_, played)| played.is_some())?.1
    }
}
