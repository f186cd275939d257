//! What pieces and captures are worth.

use crate::chess::{Move, PieceKind, Position};

/// By [`PieceKind::index`]. The minor pieces are equal, so that trading them counts as even.
const WORTH: [i32; 6] = [100, 325, 325, 500, 950, 0];

#[inline(always)]
pub(super) fn piece_value(kind: PieceKind) -> i32 {
    WORTH[kind.index()]
}

/// The material that a move takes, and gains by promoting.
#[inline(always)]
pub(super) fn gain(position: &Position, mv: Move) -> i32 {
    let taken = if mv.is_en_passant() {
        piece_value(PieceKind::Pawn)
    } else if mv.is_castling() {
        0
    } else {
        position.kind_at(mv.to()).map_or(0, piece_value)
    };
    taken + mv.promotion().map_or(0, |kind| piece_value(kind) - piece_value(PieceKind::Pawn))
}

/// Whether the mover ends the exchange behind. Pins are ignored.
#[inline(always)]
pub(super) fn loses_material(position: &Position, mv: Move) -> bool {
    !position.exchange_wins(mv, 0, WORTH.first_chunk().expect("the king is the last of six"))
}
