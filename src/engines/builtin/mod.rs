//! The built-in engines: one alpha-beta search with versions as its settings, and a random mover.
//!
//! All arithmetic is on integers, and ties between moves go by their encoding rather than by the
//! order of generation, so a version plays the same on every platform.

mod bench;
mod budget;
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
pub(crate) use version::{SpinOption, Version};

use crate::base::{Rng, mix};
use crate::chess::cpu::{Baseline, Modern};
use crate::chess::{Game, Move, Position};
use crate::engines::{GameStart, Limits, Player, PlayerError, Reply, Score, Turn};
use budget::Budget;
use search::Memory;
use table::Table;
use version::{HASH, MOVE_OVERHEAD, SEED};

/// What a search has found so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Report {
    pub(crate) best: Move,
    /// Exact, never a bound. Only `random` has none.
    pub(crate) score: Option<Score>,
    pub(crate) depth: u32,
    pub(crate) seldepth: u32,
    pub(crate) nodes: u64,
    /// Legal, begins with `best`, stops where the game would, and ends in mate if the score is one.
    pub(crate) pv: Vec<Move>,
}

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

    /// Sets one of [`Version::options`]; the name may be in any case.
    pub(crate) fn set_option(&mut self, name: &str, value: &str) -> Result<(), String> {
        let (version, options) = (self.version, self.version.options());
        let Some(&option) = options.iter().find(|option| option.name.eq_ignore_ascii_case(name.trim()))
        else {
            let names: Vec<_> = options.iter().map(|option| format!("`{}`", option.name)).collect();
            return Err(format!("{version} has no option `{name}`; it has {}", names.join(" and ")));
        };
        let SpinOption { name, min, max, .. } = option;
        let Some(number) = value.trim().parse::<i64>().ok().filter(|number| (min..=max).contains(number))
        else {
            return Err(format!(
                "option `{name}` of {version} takes a whole number from {min} to {max}, not `{value}`"
            ));
        };
        match option {
            HASH => self.memory.table = Table::new(number as usize),
            MOVE_OVERHEAD => self.move_overhead = Duration::from_millis(number as u64),
            SEED => self.seed = number as u64,
            _ => unreachable!("option `{name}` is listed but has no setting"),
        }
        Ok(())
    }

    /// Forgets every earlier search, as a new game does. Options stay.
    pub(crate) fn forget(&mut self) {
        self.memory.forget();
    }

    /// Chooses a move, or returns `None` if there is no legal one.
    ///
    /// `on_iteration` hears of every finished iteration, and its last call has the report that is
    /// returned. With no limit at all, a searching version returns only once `should_stop` is true.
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
        let report = self
            .search(turn.game(), turn.limits(), &|| turn.should_stop(), &mut |_| {})
            .ok_or_else(|| PlayerError::new("asked to move in a position with no legal move"))?;
        let reply = Reply::new(report.best).depth(report.depth).seldepth(report.seldepth).nodes(report.nodes);
        let reply = Reply { pv: report.pv, ..reply };
        Ok(match report.score {
            Some(score) => reply.score(score),
            None => reply,
        })
    }
}

/// A function of the position and the seed alone. The halfmove clock counts as part of the
/// position, or two random movers that met a position twice would be bound to repeat it again.
fn random_move(position: &Position, seed: u64) -> Option<Move> {
    let mut rng = Rng::new(mix(mix(seed, position.key()), u64::from(position.halfmove_clock())));
    position.ranked_move(|moves| rng.below(moves.into()) as u32)
}
