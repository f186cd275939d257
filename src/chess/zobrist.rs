//! The random numbers behind [`Position::key`](super::Position::key).
//!
//! Engines' play depends on them, so the seed and the layout are fixed for good.

use super::{Color, PieceKind, Square};

/// The output of SplitMix64 at step `index`.
const fn random(index: usize) -> u64 {
    const SEED: u64 = 0x6368_6573_732d_7275;
    let mut x = SEED.wrapping_add((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

const STATE_ROW: usize = 12;

/// A row for each piece, and one for castling rooks and en passant squares, whose ranks differ.
static KEYS: [[u64; 64]; 13] = {
    let mut keys = [[0; 64]; 13];
    let mut index = 0;
    while index < 13 * 64 {
        keys[index / 64][index % 64] = random(index);
        index += 1;
    }
    keys
};

pub(super) const BLACK_TO_MOVE: u64 = random(13 * 64);

#[inline(always)]
pub(super) fn piece(color: Color, kind: PieceKind, square: Square) -> u64 {
    KEYS[color.index() * 6 + kind.index()][square.index()]
}

#[inline(always)]
pub(super) fn castling(rook: Square) -> u64 {
    KEYS[STATE_ROW][rook.index()]
}

#[inline(always)]
pub(super) fn en_passant(target: Square) -> u64 {
    KEYS[STATE_ROW][target.index()]
}
