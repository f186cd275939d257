//! Iterative deepening over a principal variation search.
//!
//! The hot code is inlined into two recursive functions, so that it is compiled for their [`Cpu`].
//! Debug builds keep the large parts apart: unoptimised, they would swell every frame of the stack.

mod lines;

mod pruning;
mod quiescence;
mod tree;

use super::budget::Budget;
use super::constants::Constants;
use super::eval;
use super::eval::Tally;
use super::ordering::{History, Picker};
use super::table::Table;
use super::value::{INFINITE, MAX_EVAL, MAX_PLY};
use super::version::Features;
use crate::chess::cpu::Cpu;
use crate::chess::{Game, Move, PieceKind, Position, Repetitions};
use crate::engines::Score;
use lines::Lines;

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

/// What a player keeps between searches: what it has learned in this game, and working space.
pub(super) struct Memory {
    pub(super) table: Table,
    pub(super) constants: Constants,
    history: History,
    /// By ply, the last quiet move that refuted a line.
    killers: [Option<Move>; MAX_PLY],
    lines: Lines,
    path: Repetitions,
}

impl Memory {
    pub(super) fn new(table: Table) -> Self {
        Self {
            table,
            constants: Constants::DEFAULT,
            history: History::new(),
            killers: [None; MAX_PLY],
            lines: Lines::new(),
            path: Repetitions::new(),
        }
    }

    pub(super) fn forget(&mut self) {
        self.table.forget();
        self.history = History::new();
    }
}

/// A position in the tree.
struct Node {
    position: Position,
    tally: Tally,
    ply: usize,
    /// Plies since a null move, across which nothing counts as repeated.
    since_null: usize,
}

impl Node {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn after(&self, mv: Move) -> Self {
        Self {
            tally: self.tally.after(&self.position, mv),
            position: self.position.after_legal(mv),
            ply: self.ply + 1,
            since_null: self.since_null + 1,
        }
    }
}

/// One search in progress. Once the budget is exhausted, the values that it returns mean nothing.
struct Search<'a, C> {
    cpu: C,
    features: Features,
    memory: &'a mut Memory,
    budget: Budget<'a>,
    seldepth: usize,
    /// The value of the root's best line, once this iteration has searched a move to the end.
    root_value: Option<i32>,
}

/// Searches until the budget runs out. `None` if there is no legal move.
pub(super) fn run<'a>(
    cpu: impl Cpu,
    features: Features,
    memory: &'a mut Memory,
    game: &Game,
    budget: Budget<'a>,
    on_iteration: &mut dyn FnMut(&Report),
) -> Option<Report> {
    let position = *game.position();

    memory.table.allocate();
    memory.killers.fill(None);
    memory.path.reset(game);
    let root = Node { position, tally: Tally::of(&position), ply: 0, since_null: game.moves().len() };
    let mut search = Search { cpu, features, memory, budget, seldepth: 0, root_value: None };

    let mut report = search.first_guess(game, &root)?;
    for depth in 1.. {
        search.root_value = None;
        search.alpha_beta(&root, depth, -INFINITE, INFINITE);
        // An unfinished iteration has tried the old best move first, so its best is no worse.
        // But it cannot claim to be mated while other moves are still to be tried.
        if let Some(value) =
            search.root_value.filter(|&value| !search.budget.is_exhausted() || value >= -MAX_EVAL)
        {
            report.pv.clear();
            report.pv.extend_from_slice(search.memory.lines.root());
            report.best = report.pv[0];
            report.score = Some(lines::conclude(game, &mut report.pv, value));
            report.depth = depth as u32;
        }
        report.seldepth = search.seldepth as u32;
        report.nodes = search.budget.nodes();
        on_iteration(&report);
        if !search.budget.allows_deeper_than(depth) {
            break;
        }
    }
    Some(report)
}

impl<C: Cpu> Search<'_, C> {
    /// The answer if the budget does not cover even one move.
    fn first_guess(&self, game: &Game, root: &Node) -> Option<Report> {
        let cached = self.memory.table.probe(root.position.key(), 0).and_then(|entry| entry.best);
        let best = Picker::all(cached, None).next(&root.position, &self.memory.history)?;
        let mut pv = vec![best];
        let score = lines::conclude(game, &mut pv, self.evaluate(root));
        Some(Report { best, score: Some(score), depth: 1, seldepth: 0, nodes: 0, pv })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate(&self, node: &Node) -> i32 {
        if self.features.positional {
            eval::full(&node.position, node.tally, &self.memory.constants)
        } else {
            eval::basic(&node.position, node.tally, &self.memory.constants)
        }
    }

    /// A position seen before counts at once: what could be repeated once can be again.
    #[inline(always)]
    fn is_draw(&self, node: &Node) -> bool {
        let position = &node.position;
        let [pawns, rooks, queens] =
            [PieceKind::Pawn, PieceKind::Rook, PieceKind::Queen].map(|kind| position.by_kind(kind));
        if (position.halfmove_clock() >= 100) | (pawns | rooks | queens).is_empty()
            && is_drawn_without_history(position)
        {
            return true;
        }
        position.halfmove_clock() < 100 && self.memory.path.contains_within(position, node.since_null)
    }

    #[inline(always)]
    fn enter(&mut self, node: &Node) {
        if self.features.sees_draws {
            self.memory.path.push(&node.position);
        }
    }

    #[inline(always)]
    fn leave(&mut self) {
        if self.features.sees_draws {
            self.memory.path.pop();
        }
    }
}

#[cold]
fn is_drawn_without_history(position: &Position) -> bool {
    if position.halfmove_clock() >= 100 {
        !position.in_check() || position.has_legal_move()
    } else {
        position.is_insufficient_material()
    }
}
