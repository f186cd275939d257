//! How one game went, in a few hundred bytes: what the diagnosis takes from its moves.
//!
//! It holds only what `games.pgn` does, so a stored game gives the same course as it did when it was played.

use super::{MoveReport, ScoreSide, TurningPoint};
use crate::chess::{Color, Move, Position};
use crate::engines::Score;
use crate::formats::Opening;
use crate::model::PonderHits;
use crate::referee::{GameRecord, GameResult};

/// A game is followed in this many stretches of moves after the book. The last has no end.
pub(crate) const STRETCHES: usize = 8;
pub(crate) const MOVES_A_STRETCH: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Course {
    /// By colour.
    pub(super) stretches: [[Stretch; STRETCHES]; 2],
    pub(crate) scores: ScoreCourse,
    /// By colour, if either side pondered.
    pub(crate) ponder_hits: Option<Box<[PonderHits; 2]>>,
}

/// One side's sums over some moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stretch {
    pub(super) moves: u16,
    /// Searches that found a mate are left out of the depth, since they can report any.
    pub(super) moves_with_depth: u16,
    pub(super) depth: f32,
    pub(super) millis: f32,
    pub(super) nodes: f32,
}

/// The part of a course that depends on whose side the scores are from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ScoreCourse {
    /// By colour, each from its own side.
    pub(super) lowest: [Option<i32>; 2],
    /// `None` for a draw, or without scores.
    pub(super) turning_point: Option<TurningPoint>,
}

/// A game from the end of its book on.
#[derive(Clone, Copy)]
pub(crate) struct PlayedMoves<'a> {
    pub(crate) start: &'a Position,
    pub(crate) book_plies: usize,
    pub(crate) reports: &'a [MoveReport],
    pub(crate) score_side: ScoreSide,
    pub(crate) result: GameResult,
}

impl PlayedMoves<'_> {
    pub(super) fn mover(&self, ply: usize) -> Color {
        if ply.is_multiple_of(2) { self.start.side_to_move() } else { !self.start.side_to_move() }
    }

    /// From the mover's side.
    pub(super) fn score(&self, ply: usize) -> Option<i32> {
        self.score_side.for_mover(self.reports[ply].score?, self.mover(ply))
    }
}

impl Course {
    /// `move_at` gives the move of a ply in its position. It is asked only as far as the game must be replayed.
    pub(crate) fn new(game: PlayedMoves<'_>, move_at: impl Fn(usize, &Position) -> Option<Move>) -> Self {
        let mut stretches = [[Stretch::default(); STRETCHES]; 2];
        let mut ponder_hits: Option<Box<[PonderHits; 2]>> = None;
        for (ply, report) in game.reports.iter().enumerate() {
            if let Some(is_hit) = report.ponder_hit {
                ponder_hits.get_or_insert_default()[game.mover(ply).index()].add_move(is_hit);
            }
            let stretch =
                &mut stretches[game.mover(ply).index()][(ply / 2 / MOVES_A_STRETCH).min(STRETCHES - 1)];
            stretch.moves = stretch.moves.saturating_add(1);
            stretch.millis += report.micros as f32 / 1000.0;
            stretch.nodes += report.nodes as f32;
            if report.depth > 0 && report.score.is_none_or(|score| !Score::means_mate(score)) {
                stretch.moves_with_depth = stretch.moves_with_depth.saturating_add(1);
                stretch.depth += report.depth as f32;
            }
        }
        Self { stretches, ponder_hits, scores: ScoreCourse::new(game, move_at) }
    }

    pub(crate) fn of_record(opening: &Opening, record: &GameRecord) -> Self {
        let reports: Vec<_> = record.plies.iter().map(MoveReport::of_ply).collect();
        let game = PlayedMoves {
            start: &opening.end(),
            book_plies: opening.moves.len(),
            reports: &reports,
            score_side: ScoreSide::Mover,
            result: record.outcome.result,
        };
        Self::new(game, |ply, _| Some(record.plies[ply].played))
    }

    pub(crate) fn mean_depth(&self, side: Color) -> Option<f32> {
        let stretches = self.stretches[side.index()].iter();
        let moves: f32 = stretches.clone().map(|stretch| f32::from(stretch.moves_with_depth)).sum();
        (moves > 0.0).then(|| stretches.map(|stretch| stretch.depth).sum::<f32>() / moves)
    }
}

impl ScoreCourse {
    pub(crate) fn new(game: PlayedMoves<'_>, move_at: impl Fn(usize, &Position) -> Option<Move>) -> Self {
        let lowest = Color::ALL.map(|side| {
            (0..game.reports.len())
                .filter(|&ply| game.mover(ply) == side)
                .filter_map(|ply| game.score(ply))
                .min()
        });
        Self {
            lowest,
            turning_point: (lowest != [None; 2]).then(|| TurningPoint::find(game, move_at)).flatten(),
        }
    }
}
