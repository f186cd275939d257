//! The built-in engines: one alpha-beta search with versions as its settings, and a random mover.
//!
//! All arithmetic is on integers, and ties between moves go by their encoding rather than by the
//! order of generation, so a version plays the same on every platform.

mod bench;
pub(crate) mod book_generation;
mod budget;
mod constants;
mod eval;
mod exchange;
mod ordering;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod value;
mod version;

use std::time::Duration;

pub(crate) use bench::bench;
pub(crate) use version::Version;

use crate::base::{Rng, mix};
use crate::chess::cpu::{Baseline, Modern};
use crate::chess::{Game, Move, Position};
use crate::engines::{GameStart, Limits, OptionValue, Player, PlayerError, PlayerOption, Reply, Turn};
use budget::Budget;
use search::{Memory, Report};
use table::Table;
use version::{HASH, MOVE_OVERHEAD, SEED, SpinOption};

/// One instance of a built-in engine.
pub(crate) struct Builtin {
    version: Version,
    memory: Box<Memory>,
    move_overhead: Duration,
    seed: u64,
}

impl Builtin {
    pub(crate) fn new(version: Version) -> Self {
        Self {
            version,
            memory: Box::new(Memory::new(Table::new(HASH.default as usize))),
            move_overhead: Duration::from_millis(MOVE_OVERHEAD.default as u64),
            seed: SEED.default as u64,
        }
    }

    /// Forgets every earlier search, as a new game does. Options stay.
    pub(crate) fn forget(&mut self) {
        self.memory.forget();
    }

    /// Chooses a move, or returns `None` if there is no legal one.
    ///
    /// `on_iteration` hears of every finished iteration, and its last call has the report that is
    /// returned.
    pub(crate) fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        should_stop: &dyn Fn() -> bool,
        on_iteration: &mut dyn FnMut(&Report),
    ) -> Option<Report> {
        let Some(features) = self.version.features() else {
            let best = random_move(game.position(), self.seed)?;
            let report = Report { best, score: None, depth: 1, seldepth: 1, nodes: 1, pv: vec![best] };
            on_iteration(&report);
            return Some(report);
        };
        let budget = Budget::new(limits, game.position().side_to_move(), self.move_overhead, should_stop);
        match Modern::detect() {
            Some(cpu) => search::run(cpu, features, &mut self.memory, game, budget, on_iteration),
            None => search::run(Baseline, features, &mut self.memory, game, budget, on_iteration),
        }
    }
}

impl Player for Builtin {
    fn new_game(&mut self, _: &GameStart<'_>) -> Result<(), PlayerError> {
        self.forget();
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let report = self.search(turn.game(), turn.limits(), &|| turn.should_stop(), &mut |report| {
            turn.report(|| reply(report.clone()))
        });
        report.map(reply).ok_or_else(|| PlayerError::new("asked to move in a position with no legal move"))
    }

    fn declare_options(&self) -> Vec<PlayerOption> {
        let declare = |&SpinOption { name, default, min, max }| PlayerOption::spin(name, default, min..=max);
        self.version.options().map(declare).collect()
    }

    fn apply_option(&mut self, name: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        match value {
            OptionValue::Spin(size) if name == HASH.name => self.memory.table = Table::new(size as usize),
            OptionValue::Spin(millis) if name == MOVE_OVERHEAD.name => {
                self.move_overhead = Duration::from_millis(millis as u64)
            }
            OptionValue::Spin(seed) if name == SEED.name => self.seed = seed as u64,
            OptionValue::Spin(number) => self.memory.constants.set(name, number as i32),
            _ => unreachable!("only spin options are declared"),
        }
        Ok(())
    }

    fn bench_depth(&self) -> u32 {
        if self.version.features().is_some_and(|features| features.selective) { 8 } else { 5 }
    }
}

fn reply(Report { best, score, depth, seldepth, nodes, pv }: Report) -> Reply {
    Reply { score, pv, ..Reply::new(best).depth(depth).seldepth(seldepth).nodes(nodes) }
}

/// A function of the position and the seed alone. The halfmove clock counts as part of the
/// position, or two random movers that met a position twice would be bound to repeat it again.
fn random_move(position: &Position, seed: u64) -> Option<Move> {
    let mut rng = Rng::new(mix(mix(seed, position.key()), u64::from(position.halfmove_clock())));
    position.ranked_move(|moves| rng.below(moves.into()) as u32)
}
