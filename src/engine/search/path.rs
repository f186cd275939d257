//! The positions that lead to a node, for telling a repetition.

const FILTER_SIZE: usize = 4096;

/// The keys of the game's last positions and then of the line being searched, oldest first.
pub(super) struct Path {
    keys: Vec<u64>,
    /// How many of the keys end in each pattern of bits. Most positions find 0 here, and so need
    /// no walk through the keys.
    filter: [u8; FILTER_SIZE],
}

impl Path {
    pub(super) const fn new() -> Self {
        Self { keys: Vec::new(), filter: [0; FILTER_SIZE] }
    }

    /// Starts again from the keys of the positions before the root.
    pub(super) fn reset(&mut self, earlier: &[u64]) {
        while !self.keys.is_empty() {
            self.pop();
        }
        // Nothing older matters, by the fifty-move rule; it also keeps the counts within a byte.
        for &key in &earlier[earlier.len().saturating_sub(100)..] {
            self.push(key);
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, key: u64) {
        self.keys.push(key);
        self.filter[key as usize % FILTER_SIZE] += 1;
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        if let Some(key) = self.keys.pop() {
            self.filter[key as usize % FILTER_SIZE] -= 1;
        }
    }

    /// Whether `key` is among the last `plies` keys.
    #[inline(always)]
    pub(super) fn has_within(&self, key: u64, plies: usize) -> bool {
        self.filter[key as usize % FILTER_SIZE] != 0
            && self.keys[self.keys.len().saturating_sub(plies)..].contains(&key)
    }
}
