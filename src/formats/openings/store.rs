//! Openings in a few flat arrays: 40 bytes a position, and 4 more plus 2 a move for a line.

use super::Opening;
use crate::chess::{Move, PackedPosition};

#[derive(Debug, Default)]
pub(super) struct Store {
    starts: Vec<PackedPosition>,
    /// The index and the number of each opening that follows a skipped one.
    after_gaps: Vec<(u32, u32)>,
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

    pub(super) fn push(&mut self, number: u32, start: PackedPosition, moves: &[Move]) {
        if !moves.is_empty() {
            self.move_ends.resize(self.len(), self.moves.len() as u32);
            self.moves.extend_from_slice(moves);
            self.move_ends.push(self.moves.len() as u32);
        }
        let index = self.len() as u32;
        if number != number_at(self.after_gaps.last(), index) {
            self.after_gaps.push((index, number));
        }
        self.starts.push(start);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.after_gaps.shrink_to_fit();
        self.moves.shrink_to_fit();
        self.move_ends.shrink_to_fit();
    }

    pub(super) fn get(&self, index: usize) -> Opening {
        let moves = self.move_ends.get(index).map_or(&[][..], |&end| {
            let start = index.checked_sub(1).map_or(0, |last| self.move_ends[last]);
            &self.moves[start as usize..end as usize]
        });
        let gaps = self.after_gaps.partition_point(|&(after, _)| after as usize <= index);
        Opening {
            number: number_at(self.after_gaps[..gaps].last(), index as u32).into(),
            start: self.starts[index].unpack(),
            moves: moves.to_vec(),
        }
    }
}

fn number_at(last_gap: Option<&(u32, u32)>, index: u32) -> u32 {
    let &(from, number) = last_gap.unwrap_or(&(0, 1));
    number + (index - from)
}
