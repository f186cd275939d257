//! Self-play's jobs: a book line and then seeded random plies, never the same position twice.

use std::collections::HashSet;

use super::{Job, Schedule};
use crate::random::{Rng, mix};

/// After this many useless draws in a row, and a whole pass through the book, no start is left.
const MOST_FAILURES: usize = 100_000;

pub(super) struct RandomStarts<'a> {
    schedule: &'a Schedule,
    seed: u64,
    plies: u32,
    draws: u64,
    seen: HashSet<u64>,
}

impl<'a> RandomStarts<'a> {
    pub(super) fn new(schedule: &'a Schedule, seed: u64, plies: u32) -> Self {
        Self { schedule, seed, plies, draws: 0, seen: HashSet::new() }
    }

    /// `None` if the game ends on the way, or arrives where an earlier one began.
    fn draw(&mut self) -> Option<Job> {
        let index = self.draws;
        self.draws += 1;
        let (mut opening, mut rng) = (self.schedule.opening(index), Rng::new(mix(self.seed, index)));
        let mut game = opening.game();
        for _ in 0..self.plies {
            let moves = game.position().legal_moves();
            game.play(moves[rng.below(moves.len() as u64) as usize]).ok()?;
            game.ending().is_none().then_some(())?;
        }
        game.moves().clone_into(&mut opening.moves);
        self.seen.insert(game.position().key()).then(|| Job {
            index,
            opening,
            seatings: [[0, 0]].into_iter().collect(),
        })
    }
}

/// A job's index is the number of its draw, so some are passed over.
impl Iterator for RandomStarts<'_> {
    type Item = Job;

    fn next(&mut self) -> Option<Job> {
        (0..MOST_FAILURES + self.schedule.starts().len()).find_map(|_| self.draw())
    }
}
