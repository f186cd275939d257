//! The hash table: what earlier searches found, by position.

use chess_runner::chess::{Move, Position};

/// What an entry's value says of the true one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub key: u64,
    pub best: Option<Move>,
    pub value: i16,
    pub depth: i8,
    pub bound: Bound,
}

pub struct Table(Vec<Option<Entry>>);

impl Table {
    pub fn new(megabytes: usize) -> Self {
        Self(vec![None; (megabytes << 20) / size_of::<Option<Entry>>()])
    }

    pub fn clear(&mut self) {
        self.0.fill(None);
    }

    pub fn probe(&self, position: &Position) -> Option<Entry> {
        self.0[self.slot(position.key())].filter(|entry| entry.key == position.key())
    }

    pub fn store(&mut self, entry: Entry) {
        let slot = self.slot(entry.key);
        self.0[slot] = Some(entry);
    }

    fn slot(&self, key: u64) -> usize {
        ((u128::from(key) * self.0.len() as u128) >> 64) as usize
    }
}
