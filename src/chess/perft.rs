//! Counting the move tree, to check and to time move generation.

use super::cpu::{Baseline, Cpu, Modern};
use super::replies::count_all_replies;
use super::{Color, Position};

/// The number of legal move sequences of `depth` plies.
///
/// It uses one thread and no hash table, and counts the last two plies without playing most of their moves.
///
/// ```
/// use chess_runner::chess::{Position, perft};
///
/// assert_eq!(perft(&Position::startpos(), 3), 8_902);
/// ```
pub fn perft(position: &Position, depth: u32) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = super::pext::Pext::detect() {
        return count(cpu, position, depth);
    }
    match Modern::detect() {
        Some(cpu) => count(cpu, position, depth),
        None => count(Baseline, position, depth),
    }
}

fn count(cpu: impl Cpu, position: &Position, depth: u32) -> u64 {
    match (depth, position.side_to_move()) {
        (0, _) => 1,
        (1, _) => position.legal_moves().len() as u64,
        (2, Color::White) => cpu.run(
            #[inline(always)]
            || count_all_replies(cpu, position, Color::White),
        ),
        (2, Color::Black) => cpu.run(
            #[inline(always)]
            || count_all_replies(cpu, position, Color::Black),
        ),
        _ => cpu.run(
            #[inline(always)]
            || {
                let mut nodes = 0;
                for &mv in &position.legal_moves() {
                    nodes += count(cpu, &position.after_legal(mv), depth - 1);
                }
                nodes
            },
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Variant;

    /// `perft` itself runs only the fastest path that this processor has.
    #[test]
    fn the_paths_for_older_processors_count_alike() {
        let kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";
        let position = Position::from_fen(kiwipete, Variant::Standard).unwrap();
        assert_eq!(count(Baseline, &position, 4), 4_085_603);
        assert!(Modern::detect().is_none_or(|cpu| count(cpu, &position, 4) == 4_085_603));
    }
}
