//! The positions that lead to a node, for telling a repetition.

use crate::engines::builtin::value::MAX_PLY;

/// Nothing older matters, by the fifty-move rule.
const GAME_KEYS: usize = 100;
const FILTER_SIZE: usize = 4096;
const _: () = assert!(GAME_KEYS + MAX_PLY <= u8::MAX as usize, "the counts are bytes");

/// The keys of the game's last positions and then of the line being searched, oldest first.
pub(super) struct Path {
    keys: [u64; 256],
    len: u8,
    /// How many of the keys end in each pattern of bits. Most positions find 0 here, and so need
    /// no walk through the keys.
    filter: [u8; FILTER_SIZE],
}

impl Path {
    pub(super) const fn new() -> Self {
        Self { keys: [0; 256], len: 0, filter: [0; FILTER_SIZE] }
    }

    /// Starts again from the keys of the positions before the root.
    pub(super) fn reset(&mut self, earlier: &[u64]) {
        self.len = 0;
        self.filter.fill(0);
        for &key in &earlier[earlier.len().saturating_sub(GAME_KEYS)..] {
            self.push(key);
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, key: u64) {
        self.keys[usize::from(self.len)] = key;
        self.len += 1;
        self.filter[key as usize % FILTER_SIZE] += 1;
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        self.len -= 1;
        self.filter[self.keys[usize::from(self.len)] as usize % FILTER_SIZE] -= 1;
    }

    /// False if `key` is certainly not on the path.
    #[inline(always)]
    pub(super) fn may_have(&self, key: u64) -> bool {
        self.filter[key as usize % FILTER_SIZE] != 0
    }

    /// Whether `key` is among the last `plies` keys.
    pub(super) fn has_within(&self, key: u64, plies: usize) -> bool {
        self.keys[..usize::from(self.len)].iter().rev().take(plies).any(|&other| other == key)
    }
}
