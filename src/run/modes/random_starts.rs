//! Self-play's starts: an opening and then seeded random plies, never to the same position twice.

use std::collections::HashSet;

use super::Next;
use super::engine_starts::EngineStarts;
use crate::base::{Rng, mix};
use crate::formats::Opening;
use crate::model::{Job, SelfPlayOptions, Settings, Status};
use crate::run::starts::Starts;

/// After this many useless draws in a row, and a whole pass through the book, no start is left.
const MOST_USELESS_DRAWS: usize = 100_000;
/// The most useless starts in a row from an engine, where each costs a search.
const MOST_USELESS_FROM_ENGINE: usize = 1000;

enum Openings {
    Book(Starts),
    Engine(Box<EngineStarts>),
}

/// Job N plays the Nth start that was drawn, so the indexes skip the draws that were of no use.
pub(super) struct RandomStarts {
    openings: Openings,
    seed: u64,
    plies: u32,
    draws: u64,
    seen: HashSet<u64>,
    useless_in_a_row: usize,
    most_useless: usize,
}

impl RandomStarts {
    pub(super) fn new(book: Starts, settings: &Settings, options: &SelfPlayOptions) -> Self {
        let (most_useless, openings) = match &options.genfens {
            Some(words) => {
                (MOST_USELESS_FROM_ENGINE, Openings::Engine(EngineStarts::new(settings, words).into()))
            }
            None => (MOST_USELESS_DRAWS + book.len(), Openings::Book(book)),
        };
        let (seed, plies) = (settings.seed, options.random_plies);
        Self { openings, seed, plies, draws: 0, seen: HashSet::new(), useless_in_a_row: 0, most_useless }
    }

    pub(super) fn engine_starts(&mut self) -> Option<&mut EngineStarts> {
        if let Openings::Engine(starts) = &mut self.openings { Some(starts) } else { None }
    }

    pub(super) fn failure(&self) -> Option<&str> {
        if let Openings::Engine(starts) = &self.openings { starts.failure.as_deref() } else { None }
    }

    /// The next job whose index is at least `first`. A resumed run draws those before again, so as not to
    /// repeat them.
    pub(super) fn next_from(&mut self, first: u64) -> Next {
        while self.useless_in_a_row < self.most_useless {
            let opening = match &mut self.openings {
                Openings::Book(book) => book.opening(self.draws),
                Openings::Engine(starts) => match starts.next() {
                    Some(start) => Opening { number: 1, start, moves: Vec::new() },
                    None => return Next::Soon,
                },
            };
            let job = self.draw(opening);
            self.useless_in_a_row = if job.is_some() { 0 } else { self.useless_in_a_row + 1 };
            if let Some(job) = job.filter(|job| job.index >= first) {
                return Next::Job(job);
            }
        }
        Next::Done(Status::OutOfOpenings)
    }

    /// `None` if the game ends on the way, or arrives where an earlier one began.
    fn draw(&mut self, mut opening: Opening) -> Option<Job> {
        let index = self.draws;
        self.draws += 1;
        let (mut game, mut rng) = (opening.game(), Rng::new(mix(self.seed, index)));
        game.ending().is_none().then_some(())?;
        for _ in 0..self.plies {
            let moves = game.position().legal_moves();
            game.play(moves[rng.below(moves.len() as u64) as usize]).ok()?;
            game.ending().is_none().then_some(())?;
        }
        game.moves().clone_into(&mut opening.moves);
        self.seen.insert(game.position().key()).then(|| Job::new(index, opening, [[0, 0]]))
    }
}
