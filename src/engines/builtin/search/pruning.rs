//! The rules by which a selective version leaves moves out or searches them less deeply.

use crate::chess::{PieceKind, Position};
use crate::engines::builtin::constants::Constants;

impl Constants {
    /// Near the leaves, a side this far ahead will stay ahead.
    #[inline(always)]
    pub(super) fn is_far_ahead(&self, eval: i32, beta: i32, depth: i32) -> bool {
        depth <= self.reverse_futility_depth && eval - self.reverse_futility_margin * depth >= beta
    }

    /// Near the leaves, a quiet move will not help a side far behind, nor will one tried this late.
    #[inline(always)]
    pub(super) fn are_quiet_moves_futile(&self, eval: i32, alpha: i32, depth: i32, tried: i32) -> bool {
        depth <= self.futility_depth
            && (eval + self.futility_base + self.futility_margin * depth <= alpha
                || tried >= self.late_move_pruning_base + depth * depth)
    }

    #[inline(always)]
    pub(super) fn null_move_reduction(&self, depth: i32) -> i32 {
        self.null_move_base + depth / self.null_move_divisor
    }

    /// The plies to take from a quiet move that follows `tried` others.
    #[inline(always)]
    pub(super) fn late_move_reduction(&self, depth: i32, tried: i32, is_pv: bool) -> i32 {
        if depth < 2 || tried < self.lmr_first_move + i32::from(is_pv) {
            return 0;
        }
        let growth = 100 * (depth.ilog2() * tried.ilog2()) as i32 / self.lmr_divisor;
        (1 + growth - i32::from(is_pv && depth > 2)).min(depth - 1)
    }
}

/// With only king and pawns, zugzwang and stalemate are common, and the evaluation sees neither.
#[inline(always)]
pub(super) fn mover_has_pieces(position: &Position) -> bool {
    let kings_and_pawns = position.by_kind(PieceKind::King) | position.by_kind(PieceKind::Pawn);
    !(position.by_color(position.side_to_move()) & !kings_and_pawns).is_empty()
}

/// Against a bare king every move is quiet, and the mating one would be pruned with the rest.
#[inline(always)]
pub(super) fn is_king_hunt(position: &Position) -> bool {
    let side = position.side_to_move();
    position.by_color(side).count() == 1 || position.by_color(!side).count() == 1
}
