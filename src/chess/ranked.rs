//! Finds the Nth legal move in the order of [`Move::to_bits`], usually without listing or sorting.
//!
//! That order is the plain moves by target and then by origin, followed by all the others.

use arrayvec::ArrayVec;

use super::cpu::{Baseline, Cpu, Modern};
use super::movegen::{MOST_PIECE_SETS, Sink};
use super::{Bitboard, Move, Position, Square};

impl Position {
    /// `choose` is given the number of legal moves, if there are any, and returns an index below it.
    pub(crate) fn ranked_move(&self, choose: impl FnOnce(u32) -> u32) -> Option<Move> {
        match Modern::detect() {
            Some(cpu) => self.ranked_move_on(cpu, choose),
            None => self.ranked_move_on(Baseline, choose),
        }
    }

    fn ranked_move_on(&self, cpu: impl Cpu, choose: impl FnOnce(u32) -> u32) -> Option<Move> {
        cpu.run(
            #[inline(always)]
            || {
                let mut counts = MoveCounts::default();
                self.generate::<true, true>(cpu, self.side_to_move, &mut counts);
                let plain = counts.plain_moves_to(u64::MAX);
                let count = plain + counts.others;
                let rank = (count > 0).then(|| choose(count))?;
                if rank < plain {
                    return counts.plain_move(rank);
                }
                Some(*self.legal_moves().select_nth_unstable_by_key(rank as usize, |mv| mv.to_bits()).1)
            },
        )
    }
}

#[derive(Default)]
struct MoveCounts {
    /// How many plain moves reach each square, at most 16: `digits[i]` holds bit `i` of every count.
    digits: [u64; 5],
    pieces: ArrayVec<(Square, Bitboard), MOST_PIECE_SETS>,
    /// Both captures, the step and the double step.
    pawns: ArrayVec<(i32, Bitboard), 4>,
    others: u32,
}

impl MoveCounts {
    #[inline(always)]
    fn count(&mut self, targets: Bitboard) {
        let mut carry = targets.bits();
        for digit in &mut self.digits {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
    }

    #[inline(always)]
    fn plain_moves_to(&self, targets: u64) -> u32 {
        let mut moves = 0;
        for (place, digit) in self.digits.iter().enumerate() {
            moves += (digit & targets).count_ones() << place;
        }
        moves
    }

    #[inline(always)]
    fn plain_move(&self, rank: u32) -> Option<Move> {
        let moves_below = |square: usize| self.plain_moves_to((1 << square) - 1);
        let mut target = 0;
        for stride in [32, 16, 8, 4, 2, 1] {
            target += stride * usize::from(moves_below(target + stride) <= rank);
        }
        let to = Square::wrapping(target);
        let mut origins = Bitboard::EMPTY;
        for &(from, targets) in &self.pieces {
            origins |= Bitboard::new(u64::from(targets.contains(to)) << from.index());
        }
        for &(step, targets) in &self.pawns {
            origins |= (targets & to).offset(-step);
        }
        Some(Move::plain(origins.into_iter().nth((rank - moves_below(target)) as usize)?, to))
    }
}

impl Sink for MoveCounts {
    #[inline(always)]
    fn piece(&mut self, from: Square, targets: Bitboard) {
        self.count(targets);
        self.pieces.push((from, targets));
    }

    #[inline(always)]
    fn pawns(&mut self, step: i32, targets: Bitboard) {
        self.count(targets);
        self.pawns.push((step, targets));
    }

    #[inline(always)]
    fn promotions(&mut self, _: i32, targets: Bitboard) {
        self.others += 4 * targets.count();
    }

    #[inline(always)]
    fn special(&mut self, _: Move) {
        self.others += 1;
    }
}
