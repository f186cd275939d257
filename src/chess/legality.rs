//! Questions about a single move, answered without generating the others.

use super::{Bitboard, Color, Move, Piece, PieceKind, Position, Square, attacks, castling};

impl Position {
    /// Whether a move can be played here. It may come from anywhere, such as a cache.
    ///
    /// ```
    /// use chess_runner::chess::Position;
    ///
    /// let start = Position::startpos();
    /// let mv = start.parse_uci("e2e4")?;
    /// assert!(!start.after(mv).unwrap().is_legal(mv));
    /// # Ok::<(), chess_runner::chess::MoveError>(())
    /// ```
    #[inline]
    pub fn is_legal(&self, mv: Move) -> bool {
        let us = self.side_to_move;
        let (from, to) = (mv.from(), mv.to());
        let (ours, occupied, king) = (self.by_color(us), self.occupied(), self.king(us));
        if mv.is_castling() {
            return from == king
                && self.castling_rooks_of(us).contains(to)
                && !self.in_check()
                && self.can_castle(us, king, to);
        }
        if !ours.contains(from) || ours.contains(to) {
            return false;
        }
        let kind = self.occupant(from);
        if mv.is_en_passant() {
            return kind == PieceKind::Pawn
                && self.en_passant == Some(to)
                && attacks::pawn(us, from).contains(to)
                && self.en_passant_is_safe(us, from, to);
        }
        let must_promote = kind == PieceKind::Pawn && Bitboard::PROMOTION_RANKS.contains(to);
        if mv.promotion().is_some() != must_promote {
            return false;
        }
        let reach = match kind {
            PieceKind::King => {
                return attacks::king(from).contains(to) && !self.is_attacked(to, !us, occupied ^ from);
            }
            PieceKind::Pawn => {
                let one = Bitboard::square(from).offset(us.pawn_step()) & !occupied;
                let two = (one & Bitboard::third_rank(us)).offset(us.pawn_step()) & !occupied;
                one | two | attacks::pawn(us, from) & occupied
            }
            _ => attacks::piece(Piece::new(us, kind), from, occupied),
        };
        (reach & self.check_mask(king)).contains(to)
            && (!self.pinned.contains(from) || attacks::line(king, from).contains(to))
    }

    /// The squares that capture or block the checker: all if there is no check, none in double check.
    #[inline(always)]
    pub(super) fn check_mask(&self, king: Square) -> Bitboard {
        match self.checkers.lowest() {
            None => Bitboard::ALL,
            Some(_) if self.checkers.has_several() => Bitboard::EMPTY,
            Some(checker) => attacks::between(king, checker) | checker,
        }
    }

    /// Whether the king is safe after this capture. Two pawns leave the rank at once, which pins
    /// do not describe, so the board is examined afresh.
    #[inline(always)]
    pub(super) fn en_passant_is_safe(&self, us: Color, from: Square, to: Square) -> bool {
        let victim = to.offset(-us.pawn_step());
        let occupied = self.occupied() ^ from ^ victim | to;
        !self.attackers_to(self.king(us), occupied).intersects(self.by_color(!us) ^ victim)
    }

    /// Whether a legal move takes a piece, en passant included.
    #[inline(always)]
    pub fn is_capture(&self, mv: Move) -> bool {
        self.by_color(!self.side_to_move).contains(mv.to()) || mv.is_en_passant()
    }

    /// Whether a legal move checks the opponent, directly or by uncovering a slider.
    ///
    /// ```
    /// use chess_runner::chess::{Position, Variant};
    ///
    /// let position = Position::from_fen("8/8/8/R2pP2k/8/8/8/K7 w - d6", Variant::Standard)?;
    /// assert!(position.gives_check(position.parse_san("exd6")?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn gives_check(&self, mv: Move) -> bool {
        let us = self.side_to_move;
        let king = self.king(!us);
        let (from, mut to) = (mv.from(), mv.to());
        let mut kind = mv.promotion().unwrap_or(self.occupant(from));
        let mut unmoved = self.by_color(us) & !from;
        let mut occupied = self.occupied() & !from;
        if mv.is_castling() {
            let (king_to, rook_to) = castling::destinations(from, to);
            unmoved &= !to;
            occupied = occupied & !to | king_to;
            (kind, to) = (PieceKind::Rook, rook_to);
        } else if mv.is_en_passant() {
            occupied &= !to.offset(-us.pawn_step());
        }
        occupied |= to;

        let diagonal = attacks::bishop(king, occupied);
        let straight = attacks::rook(king, occupied);
        let checking_squares = attacks::piece(Piece::new(!us, kind), king, occupied);
        checking_squares.contains(to)
            || (diagonal & self.diagonal_sliders() | straight & self.straight_sliders()).intersects(unmoved)
    }
}
