//! Where a game was decided, and what was on the board there.

use super::PlayedMoves;
use crate::chess::{Color, Move, PieceKind, Position, attacks};

/// A game is decided once both engines give the winner this many centipawns, and never fewer again.
pub(crate) const DECISIVE_SCORE: i32 = 200;

/// An attack is looked for in this many plies before the turning point, and after it.
const ATTACK_PLIES: [usize; 2] = [4, 12];
/// The winner's moves among those after which it must be attacking.
const ATTACKING_MOVES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Opening,
    Middlegame,
    Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Material {
    /// Before the ending.
    Queens,
    NoQueens,
    QueenEnding,
    RookAndMinorEnding,
    RookEnding,
    MinorEnding,
    PawnEnding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TurningPoint {
    /// The plies before it, book moves included.
    pub(super) ply: u32,
    pub(super) phase: Phase,
    pub(super) material: Material,
    pub(super) is_king_attack: bool,
}

impl TurningPoint {
    /// `None` for a draw, or if a move is missing. A game that the scores never gave away turns at its end.
    pub(super) fn find(
        game: PlayedMoves<'_>,
        move_at: impl Fn(usize, &Position) -> Option<Move>,
    ) -> Option<Self> {
        let winner = Color::ALL.into_iter().find(|&side| game.result.half_points(side) == 2)?;
        let is_open = |ply: usize| {
            let sign = if game.mover(ply) == winner { 1 } else { -1 };
            game.score(ply).is_some_and(|score| sign * score < DECISIVE_SCORE)
        };
        let plies = game.reports.len();
        let turn = (0..plies).rfind(|&ply| is_open(ply)).map_or(0, |ply| ply + 1);
        let (mut position, mut decided, mut attacking_moves) = (*game.start, *game.start, 0);
        for ply in 0..plies.min(turn + ATTACK_PLIES[1]) {
            position = position.after_legal(move_at(ply, &position)?);
            if ply + 1 == turn {
                decided = position;
            }
            if ply + ATTACK_PLIES[0] >= turn && game.mover(ply) == winner {
                attacking_moves += usize::from(attacks_king(&position, winner));
            }
        }
        let phase = phase(&decided);
        Some(Self {
            ply: (game.book_plies + turn) as u32,
            phase,
            material: material(&decided, phase),
            is_king_attack: attacking_moves >= ATTACKING_MOVES,
        })
    }
}

/// Counts the pieces as a tapered evaluation does: 24 at the start.
fn phase(position: &Position) -> Phase {
    use PieceKind::*;
    let weights = [(Knight, 1), (Bishop, 1), (Rook, 2), (Queen, 4)];
    match weights.into_iter().map(|(kind, weight)| weight * position.by_kind(kind).count()).sum() {
        20u32.. => Phase::Opening,
        11.. => Phase::Middlegame,
        _ => Phase::Ending,
    }
}

fn material(position: &Position, phase: Phase) -> Material {
    let has = |kind| !position.by_kind(kind).is_empty();
    let has_minors = has(PieceKind::Knight) || has(PieceKind::Bishop);
    match (phase == Phase::Ending, has(PieceKind::Queen), has(PieceKind::Rook), has_minors) {
        (false, true, ..) => Material::Queens,
        (false, false, ..) => Material::NoQueens,
        (true, true, ..) => Material::QueenEnding,
        (true, false, true, true) => Material::RookAndMinorEnding,
        (true, false, true, false) => Material::RookEnding,
        (true, false, false, true) => Material::MinorEnding,
        (true, false, false, false) => Material::PawnEnding,
    }
}

/// Whether `side` has a queen, and two pieces that bear on the enemy king or the squares next to it.
fn attacks_king(position: &Position, side: Color) -> bool {
    let mut zone = attacks::king(position.king(!side));
    zone.set(position.king(!side));
    let pieces =
        position.by_color(side) & !(position.by_kind(PieceKind::Pawn) | position.by_kind(PieceKind::King));
    let attackers = pieces.into_iter().filter(|&square| {
        position
            .piece_at(square)
            .is_some_and(|piece| attacks::piece(piece, square, position.occupied()).intersects(zone))
    });
    !position.pieces(side, PieceKind::Queen).is_empty() && attackers.count() >= 2
}
