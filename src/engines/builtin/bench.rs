//! The bench of each version, whose node count identifies its play.

use super::{Builtin, Version, random_move};
use crate::chess::Position;
use crate::engines::Bench;

const RANDOM_PLIES: usize = 200;

/// Runs on this thread, with the default options.
pub(crate) fn bench(version: Version) -> Bench {
    let mut engine = Builtin::new(version);
    let bench = match version.features() {
        Some(_) => Bench::of(&mut engine, None),
        None => Bench::counting(|position| Ok(random_choices(position, engine.seed))),
    };
    bench.expect("the built-in engines play legal moves")
}

/// The moves that a random game had to choose from, which depends on every choice made in it.
fn random_choices(start: Position, seed: u64) -> u64 {
    std::iter::successors(Some(start), |position| {
        random_move(position, seed).map(|mv| position.after_legal(mv))
    })
    .take(RANDOM_PLIES)
    .map(|position| position.legal_moves().len() as u64)
    .sum()
}
