//! A game without its moves: all that statistics and diagnosis need. `games.csv` holds all but its course.

use std::sync::Arc;
use std::time::Duration;

use super::Job;
use super::diagnosis::Course;
use super::hash::MovesHash;
use crate::chess::Color;
use crate::referee::{GameRecord, GameResult, Ply, Termination};

/// What is optional here is known in every game that was played here, but not in other tools' files.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Row {
    pub(crate) game: u64,
    pub(crate) pair: Option<u64>,
    pub(crate) opening: Option<u64>,
    /// White's and Black's places in the list of engines.
    pub(crate) engines: [usize; 2],
    pub(crate) result: GameResult,
    pub(crate) termination: Option<Termination>,
    /// Book moves included.
    pub(crate) plies: Option<u32>,
    pub(crate) book_plies: u32,
    /// By colour.
    pub(crate) sides: [SideFigures; 2],
    pub(crate) worker: Arc<str>,
    pub(crate) moves_hash: Option<MovesHash>,
    pub(crate) at_fault: Option<Color>,
    /// The side at fault did not answer even when told to stop.
    pub(crate) unresponsive: bool,
    /// What a cluster's worker multiplied the clocks by.
    pub(crate) clock_scale: Option<f32>,
    /// From the game's moves, unless it was an engine's against itself.
    pub(crate) course: Option<Arc<Course>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SideFigures {
    /// Zero nodes or time means unknown.
    pub(crate) nodes: u64,
    pub(crate) time: Duration,
    /// The engine's highest and its last score, in centipawns from its own side.
    pub(crate) peak_score: Option<i32>,
    pub(crate) last_score: Option<i32>,
}

impl SideFigures {
    fn of<'a>(plies: impl Iterator<Item = &'a Ply>) -> Self {
        let mut side = Self::default();
        for ply in plies {
            // Other programs read the column as a signed 64-bit number.
            side.nodes = side.nodes.saturating_add(ply.nodes.unwrap_or(0)).min(i64::MAX as u64);
            side.time += ply.time;
            if let Some(score) = ply.score {
                side.last_score = Some(score.as_centipawns());
                side.peak_score = side.peak_score.max(side.last_score);
            }
        }
        side
    }
}

impl Row {
    /// The game's number is 0 until the run gives it one.
    pub(super) fn new(job: &Job, engines: [usize; 2], record: &GameRecord, worker: &Arc<str>) -> Self {
        let opening = &job.opening;
        let sides = Color::ALL.map(|side| SideFigures::of(record.plies_of(side, opening)));
        let fault = record.outcome.fault.as_ref();
        Self {
            game: 0,
            pair: (job.seatings.len() == 2).then_some(job.index + 1),
            opening: Some(opening.number),
            engines,
            result: record.outcome.result,
            termination: Some(record.outcome.termination),
            plies: Some((opening.moves.len() + record.plies.len()) as u32),
            book_plies: opening.moves.len() as u32,
            sides,
            worker: Arc::clone(worker),
            moves_hash: Some(MovesHash::of(&opening.start, record.moves(opening))),
            clock_scale: job.clock_scale.map(|scale| scale as f32),
            at_fault: fault.map(|fault| fault.side),
            unresponsive: fault.is_some_and(|fault| fault.unresponsive),
            course: (engines[0] != engines[1]).then(|| Arc::new(Course::of_record(opening, record))),
        }
    }

    pub(crate) fn engine(&self, side: Color) -> usize {
        self.engines[side.index()]
    }

    /// What that engine scored here: 0 for a loss, 1 for a draw, 2 for a win.
    pub(crate) fn half_points(&self, engine: usize) -> usize {
        self.result.half_points(if self.engine(Color::White) == engine { Color::White } else { Color::Black })
    }

    /// A crash, a stall or an illegal move, as opposed to a plain loss on time.
    pub(crate) fn is_failure(&self) -> bool {
        self.termination.is_some_and(Termination::is_fault)
            && (self.termination != Some(Termination::TimeForfeit) || self.unresponsive)
    }

    /// The engine at fault, if the game [is a failure](Self::is_failure).
    pub(crate) fn failed_engine(&self) -> Option<usize> {
        self.at_fault.filter(|_| self.is_failure()).map(|side| self.engine(side))
    }
}
