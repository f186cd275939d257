//! The transposition table.

use super::value::is_mate;
use crate::chess::Move;

/// How a stored value relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bound {
    Upper,
    Lower,
    Exact,
}

/// What an earlier search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    /// May come from another position with a similar key, so it must be checked before use.
    pub(super) best: Option<Move>,
    pub(super) value: i32,
    pub(super) depth: i32,
    pub(super) bound: Bound,
}

impl Entry {
    /// Whether the value answers a search of this depth and window.
    pub(super) fn settles(&self, depth: i32, alpha: i32, beta: i32) -> bool {
        self.depth >= depth
            && match self.bound {
                Bound::Upper => self.value <= alpha,
                Bound::Lower => self.value >= beta,
                Bound::Exact => true,
            }
    }
}

/// One word a slot. From the top: move (16 bits), value (16), depth (6), bound (2), game (8) and
/// the key's low bits (16). The key's high bits choose the slot.
pub(super) struct Table {
    /// Allocated by the first search, so that building a player and setting `Hash` cost nothing.
    slots: Vec<u64>,
    mebibytes: usize,
    /// Slots of other games count as empty. Never 0, which marks a slot as unused.
    game: u8,
}

const TAG_MASK: u64 = 0xFF_FFFF;
const MAX_STORED_DEPTH: i32 = 63;

impl Table {
    pub(super) fn new(mebibytes: usize) -> Self {
        Self { slots: Vec::new(), mebibytes, game: 1 }
    }

    /// Must precede any probe or store.
    pub(super) fn allocate(&mut self) {
        if self.slots.is_empty() {
            self.slots = vec![0; self.mebibytes * ((1 << 20) / size_of::<u64>())];
        }
    }

    /// Acts exactly as an emptied table would, but wipes the memory only once in 255 calls.
    pub(super) fn forget(&mut self) {
        self.game = self.game.checked_add(1).unwrap_or_else(|| {
            self.slots.fill(0);
            1
        });
    }

    #[inline(always)]
    pub(super) fn probe(&self, key: u64, ply: usize) -> Option<Entry> {
        let slot = self.slots[self.index(key)];
        (slot & TAG_MASK == self.tag(key)).then(|| Entry {
            best: Move::from_bits((slot >> 48) as u16),
            value: shift_mate(i32::from((slot >> 32) as i16), -(ply as i32)),
            depth: (slot >> 26) as i32 & MAX_STORED_DEPTH,
            bound: match slot >> 24 & 3 {
                0 => Bound::Upper,
                1 => Bound::Lower,
                _ => Bound::Exact,
            },
        })
    }

    #[inline(always)]
    pub(super) fn store(&mut self, key: u64, ply: usize, entry: Entry) {
        let index = self.index(key);
        self.slots[index] = u64::from(entry.best.map_or(0, Move::to_bits)) << 48
            | u64::from(shift_mate(entry.value, ply as i32) as u16) << 32
            | (entry.depth.clamp(0, MAX_STORED_DEPTH) as u64) << 26
            | (entry.bound as u64) << 24
            | self.tag(key);
    }

    fn index(&self, key: u64) -> usize {
        ((u128::from(key) * self.slots.len() as u128) >> 64) as usize
    }

    fn tag(&self, key: u64) -> u64 {
        u64::from(self.game) << 16 | key & 0xFFFF
    }
}

/// The search counts mates from the root; the table counts them from the stored position.
fn shift_mate(value: i32, plies: i32) -> i32 {
    if is_mate(value) { value + value.signum() * plies } else { value }
}
