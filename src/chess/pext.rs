//! Slider look-up by x86-64's PEXT instruction, on the processors where it beats magic bitboards.

use std::arch::x86_64::{__cpuid, _pext_u64};
use std::sync::LazyLock;

use super::cpu::{Cpu, Modern};
use super::sliders::{BISHOP_MAGICS, Magic, ROOK_MAGICS, TABLE_LEN, table};
use super::{Bitboard, Square};

/// AMD's processors run PEXT as slow microcode before this family.
const ZEN_3: u32 = 0x19;

static BY_BITS: [u64; TABLE_LEN] = table(include_bytes!(concat!(env!("OUT_DIR"), "/by_bits.bin")));

#[derive(Clone, Copy)]
pub(super) struct Pext(Modern);

impl Pext {
    pub(super) fn detect() -> Option<Self> {
        // A virtual machine takes microseconds over each CPUID.
        static IS_FAST: LazyLock<bool> = LazyLock::new(|| {
            let (is_intel, signature) = (__cpuid(0).ebx.to_le_bytes() == *b"Genu", __cpuid(1).eax);
            is_intel || (signature >> 8 & 0xf) + (signature >> 20 & 0xff) >= ZEN_3
        });
        Modern::detect().filter(|_| *IS_FAST).map(Self)
    }

    #[inline(always)]
    fn attacks(self, entry: &Magic, occupied: Bitboard) -> Bitboard {
        // SAFETY: a `Modern` proves BMI2. The slot has as many bits as the mask, and the build
        // script reserves that many entries from `offset` on.
        Bitboard::new(unsafe {
            let slot = _pext_u64(occupied.bits(), entry.mask);
            *BY_BITS.get_unchecked(entry.offset as usize + slot as usize)
        })
    }
}

impl Cpu for Pext {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.run(work)
    }
}

impl super::cpu::SliderAttacks for Pext {
    #[inline(always)]
    fn bishop(self, square: Square, occupied: Bitboard) -> Bitboard {
        self.attacks(&BISHOP_MAGICS[square.index()], occupied)
    }

    #[inline(always)]
    fn rook(self, square: Square, occupied: Bitboard) -> Bitboard {
        self.attacks(&ROOK_MAGICS[square.index()], occupied)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::rays;

    #[test]
    fn the_table_has_each_arrangement_of_blockers_at_its_extracted_bits() {
        for (entries, steps) in [(&BISHOP_MAGICS, rays::BISHOP_STEPS), (&ROOK_MAGICS, rays::ROOK_STEPS)] {
            for (square, entry) in entries.iter().enumerate() {
                for (blockers, attacks) in rays::cases(square, steps) {
                    let bits = Bitboard::new(entry.mask).into_iter().enumerate();
                    let slot: u64 = bits.map(|(nth, at)| (blockers >> at.index() & 1) << nth).sum();
                    assert_eq!(BY_BITS[entry.offset as usize + slot as usize], attacks);
                }
            }
        }
    }
}
