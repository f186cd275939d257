//! The pieces that a move takes off the board and puts on it.

use super::{Move, Piece, PieceKind, Position, Square, castling};

impl Position {
    /// The one or two pieces that a legal move lifts, the moving one first. With
    /// [`added_by`](Self::added_by), this is the update of an NNUE accumulator.
    ///
    /// ```
    /// use chess_runner::chess::{Position, Variant};
    ///
    /// let position = Position::from_fen("4k3/8/8/3pP3/8/8/8/4K3 w - d6", Variant::Standard)?;
    /// let squares = position.removed_by(position.parse_san("exd6")?).map(|(_, square)| square.to_string());
    /// assert!(squares.eq(["e5", "d5"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn removed_by(&self, mv: Move) -> impl Iterator<Item = (Piece, Square)> + use<> {
        let us = self.side_to_move;
        let second = if mv.is_en_passant() { mv.to().offset(-us.pawn_step()) } else { mv.to() };
        let mover = (Piece::new(us, self.occupant(mv.from())), mv.from());
        std::iter::once(mover).chain(self.piece_at(second).map(|piece| (piece, second)))
    }

    /// The piece that a legal move sets down, and then the rook if it castles.
    #[inline(always)]
    pub fn added_by(&self, mv: Move) -> impl Iterator<Item = (Piece, Square)> + use<> {
        let ours = |kind| Piece::new(self.side_to_move, kind);
        let castled = mv.is_castling().then(|| castling::destinations(mv.from(), mv.to()));
        let mover = ours(mv.promotion().unwrap_or(self.occupant(mv.from())));
        let rook = castled.map(|(_, square)| (ours(PieceKind::Rook), square));
        std::iter::once((mover, castled.map_or(mv.to(), |(square, _)| square))).chain(rook)
    }
}
