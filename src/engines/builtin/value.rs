//! The scale of search values: centipawns for the side to move, with mates at the two ends.

/// No line is longer, which bounds the recursion.
pub(super) const MAX_PLY: usize = 96;
/// The deepest iteration.
pub(super) const MAX_DEPTH: i32 = 63;

pub(super) const DRAW: i32 = 0;
/// Less the plies from the root to the mate.
pub(super) const MATE: i32 = 32_000;
pub(super) const INFINITE: i32 = MATE + 1;
/// Every evaluation lies within this, and every mate beyond it.
pub(super) const MAX_EVAL: i32 = 20_000;

pub(super) fn mated_at(ply: usize) -> i32 {
    ply as i32 - MATE
}

pub(super) fn is_mate(value: i32) -> bool {
    value.abs() > MAX_EVAL
}
