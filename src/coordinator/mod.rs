//! Hands out a schedule's jobs, and gives back their games in schedule order.

mod instance;
mod local;
mod placement;
mod pool;

mod roster;

mod suspension;
mod vet;
mod window;
mod worker;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use local::{LocalWorkforce, default_concurrency, games_in_memory};
pub(crate) use pool::{Pool, allow_pipes};
pub(crate) use vet::{Vetted, vet};
pub(crate) use window::Window;
pub(crate) use worker::{Report, Table};

use crate::cluster_notice::ClusterNotice;
use crate::error::Error;
use crate::records::WorkerStatus;
use crate::referee::GameRecord;

/// The unit of work: the games that one worker plays from one opening.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// The place in the schedule, from 0.
    pub(crate) index: u64,
    pub(crate) opening: crate::openings::Opening,
    /// For each game, the engines that have White and Black.
    pub(crate) seatings: arrayvec::ArrayVec<[usize; 2], 2>,
}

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
