//! Look-up of bishop and rook attacks, in tables that the build script fills and checks.

use super::{Bitboard, Square};

#[repr(align(32))]
pub(super) struct Magic {
    pub(super) mask: u64,
    factor: u64,
    pub(super) offset: u32,
    shift: u32,
}

include!(concat!(env!("OUT_DIR"), "/slider_index.rs"));

static BY_MAGIC: [u64; TABLE_LEN] = table(include_bytes!(concat!(env!("OUT_DIR"), "/by_magic.bin")));

pub(super) const fn table(bytes: &[u8; TABLE_LEN * 8]) -> [u64; TABLE_LEN] {
    // SAFETY: any bytes are valid integers, `transmute` checks the size, and the build script writes
    // them in the target's byte order.
    unsafe { std::mem::transmute(*bytes) }
}

impl Magic {
    #[inline(always)]
    fn attacks(&self, occupied: Bitboard) -> Bitboard {
        let slot = (occupied.bits() & self.mask).wrapping_mul(self.factor) >> self.shift;
        // SAFETY: `slot` has `64 - shift` bits, and the build script reserves that many entries
        // from `offset` on.
        Bitboard::new(unsafe { *BY_MAGIC.get_unchecked(self.offset as usize + slot as usize) })
    }
}

/// The squares that a bishop attacks, first blockers included.
#[inline(always)]
pub fn bishop(square: Square, occupied: Bitboard) -> Bitboard {
    BISHOP_MAGICS[square.index()].attacks(occupied)
}

/// The squares that a rook attacks, first blockers included.
#[inline(always)]
pub fn rook(square: Square, occupied: Bitboard) -> Bitboard {
    ROOK_MAGICS[square.index()].attacks(occupied)
}
