//! Positions in 40 bytes, for books of millions.

use super::planes::{Planes, code};
use super::{Bitboard, Color, Piece, PieceKind, Position, Variant};

// The three codes that no piece has carry the rest of the state.
/// On a back rank a rook that may castle, and elsewhere a pawn that may be taken en passant.
const MARKED: u8 = 7;
const WHITE_KING_IN_CHESS960: u8 = 8;
const BLACK_KING_TO_MOVE: u8 = 15;

/// A [`Position`], packed without loss. Equal positions have equal packed forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PackedPosition {
    planes: Planes,
    halfmove_clock: u32,
    fullmove_number: u32,
}

const _: () = assert!(size_of::<PackedPosition>() == 40);

impl Position {
    #[inline(always)]
    pub(crate) fn pack(&self) -> PackedPosition {
        let mut planes = Planes::of(self);
        planes.set(self.castling_rooks, MARKED);
        if let Some(target) = self.en_passant {
            planes.set(target.offset(-self.side_to_move.pawn_step()).into(), MARKED);
        }
        if self.side_to_move == Color::Black {
            planes.set(self.pieces(Color::Black, PieceKind::King), BLACK_KING_TO_MOVE);
        }
        if self.variant == Variant::Chess960 {
            planes.set(self.pieces(Color::White, PieceKind::King), WHITE_KING_IN_CHESS960);
        }
        PackedPosition { planes, halfmove_clock: self.halfmove_clock, fullmove_number: self.fullmove_number }
    }
}

impl PackedPosition {
    pub(crate) fn unpack(&self) -> Position {
        let mut planes = self.planes;
        let [marked, king_in_chess960, king_to_move] =
            [MARKED, WHITE_KING_IN_CHESS960, BLACK_KING_TO_MOVE].map(|code| planes.squares_with(code));
        let variant = if king_in_chess960.is_empty() { Variant::Standard } else { Variant::Chess960 };
        let us = if king_to_move.is_empty() { Color::White } else { Color::Black };
        let stepped = marked & !Bitboard::PROMOTION_RANKS;
        for (squares, color, kind) in [
            (king_in_chess960, Color::White, PieceKind::King),
            (king_to_move, Color::Black, PieceKind::King),
            (marked & Bitboard::first_rank(Color::White), Color::White, PieceKind::Rook),
            (marked & Bitboard::first_rank(Color::Black), Color::Black, PieceKind::Rook),
            (stepped, !us, PieceKind::Pawn),
        ] {
            planes.set(squares, code(Piece::new(color, kind)));
        }
        let mut position = Position::blank(variant);
        position.place(planes);
        (position.side_to_move, position.castling_rooks) = (us, marked ^ stepped);
        position.finish_setup(stepped.lowest().map(|pawn| pawn.offset(us.pawn_step())));
        position.with_pieces_in_key().with_clocks(self.halfmove_clock, self.fullmove_number)
    }
}
