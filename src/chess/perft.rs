//! Counting the move tree, to check and to time move generation.

use arrayvec::ArrayVec;

use super::cpu::{Baseline, Cpu, Modern};
use super::movegen::{MOST_PIECE_SETS, Sink};
use super::{Bitboard, Color, Move, MoveList, Position, Square};

/// The number of legal move sequences of `depth` plies.
///
/// It uses one thread and no hash table, and counts the last ply without playing it.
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
            || last_two_plies(cpu, position, Color::White),
        ),
        (2, Color::Black) => cpu.run(
            #[inline(always)]
            || last_two_plies(cpu, position, Color::Black),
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

#[inline(always)]
fn last_two_plies(cpu: impl Cpu, position: &Position, us: Color) -> u64 {
    let mut moves = ByPiece { pieces: ArrayVec::new(), others: MoveList::new() };
    position.generate::<true, true>(cpu, us, &mut moves);
    let mut leaves = Counter(0);
    for &(from, targets) in &moves.pieces {
        for to in targets {
            count_replies(cpu, position, us, Move::plain(from, to), &mut leaves);
        }
    }
    for &mv in &moves.others {
        count_replies(cpu, position, us, mv, &mut leaves);
    }
    leaves.0.into()
}

#[inline(always)]
fn count_replies(cpu: impl Cpu, position: &Position, us: Color, mv: Move, leaves: &mut Counter) {
    let (next, king) = (position.after_move_by(us, mv), position.king(!us));
    if (next.checkers | next.pinned).is_empty() && next.en_passant.is_none() {
        // With these fields constant, the compiler drops checks, pins and en passant from this call.
        let plain = Position { checkers: Bitboard::EMPTY, pinned: Bitboard::EMPTY, en_passant: None, ..next };
        plain.generate_around::<true, true>(cpu, !us, king, leaves);
    } else {
        next.generate_around::<true, true>(cpu, !us, king, leaves);
    }
}

/// Keeps a piece's moves as a set, so that what depends on its origin is worked out once.
struct ByPiece {
    pieces: ArrayVec<(Square, Bitboard), MOST_PIECE_SETS>,
    others: MoveList,
}

impl Sink for ByPiece {
    #[inline(always)]
    fn piece(&mut self, from: Square, targets: Bitboard) {
        self.pieces.push((from, targets));
    }

    #[inline(always)]
    fn pawns(&mut self, step: i32, targets: Bitboard) {
        self.others.pawns(step, targets);
    }

    #[inline(always)]
    fn promotions(&mut self, step: i32, targets: Bitboard) {
        self.others.promotions(step, targets);
    }

    #[inline(always)]
    fn special(&mut self, mv: Move) {
        self.others.special(mv);
    }
}

struct Counter(u32);

impl Sink for Counter {
    #[inline(always)]
    fn piece(&mut self, _: Square, targets: Bitboard) {
        self.0 += targets.count();
    }

    #[inline(always)]
    fn pawns(&mut self, _: i32, targets: Bitboard) {
        self.0 += targets.count();
    }

    #[inline(always)]
    fn promotions(&mut self, _: i32, targets: Bitboard) {
        self.0 += 4 * targets.count();
    }

    #[inline(always)]
    fn special(&mut self, _: Move) {
        self.0 += 1;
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
