//! Openings in two flat arrays: 48 bytes each, and 2 more for each move.

use super::Opening;
use crate::chess::{Move, PackedPosition};

#[derive(Debug, Default)]
pub(super) struct Store {
    entries: Vec<Entry>,
    moves: Vec<Move>,
}

#[derive(Debug)]
struct Entry {
    start: PackedPosition,
    number: u32,
    /// Where its moves end. They begin where those of the entry before it end.
    moves_end: u32,
}

impl Store {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn total_plies(&self) -> usize {
        self.moves.len()
    }

    pub(super) fn push(&mut self, number: u32, start: PackedPosition, moves: &[Move]) {
        self.moves.extend_from_slice(moves);
        self.entries.push(Entry { start, number, moves_end: self.moves.len() as u32 });
    }

    pub(super) fn get(&self, index: usize) -> Opening {
        let Entry { start, number, moves_end } = self.entries[index];
        let moves_start = index.checked_sub(1).map_or(0, |before| self.entries[before].moves_end);
        let moves = self.moves[moves_start as usize..moves_end as usize].to_vec();
        Opening { number: number.into(), start: start.unpack(), moves }
    }
}
