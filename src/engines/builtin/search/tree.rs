//! The full-width search.
//!
//! Cached values and guesses cut off only nodes with a null window. An exact value therefore comes
//! with its whole line, down to the mate if it is one.

use arrayvec::ArrayVec;

use super::{Node, Search, pruning};
use crate::chess::Move;
use crate::chess::cpu::Cpu;
use crate::engines::builtin::ordering::{Picker, is_quiet};
use crate::engines::builtin::table::{Bound, Entry};
use crate::engines::builtin::value::{DRAW, INFINITE, MAX_EVAL, MAX_PLY, is_mate, mated_at};

/// From this halfmove clock on, cached values are too likely to have missed the fifty-move rule.
const LATE_CLOCK: u32 = 90;

impl<C: Cpu> Search<'_, C> {
    /// The value of a node below the root.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn visit(&mut self, node: &Node, depth: i32, alpha: i32, beta: i32) -> i32 {
        self.memory.lines.clear(node.ply);
        self.seldepth = self.seldepth.max(node.ply);
        if self.features.sees_draws && self.is_draw(node) {
            DRAW
        } else if depth <= 0 || node.ply >= MAX_PLY - 1 {
            self.quiesce(node, alpha, beta)
        } else {
            self.alpha_beta(node, depth, alpha, beta)
        }
    }

    pub(super) fn alpha_beta(&mut self, node: &Node, depth: i32, alpha: i32, beta: i32) -> i32 {
        self.cpu.run(
            #[inline(always)]
            || self.recall_or_expand(node, depth, alpha, beta),
        )
    }

    #[inline(always)]
    fn recall_or_expand(&mut self, node: &Node, depth: i32, alpha: i32, beta: i32) -> i32 {
        let position = &node.position;
        let cached = self.memory.table.probe(position.key(), node.ply);
        if beta - alpha == 1 {
            // No line from here can beat a mate that is nearer the root.
            if mated_at(node.ply) >= beta {
                return beta;
            }
            if -mated_at(node.ply + 1) <= alpha {
                return alpha;
            }
            let trusts_cache = !self.features.sees_draws || position.halfmove_clock() < LATE_CLOCK;
            if let Some(entry) = cached.filter(|entry| trusts_cache && entry.settles(depth, alpha, beta)) {
                return entry.value;
            }
        }
        self.enter(node);
        let value = self.expand(node, depth, alpha, beta, cached.and_then(|entry| entry.best));
        self.leave();
        value
    }

    #[inline(always)]
    fn expand(&mut self, node: &Node, depth: i32, mut alpha: i32, beta: i32, cached: Option<Move>) -> i32 {
        let (position, ply) = (&node.position, node.ply);
        let is_pv = beta - alpha > 1;
        let in_check = position.in_check();
        let selective = self.features.selective;

        let may_prune =
            selective && !is_pv && !in_check && !is_mate(beta) && !pruning::is_king_hunt(position);
        let eval = may_prune.then(|| self.evaluate(node));
        if let Some(value) = eval.and_then(|eval| self.cut_without_moving(node, depth, beta, eval)) {
            return value;
        }

        let mut picker = Picker::all(cached, self.memory.killers[ply]);
        let mut failed_quiet = ArrayVec::<Move, 16>::new();
        let mut found = Entry { best: cached, value: -INFINITE, depth, bound: Bound::Upper };
        let mut tried = 0;
        while let Some(mv) = picker.next(position, &self.memory.history) {
            if !self.budget.spend_node() {
                return DRAW;
            }
            let child = node.after(mv);
            let quiet = is_quiet(position, mv);
            let checks = child.position.in_check();
            // A check is answered at full width, even at the horizon.
            let child_depth = depth - 1 + i32::from(selective && checks && (depth == 1 || is_pv));
            let reduction = if selective && quiet && !in_check && !checks {
                self.memory.constants.late_move_reduction(depth, tried, is_pv)
            } else {
                0
            };
            let value = if tried == 0 {
                -self.visit(&child, child_depth, -beta, -alpha)
            } else {
                self.challenge(&child, child_depth, reduction, alpha, beta)
            };
            if self.budget.is_exhausted() {
                return DRAW;
            }
            tried += 1;

            found.value = found.value.max(value);
            if value >= beta {
                (found.best, found.bound) = (Some(mv), Bound::Lower);
                if quiet {
                    self.credit_refutation(node, depth, mv, &failed_quiet);
                }
                break;
            }
            if value > alpha {
                (found.best, found.bound, alpha) = (Some(mv), Bound::Exact, value);
                self.memory.lines.extend(ply, mv);
                if ply == 0 {
                    self.root_value = Some(value);
                }
            }
            if quiet && !failed_quiet.is_full() {
                failed_quiet.push(mv);
            }
            if found.value >= -MAX_EVAL
                && eval.is_some_and(|eval| {
                    self.memory.constants.are_quiet_moves_futile(eval, alpha, depth, tried)
                })
            {
                picker.skip_quiet();
                if depth <= 2 {
                    picker.skip_losing();
                }
            }
        }
        if tried == 0 {
            return if in_check { mated_at(ply) } else { DRAW };
        }
        self.memory.table.store(position.key(), ply, found);
        found.value
    }

    /// Searches a move that is expected to be worse than the best so far: cheaply at first, and in
    /// full only if it keeps proving better.
    #[inline(always)]
    fn challenge(&mut self, child: &Node, depth: i32, reduction: i32, alpha: i32, beta: i32) -> i32 {
        let mut value = -self.visit(child, depth - reduction, -alpha - 1, -alpha);
        if value > alpha && reduction > 0 && !self.budget.is_exhausted() {
            value = -self.visit(child, depth, -alpha - 1, -alpha);
        }
        if value > alpha && value < beta && !self.budget.is_exhausted() {
            value = -self.visit(child, depth, -beta, -alpha);
        }
        value
    }

    /// A value of at least `beta`, if the side to move is so well off that it need not try a move.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cut_without_moving(&mut self, node: &Node, depth: i32, beta: i32, eval: i32) -> Option<i32> {
        if self.memory.constants.is_far_ahead(eval, beta, depth) {
            return Some(eval);
        }
        let may_pass =
            eval >= beta && depth >= 2 && node.since_null > 0 && pruning::mover_has_pieces(&node.position);
        if !may_pass || !self.budget.spend_node() {
            return None;
        }
        let passed = Node {
            position: node.position.after_null_move()?,
            tally: node.tally,
            ply: node.ply + 1,
            since_null: 0,
        };
        let value = -self.visit(
            &passed,
            depth - 1 - self.memory.constants.null_move_reduction(depth),
            -beta,
            1 - beta,
        );
        // A mate that follows a pass is not one that can be played.
        (value >= beta).then_some(if is_mate(value) { beta } else { value })
    }

    #[inline(always)]
    fn credit_refutation(&mut self, node: &Node, depth: i32, refutation: Move, failed: &[Move]) {
        let side = node.position.side_to_move();
        let bonus = (self.memory.constants.history_bonus * depth * depth).min(1500);
        self.memory.killers[node.ply] = Some(refutation);
        self.memory.history.add(side, refutation, bonus);
        for &mv in failed {
            self.memory.history.add(side, mv, -bonus);
        }
    }
}
