//! Jobs, and the games that come back for them.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::Row;
use crate::base::Forfeit;
use crate::formats::Opening;
use crate::referee::GameRecord;

/// The unit of work: the games that one worker plays from one opening.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// The place in the schedule, from 0.
    pub(crate) index: u64,
    pub(crate) opening: Opening,
    /// For each game, the engines that have White and Black.
    pub(crate) seatings: ArrayVec<[usize; 2], 2>,
    /// In a tuning, each engine's values for the options that [`Setup::tuned`](super::Setup::tuned) names.
    pub(crate) values: Option<Arc<[Vec<f64>; 2]>>,
}

impl Job {
    pub(crate) fn new(index: u64, opening: Opening, seatings: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self { index, opening, seatings: seatings.into_iter().collect(), values: None }
    }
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

/// One game with everything that the records say about it.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) row: &'a Row,
    pub(crate) opening: &'a Opening,
    pub(crate) game: &'a GameRecord,
}

impl Entry<'_> {
    /// The game's fault, if it had one.
    pub(crate) fn forfeit(&self, names: &[String]) -> Option<Forfeit> {
        let fault = self.game.outcome.fault.as_ref()?;
        Some(Forfeit {
            game: self.row.game,
            engine: names[self.row.engine(fault.side)].clone(),
            termination: self.game.outcome.termination.as_str(),
            detail: fault.printable_detail(),
        })
    }
}
