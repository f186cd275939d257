//! The first engine's counts over the run, thinned as it grows.

use serde::{Deserialize, Serialize};

use crate::stats::Counts;

const MOST_POINTS: usize = 400;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Path {
    steps: u64,
    /// A power of two: `kept` has the counts after each multiple of it.
    stride: u64,
    kept: Vec<Counts>,
}

impl Default for Path {
    fn default() -> Self {
        Self { steps: 0, stride: 1, kept: Vec::new() }
    }
}

impl Path {
    /// Call it after each pair or single game that was counted.
    pub(crate) fn step(&mut self, counts: impl FnOnce() -> Counts) {
        self.steps += 1;
        if self.steps.is_multiple_of(self.stride) {
            self.kept.push(counts());
            if self.kept.len() == MOST_POINTS {
                self.kept = self.kept.iter().copied().skip(1).step_by(2).collect();
                self.stride *= 2;
            }
        }
    }

    /// The counts at even steps through the games, and then `last`. Empty if no game was counted.
    pub(crate) fn ending_in(&self, last: Counts) -> Vec<Counts> {
        let earlier = self.kept.iter().copied().filter(|counts| counts.game_count() < last.game_count());
        earlier.chain((last.game_count() > 0).then_some(last)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thinned_path_holds_true_counts_and_ends_at_the_last_pair() {
        let (mut path, after) =
            (Path::default(), |pairs: u64| Counts::pairs([pairs / 3, 0, pairs - pairs / 3, 0, 0]));
        (1..=5001).for_each(|pairs| path.step(|| after(pairs)));
        let points = path.ending_in(after(5001));
        assert!((200..=400).contains(&points.len()));
        assert_eq!(points.last(), Some(&after(5001)));
        assert!(points.iter().all(|counts| *counts == after(counts.game_count() / 2)));
    }
}
