//! The first engine's counts over the run, thinned as it grows.

use crate::model::Row;
use crate::stats::Counts;

const MOST_POINTS: usize = 400;

#[derive(Default)]
pub(super) struct Path {
    pairs: Trail<5>,
    games: Trail<3>,
}

impl Path {
    pub(super) fn add(&mut self, rows: &[Row]) {
        for row in rows {
            self.games.add(row.half_points(0));
        }
        if let [first, second] = rows {
            self.pairs.add(first.half_points(0) + second.half_points(0));
        }
    }

    pub(super) fn counts(&self, paired: bool) -> Vec<Counts> {
        if paired {
            self.pairs.points().map(Counts::pairs).collect()
        } else {
            self.games.points().map(Counts::games).collect()
        }
    }
}

struct Trail<const CELLS: usize> {
    now: [u64; CELLS],
    results: u64,
    /// A power of two: `kept` has the counts after each multiple of it.
    stride: u64,
    kept: Vec<[u64; CELLS]>,
}

impl<const CELLS: usize> Default for Trail<CELLS> {
    fn default() -> Self {
        Self { now: [0; CELLS], results: 0, stride: 1, kept: Vec::new() }
    }
}

impl<const CELLS: usize> Trail<CELLS> {
    fn add(&mut self, cell: usize) {
        self.now[cell] += 1;
        self.results += 1;
        if self.results & (self.stride - 1) == 0 {
            self.kept.push(self.now);
            if self.kept.len() == MOST_POINTS {
                self.kept = self.kept.iter().copied().skip(1).step_by(2).collect();
                self.stride *= 2;
            }
        }
    }

    fn points(&self) -> impl Iterator<Item = [u64; CELLS]> {
        self.kept.iter().copied().chain((!self.results.is_multiple_of(self.stride)).then_some(self.now))
    }
}
