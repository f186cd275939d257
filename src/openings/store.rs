//! Openings in a few flat arrays: 36 bytes a position, and 4 more plus 2 a move for a line.

use super::Opening;
use crate::chess::{Move, PackedPosition, Position};

#[derive(Debug, Default)]
pub(super) struct Store {
    starts: Vec<PackedPosition>,
    numbers: Vec<u32>,
    moves: Vec<Move>,
    /// Where each opening's moves end. It stops after the last opening that has any.
    move_ends: Vec<u32>,
}

impl Store {
    pub(super) fn len(&self) -> usize {
        self.starts.len()
    }

    pub(super) fn total_plies(&self) -> usize {
        self.moves.len()
    }

    pub(super) fn push(&mut self, number: u32, start: &Position, moves: &[Move]) {
        if !moves.is_empty() {
            self.move_ends.resize(self.len(), self.moves.len() as u32);
            self.moves.extend_from_slice(moves);
            self.move_ends.push(self.moves.len() as u32);
        }
        self.starts.push(start.pack());
        self.numbers.push(number);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.numbers.shrink_to_fit();
        self.moves.shrink_to_fit();
        self.move_ends.shrink_to_fit();
    }

    pub(super) fn get(&self, index: usize) -> Opening {
        let moves = self.move_ends.get(index).map_or(&[][..], |&end| {
            let start = index.checked_sub(1).map_or(0, |last| self.move_ends[last]);
            &self.moves[start as usize..end as usize]
        });
        Opening {
            number: self.numbers[index].into(),
            start: self.starts[index].unpack(),
            moves: moves.to_vec(),
        }
    }
}
