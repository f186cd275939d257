//! The best line from each ply, and how the root's is reported.

use crate::chess::{Game, Move};
use crate::engines::Score;
use crate::engines::builtin::value::{MATE, MAX_EVAL, MAX_PLY, is_mate};

/// Row `ply` holds the best line found from the node now open at that ply.
pub(super) struct Lines([Vec<Move>; MAX_PLY + 1]);

impl Lines {
    pub(super) const fn new() -> Self {
        Self([const { Vec::new() }; MAX_PLY + 1])
    }

    pub(super) fn root(&self) -> &[Move] {
        &self.0[0]
    }

    #[inline(always)]
    pub(super) fn clear(&mut self, ply: usize) {
        self.0[ply].clear();
    }

    /// The line at `ply` becomes `mv` and then the line below it.
    pub(super) fn extend(&mut self, ply: usize, mv: Move) {
        if let [line, below, ..] = &mut self.0[ply..] {
            line.clear();
            line.push(mv);
            line.extend_from_slice(below);
        }
    }
}

/// Cuts `line` where the rules would end the game, and words its value as a score. A version that
/// is blind to draws can find a mate beyond such a point, which is then no mate.
pub(super) fn conclude(game: &Game, line: &mut Vec<Move>, value: i32) -> Score {
    let mut position = *game.position();
    let mut keys = arrayvec::ArrayVec::<u64, MAX_PLY>::new();
    for &mv in line.iter() {
        position = position.after_legal(mv);
        let (key, clock) = (position.key(), position.halfmove_clock() as usize);
        let earlier = game.keys().iter().chain(&keys).rev().take(clock);
        let is_threefold = earlier.filter(|&&other| other == key).count() >= 2;
        keys.push(key);
        if is_threefold || clock >= 100 || position.is_insufficient_material() {
            break;
        }
    }
    line.truncate(keys.len());

    let plies = MATE - value.abs();
    if is_mate(value) && plies as usize == line.len() {
        Score::Mate(value.signum() * ((plies + 1) / 2))
    } else {
        Score::Centipawns(value.clamp(-MAX_EVAL, MAX_EVAL))
    }
}
