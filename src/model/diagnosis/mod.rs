//! Why a match went as it did, gathered row by row in bounded memory.

mod book;
#[cfg(test)]
mod cause_tests;
mod causes;
mod comparison;
mod course;
mod effort;
mod engine;
mod evidence;
mod lengths;
mod move_report;
mod notable;
mod path;
mod setback;
#[cfg(test)]
pub(crate) mod tests;
mod text;
mod turning_point;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use book::BookFigures;
use book::BookQuality;
pub(crate) use causes::{CAUSES_LOOKED_AT, Cause};
pub(crate) use comparison::{Comparison, Conditions, Searches};
pub(crate) use course::{Course, MOVES_A_STRETCH, PlayedMoves, STRETCHES, ScoreCourse};
pub(crate) use effort::Effort;
pub(crate) use engine::{DRAWN_WIN_ENDINGS, EngineFigures, WINNING_SCORE};
pub(crate) use lengths::Lengths;
pub(crate) use move_report::{MoveReport, ScoreSide};
pub(crate) use notable::{Notable, Why};
use path::Path;
pub(crate) use setback::Setback;
pub(crate) use text::{ending_text, pawns_text, percent, seconds_text, speed_text};
pub(crate) use turning_point::DECISIVE_SCORE;
use turning_point::{Material, Phase, TurningPoint};

use crate::chess::Color;
use crate::model::{Row, Settings};
use crate::referee::Termination;
use crate::stats::Sprt;

const MOST_NOTABLE: usize = 24;
/// Workers past this many share one row.
const MOST_WORKERS: usize = 200;
const OTHER_WORKERS: &str = "(others)";

/// What one worker played, duplicates included.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct WorkerFigures {
    pub(crate) games: u64,
    pub(crate) faults: u64,
    pub(crate) effort: Effort,
}

impl WorkerFigures {
    fn add(&mut self, row: &Row) {
        self.games += 1;
        self.faults += u64::from(row.termination.is_some_and(Termination::is_fault));
        for side in Color::ALL {
            self.effort.add(row, side);
        }
    }
}

/// Once it is [summed up](Self::summed_up), it is small enough to store.
#[derive(Serialize, Deserialize)]
pub(crate) struct Diagnosis<Book = BookQuality> {
    names: Vec<String>,
    pub(crate) test: Option<Sprt>,
    engines: Vec<EngineFigures>,
    workers: BTreeMap<String, WorkerFigures>,
    /// Only of exactly two engines.
    pub(crate) comparison: Option<Comparison>,
    pub(crate) book: Book,
    pub(crate) lengths: Lengths,
    pub(crate) path: Path,
}

impl Diagnosis {
    pub(crate) fn new(names: Vec<String>, test: Option<Sprt>) -> Self {
        Self {
            engines: vec![EngineFigures::default(); names.len()],
            comparison: (names.len() == 2).then(Comparison::default),
            names,
            test,
            workers: BTreeMap::new(),
            book: BookQuality::default(),
            lengths: Lengths::default(),
            path: Path::default(),
        }
    }

    pub(crate) fn of_run(settings: &Settings) -> Self {
        Self::new(settings.setup.names(), settings.sprt).under(Conditions::of_run(settings))
    }

    pub(crate) fn under(mut self, conditions: Conditions) -> Self {
        self.comparison.iter_mut().for_each(|comparison| comparison.conditions = conditions);
        self
    }

    /// Takes the next pair or single game. One that is not `counted` adds only to faults, time
    /// and workers.
    pub(crate) fn add(&mut self, rows: &[Row], counted: bool) {
        if let Some(comparison) = self.comparison.as_mut().filter(|_| counted) {
            comparison.add(rows);
        }
        for row in rows {
            self.add_to_worker(row);
            for side in Color::ALL {
                self.engines[row.engine(side)].add(row, side, counted);
            }
            if counted {
                self.book.add(row);
                self.lengths.add(row);
            }
        }
    }

    fn add_to_worker(&mut self, row: &Row) {
        if let Some(worker) = self.workers.get_mut(&*row.worker) {
            return worker.add(row);
        }
        let has_room = self.workers.len() < MOST_WORKERS;
        let name = if has_room { &row.worker } else { OTHER_WORKERS };
        self.workers.entry(name.to_owned()).or_default().add(row);
    }

    pub(crate) fn summed_up(&self) -> Diagnosis<BookFigures> {
        Diagnosis {
            names: self.names.clone(),
            test: self.test,
            engines: self.engines.clone(),
            workers: self.workers.clone(),
            comparison: self.comparison.clone(),
            book: self.book.figures(),
            lengths: self.lengths.clone(),
            path: self.path.clone(),
        }
    }
}

impl<Book> Diagnosis<Book> {
    pub(crate) fn engines(&self) -> impl Iterator<Item = (&str, &EngineFigures)> + Clone {
        self.names.iter().map(String::as_str).zip(&self.engines)
    }

    /// The name of the engine that is clearly the weaker of two, and why it lost.
    pub(crate) fn causes(&self) -> Option<(&str, Vec<Cause>)> {
        let comparison = self.comparison.as_ref()?;
        comparison.loser().map(|loser| (&*self.names[loser], comparison.causes(loser)))
    }

    /// The engines that threw a win away, the worst first.
    pub(crate) fn engines_that_drew_wins(&self) -> Vec<(&str, &EngineFigures)> {
        let mut engines_that_drew_wins: Vec<_> =
            self.engines().filter(|(_, engine)| engine.drawn_wins() > 0).collect();
        engines_that_drew_wins.sort_by_key(|(_, engine)| std::cmp::Reverse(engine.drawn_wins()));
        engines_that_drew_wins
    }

    /// Empty unless there is more than one to compare.
    pub(crate) fn workers(&self) -> impl Iterator<Item = (&str, &WorkerFigures)> {
        self.workers.iter().filter(|_| self.workers.len() > 1).map(|(name, worker)| (&**name, worker))
    }

    /// The games worth a look, each with its engine's name: causes, faults, thrown wins, then quick wins.
    pub(crate) fn notable(&self) -> Vec<(&str, Notable)> {
        let mut all = Vec::new();
        for (name, engine) in self.engines() {
            all.extend(engine.notable().map(|(rank, notable)| (rank, engine.drawn_wins(), name, notable)));
        }
        let (loser, causes) = self.causes().unwrap_or_default();
        for (place, cause) in causes.iter().enumerate() {
            // They all rank first, so that each cause keeps its games.
            all.extend(cause.examples.iter().map(|example| {
                let why = Why::Cause { place, ply: example.ply };
                (0, 0, loser, Notable { game: example.game, side: example.side, why })
            }));
        }
        // Each engine's best example of each kind comes before any second best.
        all.sort_by_key(|&(rank, .., notable)| (rank, notable.why.kind()));
        all.truncate(MOST_NOTABLE);
        all.sort_by_key(|&(rank, drawn_wins, name, notable)| {
            (notable.why.kind(), std::cmp::Reverse(drawn_wins), name, rank)
        });
        all.into_iter().map(|(.., name, notable)| (name, notable)).collect()
    }

    /// The numbers of those games, in order.
    pub(crate) fn notable_games(&self) -> Vec<u64> {
        let mut games: Vec<u64> = self.notable().iter().map(|(_, notable)| notable.game).collect();
        games.sort_unstable();
        games.dedup();
        games
    }
}
