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
    /// For each of a code's four bits, that bit of every occupied square, from A1 up.
    codes: [u32; 4],
    halfmove_clock: u32,
    fullmove_number: u32,
}

const _: () = assert!(size_of::<PackedPosition>() == 32);

impl Position {
    pub(crate) fn pack(&self) -> PackedPosition {
        // A plain piece's code is twice its kind plus its colour.
        let kind = |kind| self.by_kind(kind);
        let mut planes = [
            self.by_color(Color::Black),
            kind(PieceKind::Knight) | kind(PieceKind::Rook) | kind(PieceKind::King),
            kind(PieceKind::Bishop) | kind(PieceKind::Rook),
            kind(PieceKind::Queen) | kind(PieceKind::King),
        ];
        let mut mark = |squares: Bitboard, code: u8| {
            for (bit, plane) in planes.iter_mut().enumerate() {
                *plane = if code >> bit & 1 == 1 { *plane | squares } else { *plane & !squares };
            }
        };
        mark(self.castling_rooks, CASTLING_ROOK);
        if let Some(target) = self.en_passant {
            mark(Bitboard::square(target.offset(-self.side_to_move.pawn_step())), DOUBLE_STEPPED_PAWN);
        }
        if self.side_to_move == Color::Black {
            mark(self.pieces(Color::Black, PieceKind::King), BLACK_KING_TO_MOVE);
        }
        if self.variant == Variant::Chess960 {
            mark(self.pieces(Color::White, PieceKind::King), WHITE_KING_IN_CHESS960);
        }

        let mut codes = [0; 4];
        for (nth, square) in self.occupied().into_iter().enumerate() {
            for (code, plane) in codes.iter_mut().zip(planes) {
                *code |= (plane.bits() >> square.index() & 1) << nth;
            }
        }
        PackedPosition {
            occupied: self.occupied(),
            codes: codes.map(|code| code as u32),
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
            let code = self.codes.iter().rev().fold(0, |code, plane| 2 * code + (plane >> nth & 1) as u8);
            let (color, kind) = match code {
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
