//! Move ordering: the likeliest moves first, each kind generated only when its turn comes.

use arrayvec::ArrayVec;

use super::exchange::{gain, loses_material};
use crate::chess::{Color, Move, PieceKind, Position};

/// Enough for 15 queens and a king that may castle.
const MAX_MOVES: usize = 15 * 27 + 10;

/// How often each quiet move has refuted others, by side and squares.
pub(super) struct History([[[i16; 64]; 64]; 2]);

impl History {
    const LIMIT: i32 = 8192;

    pub(super) const fn new() -> Self {
        Self([[[0; 64]; 64]; 2])
    }

    #[inline(always)]
    fn get(&self, side: Color, mv: Move) -> i32 {
        i32::from(self.0[side.index()][mv.from().index()][mv.to().index()])
    }

    /// Old results fade as new ones come in, which keeps the count within the limit.
    #[inline(always)]
    pub(super) fn add(&mut self, side: Color, mv: Move, bonus: i32) {
        let old = self.get(side, mv);
        self.0[side.index()][mv.from().index()][mv.to().index()] =
            (old + bonus - old * bonus.abs() / Self::LIMIT) as i16;
    }
}

#[inline(always)]
pub(super) fn is_quiet(position: &Position, mv: Move) -> bool {
    !position.is_capture(mv) && mv.promotion().is_none()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Cached,
    GenerateNoisy,
    Noisy,
    Killer,
    GenerateQuiet,
    Quiet,
    Losing,
}

/// Yields each legal move once: the cached move, captures and promotions that lose nothing, the
/// killer, quiet moves by history, and then the rest.
pub(super) struct Picker {
    stage: Stage,
    cached: Option<Move>,
    killer: Option<Move>,
    wants_quiet: bool,
    wants_losing: bool,
    /// A rank above a move's 16 bits, so that the greatest number is the next move.
    ranked: ArrayVec<i32, MAX_MOVES>,
    /// This many at the front of `ranked` are put off to the last stage.
    deferred: usize,
}

impl Picker {
    /// The two hints may be any moves at all: each is used only if it is legal.
    #[inline(always)]
    pub(super) fn all(cached: Option<Move>, killer: Option<Move>) -> Self {
        Self {
            stage: Stage::Cached,
            cached,
            killer,
            wants_quiet: true,
            wants_losing: true,
            ranked: ArrayVec::new(),
            deferred: 0,
        }
    }

    /// Leaves out the quiet moves that have not been yielded yet.
    #[inline(always)]
    pub(super) fn skip_quiet(&mut self) {
        self.wants_quiet = false;
    }

    /// Leaves out the captures that lose material, and promotions to less than a queen.
    #[inline(always)]
    pub(super) fn skip_losing(&mut self) {
        self.wants_losing = false;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next(&mut self, position: &Position, history: &History) -> Option<Move> {
        loop {
            match self.stage {
                Stage::Cached => {
                    self.stage = Stage::GenerateNoisy;
                    if self.cached.is_some_and(|mv| position.is_legal(mv)) {
                        return self.cached;
                    }
                }
                Stage::GenerateNoisy => {
                    self.stage = Stage::Noisy;
                    for &mv in position.noisy_moves().iter() {
                        let attacker = position.kind_at(mv.from()).map_or(0, PieceKind::index);
                        self.push(mv, gain(position, mv) - attacker as i32);
                    }
                }
                Stage::Noisy => match self.pop_best() {
                    Some((mv, _)) if Some(mv) == self.cached => {}
                    Some((mv, ranked)) => {
                        if mv.promotion().is_none_or(|kind| kind == PieceKind::Queen)
                            && !loses_material(position, mv)
                        {
                            return Some(mv);
                        }
                        self.defer(ranked);
                    }
                    None if !self.wants_quiet && !self.wants_losing => return None,
                    None => self.stage = Stage::Killer,
                },
                Stage::Killer | Stage::GenerateQuiet | Stage::Quiet if !self.wants_quiet => {
                    self.begin_losing()
                }
                Stage::Killer => {
                    self.stage = Stage::GenerateQuiet;
                    if self.killer != self.cached
                        && self.killer.is_some_and(|mv| position.is_legal(mv) && is_quiet(position, mv))
                    {
                        return self.killer;
                    }
                }
                Stage::GenerateQuiet => {
                    self.stage = Stage::Quiet;
                    for &mv in position.quiet_moves().iter() {
                        self.push(mv, history.get(position.side_to_move(), mv));
                    }
                }
                Stage::Quiet => match self.pop_best() {
                    Some((mv, _)) if Some(mv) == self.cached || Some(mv) == self.killer => {}
                    Some((mv, _)) => return Some(mv),
                    None => self.begin_losing(),
                },
                Stage::Losing => return self.pop_best().filter(|_| self.wants_losing).map(|(mv, _)| mv),
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, mv: Move, rank: i32) {
        self.ranked.push(rank << 16 | i32::from(mv.to_bits()));
    }

    #[inline(always)]
    fn pop_best(&mut self) -> Option<(Move, i32)> {
        let (&mut last, rest) = self.ranked[self.deferred..].split_last_mut()?;
        // Carrying the greatest along needs no branch that depends on the ranks.
        let mut best = last;
        for other in rest {
            (*other, best) = (best.min(*other), best.max(*other));
        }
        self.ranked.pop();
        Some((Move::from_bits(best as u16)?, best))
    }

    #[inline(always)]
    fn defer(&mut self, ranked: i32) {
        let last = self.ranked.len();
        self.ranked.push(ranked);
        self.ranked.swap(self.deferred, last);
        self.deferred += 1;
    }

    #[inline(always)]
    fn begin_losing(&mut self) {
        self.stage = Stage::Losing;
        self.ranked.truncate(self.deferred);
        self.deferred = 0;
    }
}
