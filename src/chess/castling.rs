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
    #[inline]
    pub(super) fn can_castle(&self, us: Color, king: Square, rook: Square) -> bool {
        self.open_castling_path(king, rook).is_some_and(|path| {
            path.into_iter().all(|square| !self.is_attacked(square, !us, self.occupied()))
        })
    }

    /// The squares that the king would cross and reach, unless a piece is in the way or, as
    /// happens in Chess960, the rook must stay to shield the king.
    #[inline(always)]
    pub(super) fn open_castling_path(&self, king: Square, rook: Square) -> Option<Bitboard> {
        if attacks::between(king, rook).intersects(self.occupied()) {
            return None;
        }
        let (king_to, rook_to) = destinations(king, rook);
        let path = attacks::between(king, king_to) | king_to;
        let blocked = (path | rook_to).intersects(self.occupied() ^ king ^ rook);
        if blocked || self.pinned.contains(rook) { None } else { Some(path) }
    }
}
