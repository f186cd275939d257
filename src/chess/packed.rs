//! Positions in 32 bytes, for books of millions.

use super::{Bitboard, Color, PieceKind, Position, Square, Variant};

// Codes 0 to 11 are plain pieces; the other four carry the rest of the state.
const CASTLING_ROOK: u8 = 12;
const DOUBLE_STEPPED_PAWN: u8 = 13;
const BLACK_KING_TO_MOVE: u8 = 14;
const WHITE_KING_IN_CHESS960: u8 = 15;

/// A [`Position`] with nothing lost. Equal positions pack equally.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PackedPosition {
    occupied: Bitboard,
    /// Four bits for each occupied square, from A1 up.
    codes: [u8; 16],
    halfmove_clock: u32,
    fullmove_number: u32,
}

const _: () = assert!(size_of::<PackedPosition>() == 32);

impl Position {
    pub(crate) fn pack(&self) -> PackedPosition {
        let mut board = [0; 64];
        for color in Color::ALL {
            for kind in PieceKind::ALL {
                for square in self.pieces(color, kind) {
                    board[square.index()] = 2 * kind as u8 + color as u8;
                }
            }
        }
        for rook in self.castling_rooks {
            board[rook.index()] = CASTLING_ROOK;
        }
        if let Some(target) = self.en_passant {
            board[target.offset(-self.side_to_move.pawn_step()).index()] = DOUBLE_STEPPED_PAWN;
        }
        if self.side_to_move == Color::Black {
            board[self.king(Color::Black).index()] = BLACK_KING_TO_MOVE;
        }
        if self.variant == Variant::Chess960 {
            board[self.king(Color::White).index()] = WHITE_KING_IN_CHESS960;
        }

        let mut codes = [0; 16];
        for (nth, square) in self.occupied().into_iter().enumerate() {
            codes[nth / 2] |= board[square.index()] << (nth % 2 * 4);
        }
        PackedPosition {
            occupied: self.occupied(),
            codes,
            halfmove_clock: self.halfmove_clock,
            fullmove_number: self.fullmove_number,
        }
    }
}

impl PackedPosition {
    pub(crate) fn unpack(&self) -> Position {
        let mut position = Position::blank(Variant::Standard);
        let mut en_passant = None;
        let owner_of_half = |square: Square| Color::ALL[square.index() / 32];
        for (nth, square) in self.occupied.into_iter().enumerate() {
            let (color, kind) = match self.codes[nth / 2] >> (nth % 2 * 4) & 15 {
                CASTLING_ROOK => {
                    position.castling_rooks |= square;
                    (owner_of_half(square), PieceKind::Rook)
                }
                DOUBLE_STEPPED_PAWN => {
                    en_passant = Some(square.offset(-owner_of_half(square).pawn_step()));
                    (owner_of_half(square), PieceKind::Pawn)
                }
                BLACK_KING_TO_MOVE => {
                    position.side_to_move = Color::Black;
                    (Color::Black, PieceKind::King)
                }
                WHITE_KING_IN_CHESS960 => {
                    position.variant = Variant::Chess960;
                    (Color::White, PieceKind::King)
                }
                code => (Color::ALL[usize::from(code % 2)], PieceKind::ALL[usize::from(code / 2)]),
            };
            position.toggle(color, kind, square);
        }
        position.finish_setup(en_passant);
        position.with_clocks(self.halfmove_clock, self.fullmove_number)
    }
}
