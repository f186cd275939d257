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
    /// In a tuning, each engine's values for the options that [`GameSettings::tuned`](super::GameSettings::tuned) names.
    pub(crate) values: Option<Arc<[Vec<f64>; 2]>>,
    /// What a cluster's worker multiplies the clocks by.
    pub(crate) clock_scale: Option<f64>,
}

impl Job {
    pub(crate) fn new(index: u64, opening: Opening, seatings: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self { index, opening, seatings: seatings.into_iter().collect(), values: None, clock_scale: None }
    }

    /// Two games of the first two engines, with the colours swapped. A probe numbers its jobs itself.
    pub(crate) fn pair(opening: Opening) -> Self {
        Self::new(0, opening, [[0, 1], [1, 0]])
    }

    pub(crate) fn against_itself(engine: usize, opening: Opening) -> Self {
        Self::new(0, opening, [[engine; 2]])
    }
}

/// A job's games.
#[derive(Clone, Debug)]
pub(crate) struct Played {
    pub(crate) job: Job,
    pub(crate) games: Vec<GameRecord>,
    pub(crate) worker: Arc<str>,
    /// One for each game. Their numbers are 0 before [`Self::number_from`].
    pub(crate) rows: ArrayVec<Row, 2>,
    /// One for each game, if the run writes `games.pgn`.
    pub(crate) movetexts: Vec<Vec<u8>>,
}

/// Writes a game's moves as `games.pgn` has them.
pub(crate) type MovetextWriter = Box<dyn Fn(&Opening, &GameRecord) -> Vec<u8> + Send + Sync>;

impl Played {
    pub(crate) fn new(job: Job, games: Vec<GameRecord>, worker: Arc<str>) -> Self {
        let row = |(&seating, game)| Row::new(&job, seating, game, &worker);
        let rows = job.seatings.iter().zip(&games).map(row).collect();
        Self { job, games, worker, rows, movetexts: Vec::new() }
    }

    /// Each workforce calls it, so that local workers can do this work on their own threads.
    pub(crate) fn with_movetexts(mut self, write_moves: Option<&MovetextWriter>) -> Self {
        if let Some(write_moves) = write_moves {
            self.movetexts = self.games.iter().map(|game| write_moves(&self.job.opening, game)).collect();
        }
        self
    }

    /// The engines that forfeited a game, with the games.
    pub(crate) fn forfeits(&self) -> impl Iterator<Item = (usize, &GameRecord)> {
        let games = self.job.seatings.iter().zip(&self.games);
        games.filter_map(|(seating, game)| Some((seating[game.outcome.fault.as_ref()?.side.index()], game)))
    }

    /// Gives the games their numbers in the run.
    pub(crate) fn number_from(&mut self, first: u64) {
        self.rows.iter_mut().zip(first..).for_each(|(row, number)| row.game = number);
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.rows.iter().zip(&self.games).map(|(row, game)| Entry { row, opening: &self.job.opening, game })
    }

    /// The engine at fault in each crash, stall and illegal move.
    pub(crate) fn failed_engines(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().filter_map(Row::failed_engine)
    }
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
