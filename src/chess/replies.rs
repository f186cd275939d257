//! Counting the replies to all of a position's moves, for perft's last two plies.
//!
//! The replies are counted once as if the side to move had passed. A move that touches nothing that they depend
//! on has just as many. One that leaves their king alone needs only the other pieces counted again. Only the rest
//! are played.

use super::cpu::Cpu;
use super::movegen::Sink;
use super::{Bitboard, Color, Move, MoveList, PieceKind, Position, Square, attacks};

/// `us` is the side to move, passed separately so that a caller can make it a constant.
#[inline(always)]
pub(super) fn count_all_replies(cpu: impl Cpu, position: &Position, us: Color) -> u64 {
    let (them, king) = (!us, position.king(!us));
    let mut passed = Position { en_passant: None, side_to_move: them, ..*position };
    passed.find_checks_and_pins(them, king);
    let mut king_moves = Counter(0);
    passed.king_moves::<true>(cpu, them, king, attacks::king(king) & !passed.by_color(them), &mut king_moves);

    let mut moves = Sorter {
        position,
        guard: Guard::of(cpu, &passed, us, king),
        watched: watched_squares(cpu, position, them),
        unchanged: 0,
        recounted: MoveList::new(),
        played: MoveList::new(),
    };
    position.generate::<true, true>(cpu, us, &mut moves);

    let mut replies = Counter(king_moves.0 * (moves.unchanged + moves.recounted.len() as u32));
    if moves.unchanged > 0 {
        let mut each = Counter(0);
        count_without_king(cpu, &passed, them, king, &mut each);
        replies.0 += moves.unchanged * each.0;
    }
    for &mv in &moves.recounted {
        // Their pieces see only the colour of ours, so the kinds' sets can stay as they are.
        let mut next = passed;
        next.sets[PieceKind::ALL.len() + us.index()] ^= mv.from() | mv.to();
        next.sets[PieceKind::ALL.len() + them.index()] &= !Bitboard::square(mv.to());
        count_without_king(cpu, &next, them, king, &mut replies);
    }
    for &mv in &moves.played {
        let next = position.after_move_by(us, mv);
        if (next.checkers | next.pinned).is_empty() && next.en_passant.is_none() {
            // With these fields constant, the compiler drops checks, pins and en passant from this call.
            let plain =
                Position { checkers: Bitboard::EMPTY, pinned: Bitboard::EMPTY, en_passant: None, ..next };
            plain.generate_around::<true, true>(cpu, them, king, &mut replies);
        } else {
            next.generate_around::<true, true>(cpu, them, king, &mut replies);
        }
    }
    replies.0.into()
}

#[inline(always)]
fn count_without_king(cpu: impl Cpu, position: &Position, side: Color, king: Square, count: &mut Counter) {
    position.pawn_moves::<true, true>(side, king, Bitboard::ALL, count);
    position.piece_moves(cpu, side, king, !position.by_color(side), count);
}

/// The squares whose contents decide how many moves the pawns and pieces of `side` have.
#[inline(always)]
fn watched_squares(cpu: impl Cpu, position: &Position, side: Color) -> Bitboard {
    let (own, occupied, up) = (position.by_color(side), position.occupied(), side.pawn_step());
    let pawns = position.pieces(side, PieceKind::Pawn);
    let stepped = pawns.offset(up);
    let mut watched =
        own | attacks::pawns(side, pawns) | stepped | (stepped & Bitboard::third_rank(side)).offset(up);
    for from in own & position.diagonal_sliders() {
        watched |= cpu.bishop(from, occupied);
    }
    for from in own & position.straight_sliders() {
        watched |= cpu.rook(from, occupied);
    }
    watched
}

/// The squares that a piece must neither leave nor enter if the other king is to keep its moves, its pins and
/// its freedom from check.
#[derive(Default)]
struct Guard {
    any_piece: Bitboard,
    pawn: Bitboard,
    knight: Bitboard,
    diagonal: Bitboard,
    straight: Bitboard,
    king: Bitboard,
    /// A double step to one of these may allow en passant.
    beside_pawns: Bitboard,
}

impl Guard {
    #[inline(always)]
    fn of(cpu: impl Cpu, passed: &Position, us: Color, king: Square) -> Self {
        let (ours, theirs, occupied) = (passed.by_color(us), passed.by_color(!us), passed.occupied() ^ king);
        let (diagonals, straights) = (ours & passed.diagonal_sliders(), ours & passed.straight_sliders());
        let mut steps = attacks::king(king) & !theirs;
        let mut guard = Self {
            any_piece: attacks::king(king) & theirs,
            knight: attacks::knight(king),
            ..Self::default()
        };
        for rook in passed.castling_rooks_of(!us) {
            guard.any_piece |= Bitboard::first_rank(!us);
            steps |= passed.open_castling_path(king, rook).unwrap_or_default() & !Bitboard::square(king);
        }

        // Through one piece of theirs, which a slider there would pin.
        guard.diagonal = cpu.bishop(king, occupied ^ (cpu.bishop(king, occupied) & theirs));
        guard.straight = cpu.rook(king, occupied ^ (cpu.rook(king, occupied) & theirs));
        for slider in attacks::bishop_rays(king) & diagonals | attacks::rook_rays(king) & straights {
            guard.any_piece |= attacks::between(king, slider) & (guard.diagonal | guard.straight);
        }
        for step in steps {
            let (diagonal, straight) = (cpu.bishop(step, occupied), cpu.rook(step, occupied));
            for slider in attacks::bishop_rays(step) & diagonals | attacks::rook_rays(step) & straights {
                guard.any_piece |= attacks::between(step, slider) & (diagonal | straight);
            }
            guard.diagonal |= diagonal;
            guard.straight |= straight;
            guard.knight |= attacks::knight(step);
            guard.king |= attacks::king(step);
        }
        guard.pawn = attacks::pawns(!us, steps | king);
        guard.beside_pawns = attacks::pawns(!us, passed.pieces(!us, PieceKind::Pawn)).offset(us.pawn_step());
        guard
    }
}

/// Sorts moves by how their replies must be counted.
struct Sorter<'a> {
    position: &'a Position,
    guard: Guard,
    watched: Bitboard,
    unchanged: u32,
    recounted: MoveList,
    played: MoveList,
}

/// All squares if the set holds this one, and otherwise none.
#[inline(always)]
fn all_if(set: Bitboard, square: Square) -> Bitboard {
    Bitboard::new(u64::from(set.contains(square)).wrapping_neg())
}

impl Sink for Sorter<'_> {
    #[inline(always)]
    fn piece(&mut self, from: Square, targets: Bitboard) {
        let Self { position, guard, .. } = self;
        let guarded = guard.any_piece
            | guard.knight & all_if(position.by_kind(PieceKind::Knight), from)
            | guard.diagonal & all_if(position.diagonal_sliders(), from)
            | guard.straight & all_if(position.straight_sliders(), from)
            | guard.king & all_if(position.by_kind(PieceKind::King), from);
        let played = targets & (guarded | all_if(guarded, from));
        let recounted = targets & !played & (self.watched | all_if(self.watched, from));
        self.unchanged += (targets ^ played ^ recounted).count();
        self.recounted.piece(from, recounted);
        self.played.piece(from, played);
    }

    #[inline(always)]
    fn pawns(&mut self, step: i32, targets: Bitboard) {
        let guarded = self.guard.any_piece | self.guard.pawn;
        let passing = if step.abs() == 16 { self.guard.beside_pawns } else { Bitboard::EMPTY };
        let played = targets & (guarded | guarded.offset(step) | passing);
        let recounted = targets & !played & (self.watched | self.watched.offset(step));
        self.unchanged += (targets ^ played ^ recounted).count();
        self.recounted.pawns(step, recounted);
        self.played.pawns(step, played);
    }

    #[inline(always)]
    fn promotions(&mut self, step: i32, targets: Bitboard) {
        self.played.promotions(step, targets);
    }

    #[inline(always)]
    fn special(&mut self, mv: Move) {
        self.played.special(mv);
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

#[cfg(all(test, feature = "full"))]
mod tests {
    use crate::base::Rng;
    use crate::chess::{Position, perft};

    #[test]
    fn the_count_is_that_of_playing_every_move() {
        let mut rng = Rng::new(1);
        for _ in 0..1500 {
            let mut position = Position::chess960(rng.below(960) as u16, rng.below(960) as u16).unwrap();
            for _ in 0..200 {
                let moves = position.legal_moves();
                let replies: usize =
                    moves.iter().map(|&mv| position.after_legal(mv).legal_moves().len()).sum();
                assert_eq!(perft(&position, 2), replies as u64, "{}", position.fen());
                // Kings that seldom move keep their castling rights until the back rank has cleared.
                let pick = |rng: &mut Rng| moves.get(rng.below(moves.len().max(1) as u64) as usize).copied();
                let is_kings = |mv: &crate::chess::Move| mv.from() == position.king(position.side_to_move());
                let Some(mv) = pick(&mut rng).filter(|mv| !is_kings(mv)).or_else(|| pick(&mut rng)) else {
                    break;
                };
                position = position.after_legal(mv);
            }
        }
    }
}
