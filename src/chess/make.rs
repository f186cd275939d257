//! Playing a move.

use super::{Bitboard, Color, Move, PieceKind, Position, Square, attacks, castling, zobrist};

impl Position {
    /// The position after a move, or `None` if the move is not legal.
    #[must_use]
    pub fn after(&self, mv: Move) -> Option<Self> {
        self.is_legal(mv).then(|| self.after_legal(mv))
    }

    /// The position after a move that is known to be legal here: one that this position generated, or
    /// that passed [`is_legal`](Self::is_legal).
    ///
    /// Only a debug build checks that again, and panics. Otherwise an illegal move gives a position
    /// whose methods may panic or answer nonsense, but never undefined behaviour.
    #[inline(always)]
    #[must_use]
    pub fn after_legal(&self, mv: Move) -> Self {
        debug_assert!(self.is_legal(mv), "{mv:?} is not legal in {}", self.fen());
        self.after_move_by(self.side_to_move, mv)
    }

    /// `us` is the side to move, passed separately so that a caller can make it a constant.
    #[inline(always)]
    pub(super) fn after_move_by(&self, us: Color, mv: Move) -> Self {
        let (from, to) = (mv.from(), mv.to());
        let is_pawn = self.by_kind(PieceKind::Pawn).contains(from);
        let captures = self.by_color(!us).contains(to);
        let mut next = self.with_turn_passed(us);
        if is_pawn || captures {
            next.halfmove_clock = 0;
        }

        if mv.is_castling() {
            let (king_to, rook_to) = castling::destinations(from, to);
            next.toggle(us, PieceKind::King, from);
            next.toggle(us, PieceKind::Rook, to);
            next.toggle(us, PieceKind::King, king_to);
            next.toggle(us, PieceKind::Rook, rook_to);
        } else {
            let kind = self.occupant(from);
            next.key ^= zobrist::piece(us, kind, from) ^ zobrist::piece(us, kind, to);
            if captures {
                next.key ^= zobrist::piece(!us, self.occupant(to), to);
            }
            // In every set, `to` takes the bit of `from`: no branch on what moves or is taken.
            let untouched = !(from | to);
            for set in &mut next.sets {
                *set = *set & untouched | Bitboard::new((set.bits() >> from.index() & 1) << to.index());
            }

            if mv.is_plain() {
                if is_pawn & (from.index() ^ to.index() == 16) {
                    next.set_en_passant_if_legal(!us, from.offset(us.pawn_step()));
                }
            } else if let Some(promoted) = mv.promotion() {
                next.toggle(us, PieceKind::Pawn, to);
                next.toggle(us, promoted, to);
            } else {
                next.toggle(!us, PieceKind::Pawn, to.offset(-us.pawn_step()));
            }
        }

        let is_king = self.by_kind(PieceKind::King).contains(from);
        let disturbed = if is_king { Bitboard::first_rank(us) } else { from.into() };
        let lost_rights = self.castling_rooks & (disturbed | to);
        next.castling_rooks ^= lost_rights;
        for rook in lost_rights {
            next.key ^= zobrist::castling(rook);
        }

        next.find_checks_and_pins(!us, self.king(!us));
        next
    }

    /// The position if the side to move could pass; `None` if it is in check.
    #[inline(always)]
    #[must_use]
    pub fn after_null_move(&self) -> Option<Self> {
        if self.in_check() {
            return None;
        }
        let mut next = self.with_turn_passed(self.side_to_move);
        next.find_checks_and_pins(next.side_to_move, next.king(next.side_to_move));
        Some(next)
    }

    #[inline(always)]
    fn with_turn_passed(&self, us: Color) -> Self {
        let en_passant_key = match self.en_passant {
            Some(target) => zobrist::en_passant(target),
            None => 0,
        };
        Self {
            key: self.key ^ zobrist::BLACK_TO_MOVE ^ en_passant_key,
            halfmove_clock: self.halfmove_clock.saturating_add(1),
            fullmove_number: self.fullmove_number.saturating_add(us.index() as u32),
            en_passant: None,
            side_to_move: !us,
            ..*self
        }
    }

    /// Puts a piece on a square, or takes it off.
    #[inline(always)]
    pub(super) fn toggle(&mut self, color: Color, kind: PieceKind, square: Square) {
        self.sets[kind.index()] ^= square;
        self.sets[PieceKind::ALL.len() + color.index()] ^= square;
        self.key ^= zobrist::piece(color, kind, square);
    }

    /// Records the square that a pawn has just skipped, if `us` can legally capture there.
    #[inline(always)]
    pub(super) fn set_en_passant_if_legal(&mut self, us: Color, target: Square) {
        for from in attacks::pawn(!us, target) & self.pieces(us, PieceKind::Pawn) {
            if self.en_passant_is_safe(us, from, target) {
                self.en_passant = Some(target);
                self.key ^= zobrist::en_passant(target);
                return;
            }
        }
    }

    /// Sets `checkers` and `pinned` for `us`, the side to move, whose king this is.
    #[inline(always)]
    pub(super) fn find_checks_and_pins(&mut self, us: Color, king: Square) {
        let theirs = self.by_color(!us);
        let mut checkers = theirs
            & (attacks::knight(king) & self.by_kind(PieceKind::Knight)
                | attacks::pawn(us, king) & self.by_kind(PieceKind::Pawn));
        let aligned = attacks::bishop_rays(king) & self.diagonal_sliders()
            | attacks::rook_rays(king) & self.straight_sliders();
        let mut shields = Bitboard::EMPTY;
        for slider in aligned & theirs {
            let blockers = attacks::between(king, slider) & self.occupied();
            if blockers.is_empty() {
                checkers |= slider;
            } else if !blockers.has_several() {
                shields |= blockers;
            }
        }
        self.checkers = checkers;
        self.pinned = shields & self.by_color(us);
    }
}
