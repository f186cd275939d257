//! Castling, by the rules of Chess960, which include those of standard chess.

use super::{Bitboard, Color, File, Position, Square, attacks};

/// Where the king and the rook end up.
#[inline(always)]
pub(super) fn destinations(king: Square, rook: Square) -> (Square, Square) {
    let (king_file, rook_file) = if rook > king { (File::G, File::F) } else { (File::C, File::D) };
    (Square::new(king_file, king.rank()), Square::new(rook_file, king.rank()))
}

impl Position {
    /// The rooks with which `color` keeps the right to castle.
    #[inline(always)]
    pub(super) fn castling_rooks_of(&self, color: Color) -> Bitboard {
        self.castling_rooks & Bitboard::first_rank(color)
    }

    /// Whether a king that is not in check can castle now with a rook that has the right.
    #[inline(always)]
    pub(super) fn can_castle(&self, us: Color, king: Square, rook: Square) -> bool {
        if attacks::between(king, rook).intersects(self.occupied()) {
            return false;
        }
        let (king_to, rook_to) = destinations(king, rook);
        // Without the rook, since in Chess960 it may be shielding the king's destination.
        let others = self.occupied() ^ king ^ rook;
        let king_path = attacks::between(king, king_to) | king_to;
        if (king_path | rook_to).intersects(others) {
            return false;
        }
        for square in king_path {
            if self.is_attacked(square, !us, others) {
                return false;
            }
        }
        true
    }
}
