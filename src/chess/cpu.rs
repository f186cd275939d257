//! Compiles hot code twice, for any processor and for a modern x86-64 one.
//!
//! Make the code generic over [`Cpu`], wrap the body of each function that stays a real call (a
//! recursive one, say) in `cpu.run(#[inline(always)] || ...)`, and mark what it calls
//! `#[inline(always)]`. Then choose once, at the top:
//!
//! ```
//! use chess_runner::chess::Position;
//! use chess_runner::chess::cpu::{Baseline, Cpu, Modern};
//!
//! fn pieces(cpu: impl Cpu, position: &Position) -> u32 {
//!     cpu.run(#[inline(always)] || position.occupied().count())
//! }
//!
//! let start = Position::startpos();
//! let count = match Modern::detect() {
//!     Some(cpu) => pieces(cpu, &start),
//!     None => pieces(Baseline, &start),
//! };
//! assert_eq!(count, 32);
//! ```

use super::{Bitboard, Square, attacks};

/// Proof that the processor has a set of instructions. Only this crate implements it.
#[expect(private_bounds, reason = "that is what seals it")]
pub trait Cpu: Copy + SliderAttacks {
    /// Calls `work`, compiled with those instructions as far as it is inlined.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;
}

pub(super) trait SliderAttacks: Sized {
    #[inline(always)]
    fn bishop(self, square: Square, occupied: Bitboard) -> Bitboard {
        attacks::bishop(square, occupied)
    }

    #[inline(always)]
    fn rook(self, square: Square, occupied: Bitboard) -> Bitboard {
        attacks::rook(square, occupied)
    }
}

/// The instructions that the whole program is compiled for.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl SliderAttacks for Baseline {}

impl Cpu for Baseline {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

/// An x86-64 processor with POPCNT, LZCNT, BMI1, BMI2 and AVX2.
#[derive(Clone, Copy, Debug)]
pub struct Modern(());

impl SliderAttacks for Modern {}

impl Modern {
    /// `None` on older processors and on other architectures.
    #[inline]
    pub fn detect() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("avx2")
        {
            return Some(Self(()));
        }
        None
    }
}

impl Cpu for Modern {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "popcnt,lzcnt,bmi1,bmi2,avx2"))]
        unsafe fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: only `detect` makes a `Modern`, after finding each of these features.
        unsafe { with_features(work) }
    }
}
