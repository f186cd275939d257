//! The static evaluation. Its weights are reasoned, not tuned.

mod endgame;
mod placement;
mod positional;

pub(super) use placement::Tally;

use super::constants::Constants;
use super::value::MAX_EVAL;
use crate::chess::{Color, Position};

/// Material and placement alone, for the side to move.
#[inline(always)]
pub(super) fn basic(position: &Position, tally: Tally, constants: &Constants) -> i32 {
    for_mover(position, tally.value.blend(tally.phase), constants.tempo)
}

/// Adds pawn structure, mobility, king safety and knowledge of endings.
#[inline(always)]
pub(super) fn full(position: &Position, tally: Tally, constants: &Constants) -> i32 {
    let terms = positional::terms(position, Color::White, constants)
        - positional::terms(position, Color::Black, constants);
    let value = endgame::adjust(position, (tally.value + terms).blend(tally.phase));
    // An advantage fades as the fifty-move rule nears, which urges the leader to make progress.
    let idle = position.halfmove_clock().min(100) as i32;
    for_mover(position, value * (256 - idle) / 256, constants.tempo)
}

#[inline(always)]
fn for_mover(position: &Position, for_white: i32, tempo: i32) -> i32 {
    let value = if position.side_to_move() == Color::White { for_white } else { -for_white };
    (value + tempo).clamp(-MAX_EVAL, MAX_EVAL)
}
