//! The search of captures beyond the horizon.

use super::{Node, Search, pruning};
use crate::chess::cpu::Cpu;
use crate::engines::builtin::exchange::gain;
use crate::engines::builtin::ordering::Picker;
use crate::engines::builtin::value::{DRAW, MAX_EVAL, MAX_PLY, mated_at};

impl<C: Cpu> Search<'_, C> {
    pub(super) fn quiesce(&mut self, node: &Node, alpha: i32, beta: i32) -> i32 {
        self.cpu.run(
            #[inline(always)]
            || self.stand_or_capture(node, alpha, beta),
        )
    }

    #[inline(always)]
    fn stand_or_capture(&mut self, node: &Node, mut alpha: i32, beta: i32) -> i32 {
        let position = &node.position;
        if node.ply >= MAX_PLY - 1 {
            return self.evaluate(node);
        }
        let in_check = position.in_check();
        if !in_check
            && self.features.positional
            && !pruning::mover_has_pieces(position)
            && !position.has_legal_move()
        {
            return DRAW;
        }
        let standing = if in_check { mated_at(node.ply) } else { self.evaluate(node) };
        if standing >= beta {
            return standing;
        }
        let mut best = standing;
        alpha = alpha.max(best);

        let mut picker = Picker::all(None, None);
        loop {
            // Out of check, or with one way out of it known, only sound captures are of interest.
            if best >= -MAX_EVAL {
                picker.skip_quiet();
                picker.skip_losing();
            }
            let Some(mv) = picker.next(position, &self.memory.history) else { break };
            if self.features.selective && !in_check {
                let at_most = standing + gain(position, mv) + self.memory.constants.capture_margin;
                if at_most <= alpha {
                    // The captures still to come win no more than this one.
                    return best.max(at_most);
                }
            }
            if !self.budget.spend_node() {
                break;
            }
            // Only a way out of check can be reversible, and so lead back here.
            if in_check {
                self.enter(node);
            }
            let value = -self.visit(&node.after(mv), 0, -beta, -alpha);
            if in_check {
                self.leave();
            }
            best = best.max(value);
            if value >= beta || self.budget.is_exhausted() {
                break;
            }
            if value > alpha {
                alpha = value;
                self.memory.lines.extend(node.ply, mv);
            }
        }
        best
    }
}
