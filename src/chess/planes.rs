//! A board as a code of four bits for each square, with one set for each bit.

use super::{Bitboard, Color, Piece, PieceKind, Position, zobrist};

/// The low three bits count the kinds from 1, and the fourth is set for Black. An empty square is 0.
pub(super) const fn code(piece: Piece) -> u8 {
    piece.kind() as u8 + 1 + 8 * piece.color() as u8
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Planes([Bitboard; 4]);

impl Planes {
    #[inline(always)]
    pub(super) fn of(position: &Position) -> Self {
        let [pawns, knights, bishops, rooks, queens, kings, _, black] = position.sets;
        Self([pawns | bishops | queens, knights | bishops | kings, rooks | queens | kings, black])
    }

    /// From each rank's codes.
    #[inline(always)]
    pub(super) fn from_ranks(ranks: [[u8; 8]; 8]) -> Self {
        let mut planes = [Bitboard::EMPTY; 4];
        for (nth, &[lower, upper]) in ranks.as_chunks().0.iter().enumerate() {
            // Two ranks share each file's byte, so that one transposition serves both.
            let bits = transposed(u64::from_le_bytes(lower) | u64::from_le_bytes(upper) << 4);
            for (bit, plane) in planes.iter_mut().enumerate() {
                let both = bits >> (8 * bit) & 0xff | bits >> (24 + 8 * bit) & 0xff00;
                *plane |= Bitboard::new(both << (16 * nth));
            }
        }
        Self(planes)
    }

    #[inline(always)]
    pub(super) fn squares_with(&self, code: u8) -> Bitboard {
        let matches = |bit: usize| if code >> bit & 1 == 1 { self.0[bit] } else { !self.0[bit] };
        matches(0) & matches(1) & matches(2) & matches(3)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, squares: Bitboard, code: u8) {
        for (bit, plane) in self.0.iter_mut().enumerate() {
            *plane = if code >> bit & 1 == 1 { *plane | squares } else { *plane & !squares };
        }
    }
}

/// Bit `i` of byte `j` becomes bit `j` of byte `i`.
#[inline(always)]
fn transposed(mut bits: u64) -> u64 {
    for (distance, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)] {
        let differing = (bits ^ bits >> distance) & mask;
        bits ^= differing ^ differing << distance;
    }
    bits
}

impl Position {
    /// Puts the pieces on a blank board. Every code must be a piece's, or 0.
    #[inline(always)]
    pub(super) fn place(&mut self, Planes([one, two, four, black]): Planes) {
        self.sets = [
            !four & one & !two,
            !four & two & !one,
            one & two,
            four & !one & !two,
            four & one,
            four & two,
            (one | two | four) & !black,
            black,
        ];
    }

    /// Adds the pieces to the key, which `place` does not do.
    pub(super) fn with_pieces_in_key(mut self) -> Self {
        for color in Color::ALL {
            for kind in PieceKind::ALL {
                for square in self.pieces(color, kind) {
                    self.key ^= zobrist::piece(color, kind, square);
                }
            }
        }
        self
    }
}
