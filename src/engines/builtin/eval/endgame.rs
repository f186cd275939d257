//! Endings in which one side has no pawns: which cannot be won, and how to win the others.

use super::placement::{coordinates, inwardness};
use crate::chess::{Color, PieceKind, Position};
use crate::engines::builtin::exchange::piece_value;

/// The smallest lead that usually wins without pawns: more than a minor piece.
const WINNING_LEAD: i32 = 400;

/// Corrects a value, given and returned from White's side.
#[inline(always)]
pub(super) fn adjust(position: &Position, value: i32) -> i32 {
    let leader = if value > 0 { Color::White } else { Color::Black };
    let pawnless = |side| position.pieces(side, PieceKind::Pawn).is_empty();
    if !pawnless(leader) && !pawnless(!leader) {
        return value;
    }
    let (force, defence) = (piece_material(position, leader), piece_material(position, !leader));
    let knights = position.pieces(leader, PieceKind::Knight).count() as i32;
    let only_two_knights = knights == 2 && force == 2 * piece_value(PieceKind::Knight);
    if pawnless(leader) && (force - defence < WINNING_LEAD || only_two_knights) {
        value / 8
    } else if pawnless(!leader) && force - defence >= WINNING_LEAD {
        value + value.signum() * mating_progress(position, leader, force)
    } else {
        value
    }
}

#[inline(always)]
fn piece_material(position: &Position, side: Color) -> i32 {
    let of = |kind| piece_value(kind) * position.pieces(side, kind).count() as i32;
    of(PieceKind::Knight) + of(PieceKind::Bishop) + of(PieceKind::Rook) + of(PieceKind::Queen)
}

/// Rewards driving the defending king to a corner, and following it with one's own.
#[inline(always)]
fn mating_progress(position: &Position, leader: Color, force: i32) -> i32 {
    let (file, rank) = coordinates(position.king(!leader));
    let (own_file, own_rank) = coordinates(position.king(leader));
    let closeness = 14 - (file - own_file).abs() - (rank - own_rank).abs();
    let lone_bishop_and_knight = force == piece_value(PieceKind::Bishop) + piece_value(PieceKind::Knight)
        && !position.pieces(leader, PieceKind::Knight).is_empty();
    let cornered = match position.pieces(leader, PieceKind::Bishop).lowest().map(coordinates) {
        // These two mate only in a corner that the bishop attacks.
        Some((bishop_file, bishop_rank)) if lone_bishop_and_knight => {
            let is_dark = (bishop_file + bishop_rank) % 2 == 0;
            40 * if is_dark { file + rank - 7 } else { file - rank }.abs()
        }
        _ => 20 * (6 - inwardness(file) - inwardness(rank)),
    };
    cornered + 16 * closeness
}
