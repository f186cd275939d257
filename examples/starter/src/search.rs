//! Alpha-beta search with iterative deepening. A value is `None` once the budget has run out.

use std::cmp::Reverse;

use chess_runner::chess::{Move, PieceKind, Position, Repetitions};
use chess_runner::{Reply, Score, Turn};

use super::budget::Budget;
use super::eval::{VALUES, evaluate, value};
use super::table::{Bound, Entry, Table};

const MAX_PLY: i32 = 64;
/// Less the plies to the mate.
const MATE: i32 = 30_000;
const INFINITE: i32 = MATE + 1;

fn is_mate(value: i32) -> bool {
    value.abs() > MATE - 2 * MAX_PLY
}

pub struct Search {
    pub table: Table,
    pub tries_null_move: bool,
    /// The least that a capture must win to be played out.
    pub capture_gain: i32,
    earlier: Repetitions,
    /// By ply, the last quiet move that refuted a line.
    killers: [Option<Move>; MAX_PLY as usize],
    /// The best move at the root so far, and its value.
    best: Option<(Move, i32)>,
}

impl Search {
    pub fn new(table: Table) -> Self {
        Self {
            table,
            tries_null_move: true,
            capture_gain: 0,
            earlier: Repetitions::new(),
            killers: [None; _],
            best: None,
        }
    }

    pub fn forget(&mut self) {
        self.table.clear();
        self.killers.fill(None);
    }

    pub fn run(&mut self, turn: &Turn<'_>, budget: &mut Budget<'_>) -> Reply {
        let (root, mut depth) = (turn.position(), 1);
        self.best = None;
        loop {
            self.earlier.reset(turn.game());
            let is_whole = self.alpha_beta(budget, root, depth, 0, -INFINITE, INFINITE).is_some();
            if !is_whole || depth == MAX_PLY - 1 || !budget.allows_depth(depth as u32 + 1) {
                return self.reply(root, depth, budget);
            }
            turn.report(|| self.reply(root, depth, budget));
            depth += 1;
        }
    }

    fn reply(&self, root: &Position, depth: i32, budget: &Budget<'_>) -> Reply {
        let (best, value) = self.best.unwrap_or_else(|| (root.legal_moves()[0], evaluate(root)));
        let score = if is_mate(value) {
            Score::Mate(value.signum() * ((MATE - value.abs() + 1) / 2))
        } else {
            Score::Centipawns(value)
        };
        Reply::new(best).score(score).depth(depth as u32).nodes(budget.nodes).pv(&[best])
    }

    fn alpha_beta(
        &mut self,
        budget: &mut Budget<'_>,
        position: &Position,
        depth: i32,
        ply: i32,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        let is_drawn = position.halfmove_clock() >= 100
            || position.is_insufficient_material()
            || self.earlier.contains(position);
        if ply > 0 && is_drawn {
            return Some(0);
        }
        let depth = depth + i32::from(position.in_check());
        if depth <= 0 || ply >= MAX_PLY {
            return quiesce(budget, position, self.capture_gain, alpha, beta);
        }
        let entry = self.table.probe(position);
        if let Some(Entry { value, bound, .. }) =
            entry.filter(|entry| ply > 0 && i32::from(entry.depth) >= depth)
        {
            let value = i32::from(value);
            // A stored mate counts its plies from another root.
            if !is_mate(value)
                && (bound != Bound::AtMost || value <= alpha)
                && (bound != Bound::AtLeast || value >= beta)
            {
                return Some(value);
            }
        }
        if ply > 0 && self.can_pass(budget, position, depth, ply, beta)? {
            return Some(beta);
        }

        let (cached, killer) = (entry.and_then(|entry| entry.best), self.killers[ply as usize]);
        let mut moves = position.legal_moves();
        if moves.is_empty() {
            return Some(if position.in_check() { ply - MATE } else { 0 });
        }
        moves.sort_by_key(|&mv| Reverse((Some(mv) == cached, gain(position, mv), Some(mv) == killer)));
        let (mut best, mut best_value, mut bound) = (cached, -INFINITE, Bound::AtMost);
        self.earlier.push(position);
        for &mv in &moves {
            budget.spend_node()?;
            let value =
                -self.alpha_beta(budget, &position.after_legal(mv), depth - 1, ply + 1, -beta, -alpha)?;
            best_value = best_value.max(value);
            if value > alpha {
                (alpha, best, bound) = (value, Some(mv), Bound::Exact);
                if ply == 0 {
                    self.best = Some((mv, value));
                }
            }
            if alpha >= beta {
                bound = Bound::AtLeast;
                if gain(position, mv) == 0 {
                    self.killers[ply as usize] = Some(mv);
                }
                break;
            }
        }
        self.earlier.pop();
        self.table.store(Entry {
            key: position.key(),
            best,
            value: best_value as i16,
            depth: depth as i8,
            bound,
        });
        Some(best_value)
    }

    /// Whether the side to move stays above `beta` even without moving. With only pawns, passing may be
    /// better than any move.
    fn can_pass(
        &mut self,
        budget: &mut Budget<'_>,
        position: &Position,
        depth: i32,
        ply: i32,
        beta: i32,
    ) -> Option<bool> {
        let has_pieces =
            (position.by_color(position.side_to_move()) & !position.by_kind(PieceKind::Pawn)).count() > 1;
        let is_worth_trying =
            self.tries_null_move && depth >= 3 && has_pieces && !is_mate(beta) && evaluate(position) >= beta;
        match position.after_null_move().filter(|_| is_worth_trying) {
            Some(passed) => {
                Some(-self.alpha_beta(budget, &passed, depth - 3, ply + 1, -beta, 1 - beta)? >= beta)
            }
            None => Some(false),
        }
    }
}

/// Plays out the captures that win `least_gain`, so that no position is judged in the middle of a trade.
fn quiesce(
    budget: &mut Budget<'_>,
    position: &Position,
    least_gain: i32,
    alpha: i32,
    beta: i32,
) -> Option<i32> {
    let mut best = evaluate(position);
    if best >= beta {
        return Some(best);
    }
    let mut moves = position.noisy_moves();
    moves.sort_by_key(|&mv| Reverse(gain(position, mv)));
    for &mv in moves.iter().filter(|&&mv| position.exchange_wins(mv, least_gain, &VALUES)) {
        budget.spend_node()?;
        best = best.max(-quiesce(budget, &position.after_legal(mv), least_gain, -beta, -alpha.max(best))?);
        if best >= beta {
            break;
        }
    }
    Some(best)
}

/// The material that a move takes, and gains by promoting.
fn gain(position: &Position, mv: Move) -> i32 {
    let taken = if position.is_capture(mv) { position.kind_at(mv.to()).map_or(VALUES[0], value) } else { 0 };
    taken + mv.promotion().map_or(0, value)
}
