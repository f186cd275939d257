//! A bisection: pairs between the commits whose results tell most about which one lost strength.
//!
//! A pair that repeats an earlier one's moves is no evidence, whichever commits played it.

use std::ops::RangeInclusive;

use super::{Mode, Next, RunStatus};
use crate::base::{Error, Notice};
use crate::model::bisect::Bisection;
use crate::model::{BisectOptions, Job, Row, Settings, Snapshot, Status, Summary};
use crate::run::starts::Starts;
use crate::run::state::{LEAST_WORTH, RunState};
use crate::stats::bisect::Bisector;

pub(super) struct Bisect {
    options: BisectOptions,
    /// The places of the commits in each of the bisector's steps.
    steps: Vec<RangeInclusive<usize>>,
    bisector: Bisector,
    starts: Starts,
    next: u64,
    /// The distinct pairs of the present pass through the book.
    new_pairs: u64,
    is_out_of_openings: bool,
    state: RunState,
}

impl Bisect {
    pub(super) fn new(settings: &Settings, options: &BisectOptions, starts: Starts) -> Result<Self, Error> {
        let steps = options.steps(settings.setup.engines.len())?;
        let commits: Vec<usize> = steps.iter().map(|step| step.clone().count()).collect();
        let pairs = settings.games.map(|games| games.div_ceil(2));
        let mut state = RunState::new(settings, starts.len(), pairs.map(|pairs| pairs.saturating_mul(2)));
        state.planned_jobs = pairs;
        Ok(Self {
            options: options.clone(),
            steps,
            bisector: Bisector::new(&commits),
            starts,
            next: 0,
            new_pairs: 0,
            is_out_of_openings: false,
            state,
        })
    }

    fn end(&self) -> Option<Status> {
        if self.bisector.answer().is_some() || self.state.jobs_left() == 0 {
            return Some(Status::Finished);
        }
        self.is_out_of_openings.then_some(Status::OutOfOpenings)
    }

    fn bisection(&self) -> Bisection {
        Bisection::new(&self.options, &self.steps, &self.bisector)
    }
}

impl Mode for Bisect {
    fn next_job(&mut self) -> Next {
        let is_wanted = self.state.planned_jobs.is_none_or(|jobs| self.next < jobs);
        let Some([older, newer]) = self.bisector.pairing(self.next).filter(|_| is_wanted) else {
            return self.end().map_or(Next::Wait, Next::Done);
        };
        // No two pairings share an opening until the book is used up, since similar commits would play alike from it.
        let job = Job::new(self.next, self.starts.opening(self.next), [[newer, older], [older, newer]]);
        self.next += 1;
        Next::Job(job)
    }

    fn absorb(&mut self, rows: &[Row]) {
        let (is_distinct, newer) = (self.state.add_pair(rows), rows[0].engines[0]);
        self.bisector.add(is_distinct.then(|| rows.iter().map(|row| row.half_points(newer)).sum()));
        self.new_pairs += u64::from(is_distinct);
        if self.state.jobs.is_multiple_of(self.state.openings) {
            let new_pairs = std::mem::take(&mut self.new_pairs);
            self.is_out_of_openings = (new_pairs as f64) < LEAST_WORTH * self.state.openings as f64;
        }
    }

    fn idle_warning(&self, slots: usize) -> Option<Notice> {
        let (most, slots) = (self.bisector.lead(), slots as u64);
        (most < slots).then_some(Notice::BisectionIdlesCores { most, slots })
    }

    fn state(&self) -> &RunState {
        &self.state
    }

    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
        self.state.describe(now.status, warnings).with_bisection(self.bisection())
    }

    fn early_stop(&self) -> Option<Result<Status, Error>> {
        self.state.fault_error().map(Err).or_else(|| self.end().map(Ok))
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            head_to_head: None,
            likeliest: Some(self.bisection().progress_text()),
            ..self.state.snapshot()
        }
    }
}
