//! Positions in 40 bytes, for books of millions.

use super::{Bitboard, Color, PieceKind, Position, Square, Variant};

/// A piece's code is its kind's index, or this for a rook that may castle. Black's have 8 added.
const CASTLING_ROOK: u8 = 6;

/// A [`Position`], packed without loss.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedPosition {
    occupied: Bitboard,
    /// Four bits for each occupied square, in order. A position has at most 32 pieces.
    codes: [u8; 16],
    halfmove_clock: u32,
    fullmove_number: u32,
    en_passant: Option<Square>,
    side_to_move: Color,
    variant: Variant,
}

const _: () = assert!(size_of::<PackedPosition>() == 40);

impl Position {
    pub(crate) fn pack(&self) -> PackedPosition {
        let mut codes = [0; 16];
        for (nth, square) in self.occupied().into_iter().enumerate() {
            let kind = if self.castling_rooks.contains(square) {
                CASTLING_ROOK
            } else {
                self.occupant(square) as u8
            };
            let code = kind + 8 * u8::from(self.by_color(Color::Black).contains(square));
            codes[nth / 2] |= code << (nth % 2 * 4);
        }
        let Self { halfmove_clock, fullmove_number, en_passant, side_to_move, variant, .. } = *self;
        let occupied = self.occupied();
        PackedPosition { occupied, codes, halfmove_clock, fullmove_number, en_passant, side_to_move, variant }
    }
}

impl PackedPosition {
    pub(crate) fn unpack(&self) -> Position {
        let mut position = Position::blank(self.variant);
        for (nth, square) in self.occupied.into_iter().enumerate() {
            let code = self.codes[nth / 2] >> (nth % 2 * 4) & 15;
            let kind = if code % 8 == CASTLING_ROOK {
                position.castling_rooks |= square;
                PieceKind::Rook
            } else {
                PieceKind::ALL[usize::from(code % 8)]
            };
            position.toggle(Color::ALL[usize::from(code / 8)], kind, square);
        }
        position.side_to_move = self.side_to_move;
        position.finish_setup(self.en_passant);
        position.with_clocks(self.halfmove_clock, self.fullmove_number)
    }
}
