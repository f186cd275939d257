//! Hands out a schedule's jobs, and gives back their games in schedule order.

mod instance;
mod local;
mod placement;
mod pool;
mod random_starts;
mod roster;
mod schedule;
mod suspension;
mod vet;
mod worker;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use local::{LocalWorkforce, default_concurrency, games_in_memory};
pub(crate) use pool::{Pool, allow_pipes};
pub(crate) use schedule::{Job, Schedule, Starts};
pub(crate) use vet::{Vetted, vet};
pub(crate) use worker::{Report, Table};

use crate::cluster_notice::ClusterNotice;
use crate::error::Error;
use crate::records::WorkerStatus;
use crate::referee::GameRecord;

/// How many times the workforce's demand may lie finished behind one slow job. It bounds memory.
const LOOKAHEAD: usize = 32;

/// A job's games.
#[derive(Clone, Debug)]
pub(crate) struct Played {
    pub(crate) job: Job,
    pub(crate) games: Vec<GameRecord>,
    pub(crate) worker: Arc<str>,
    /// What that worker multiplied the clocks by.
    pub(crate) clock_scale: Option<f64>,
}

/// What a workforce has to say besides games.
pub(crate) enum News {
    Notice(ClusterNotice),
    /// Those that are playing now.
    Workers(Vec<WorkerStatus>),
}

/// Whoever plays the jobs. Dropping it cancels those that are outstanding.
pub(crate) trait Workforce {
    /// How many unfinished jobs keep it busy.
    fn demand(&self) -> usize;

    fn submit(&mut self, job: Job);

    /// A finished job, if one comes in time.
    fn collect(&mut self, patience: Duration) -> Result<Option<Played>, Error>;

    fn news(&mut self) -> Option<News> {
        None
    }
}

pub(crate) struct Coordinator<J> {
    jobs: J,
    workforce: Box<dyn Workforce>,
    /// One place for each job handed out and not yet passed on, in order, with its index.
    window: VecDeque<(u64, Option<Played>)>,
    unfinished: usize,
}

impl<J: Iterator<Item = Job>> Coordinator<J> {
    /// The jobs' indexes must rise.
    pub(crate) fn new(jobs: J, workforce: Box<dyn Workforce>) -> Self {
        Self { jobs, workforce, window: VecDeque::new(), unfinished: 0 }
    }

    /// Hands out more jobs if there is room, and says whether all have been passed on.
    pub(crate) fn is_finished(&mut self) -> bool {
        self.hand_out();
        self.window.is_empty()
    }

    /// The next job in schedule order, if it is finished in time.
    pub(crate) fn next(&mut self, patience: Duration) -> Result<Option<Played>, Error> {
        if let Some(played) = self.next_in_order() {
            return Ok(Some(played));
        }
        if let Some(played) = self.workforce.collect(patience)?
            && let Ok(place) = self.window.binary_search_by_key(&played.job.index, |(index, _)| *index)
        {
            self.unfinished -= usize::from(self.window[place].1.replace(played).is_none());
        }
        Ok(self.next_in_order())
    }

    pub(crate) fn news(&mut self) -> Option<News> {
        self.workforce.news()
    }

    fn next_in_order(&mut self) -> Option<Played> {
        self.window.pop_front_if(|(_, played)| played.is_some())?.1
    }

    fn hand_out(&mut self) {
        let demand = self.workforce.demand().max(1);
        while self.unfinished < demand && self.window.len() < demand * LOOKAHEAD {
            let Some(job) = self.jobs.next() else { break };
            self.window.push_back((job.index, None));
            self.unfinished += 1;
            self.workforce.submit(job);
        }
    }
}
