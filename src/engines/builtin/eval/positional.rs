//! Pawn structure, piece activity and king safety.

use super::placement::{Tapered, coordinates};
use crate::chess::{Bitboard, Color, PieceKind, Position, attacks};
use crate::engines::builtin::constants::Constants;

const FILE_A: u64 = 0x0101_0101_0101_0101;

/// One side's terms, in its own favour.
#[inline(always)]
pub(super) fn terms(position: &Position, side: Color, weights: &Constants) -> Tapered {
    let view = View::new(position, side);
    pawns(position, &view, weights) + pieces(position, &view, weights)
}

/// The pawns as seen by one side: the board is flipped for Black, so that forward is always up.
struct View {
    side: Color,
    ours: u64,
    theirs: u64,
}

impl View {
    #[inline(always)]
    fn new(position: &Position, side: Color) -> Self {
        let pawns = |color| flip_for(side, position.pieces(color, PieceKind::Pawn).bits());
        Self { side, ours: pawns(side), theirs: pawns(!side) }
    }

    #[inline(always)]
    fn see(&self, squares: Bitboard) -> u64 {
        flip_for(self.side, squares.bits())
    }

    #[inline(always)]
    fn on_board(&self, seen: u64) -> Bitboard {
        Bitboard::from(flip_for(self.side, seen))
    }
}

#[inline(always)]
fn pawns(position: &Position, view: &View, weights: &Constants) -> Tapered {
    let View { side, ours, theirs } = *view;
    let behind_ours = fill_down(ours >> 8);
    let our_files = (fill_down(ours) & 0xFF) * FILE_A;
    let guarded = beside(ours) << 8;
    let their_pieces = view.see(position.by_color(!side)) & !theirs;
    let king = view.see(position.pieces(side, PieceKind::King));
    let before_king = (king | beside(king)) << 8;

    let mut value = Tapered::new(weights.doubled_mg, weights.doubled_eg) * count(ours & behind_ours)
        + Tapered::new(weights.isolated_mg, weights.isolated_eg) * count(ours & !beside(our_files))
        + Tapered::new(weights.supported_mg, weights.supported_eg) * count(ours & guarded)
        + Tapered::new(weights.pawn_threat_mg, weights.pawn_threat_eg) * count(guarded & their_pieces)
        + Tapered::new(weights.shield_pawn_mg, weights.shield_pawn_eg)
            * (2 * count(ours & before_king) + count(ours & before_king << 8));

    let stoppable = fill_down((theirs | beside(theirs)) >> 8);
    for pawn in Bitboard::from(ours & !stoppable & !behind_ours) {
        let (_, rank) = coordinates(pawn);
        let urgency = rank * (rank - 1) / 2;
        value += Tapered::new(4 * urgency, 10 + 7 * urgency);
        if let Some(stop) = view.on_board(Bitboard::from(pawn).bits() << 8).lowest() {
            let free = i32::from(!position.occupied().contains(stop));
            let steps_for = |color| position.king(color).distance(stop) as i32;
            let escort = 2 * steps_for(!side) - steps_for(side) - 3;
            value += Tapered::new(0, urgency * (escort + 3 * free));
        }
    }
    value
}

#[inline(always)]
fn pieces(position: &Position, view: &View, weights: &Constants) -> Tapered {
    let side = view.side;
    let occupied = position.occupied();
    let safe = !(position.by_color(side) | view.on_board(beside(view.theirs) >> 8));
    let king_zone = attacks::king(position.king(!side));
    let mut value = Tapered::default();
    let mut pressure = 0;
    // Mobility counts from the usual number of squares, so that it leaves material values alone.
    let mut activity = |reach: Bitboard, per_square: Tapered, usual: i32, menace: i32| {
        pressure += menace * count((reach & king_zone).bits());
        per_square * (count((reach & safe).bits()) - usual)
    };

    for square in position.pieces(side, PieceKind::Knight) {
        value += activity(
            attacks::knight(square),
            Tapered::new(weights.knight_mobility_mg, weights.knight_mobility_eg),
            4,
            3,
        );
    }
    let bishops = position.pieces(side, PieceKind::Bishop);
    value += Tapered::new(weights.bishop_pair_mg, weights.bishop_pair_eg) * i32::from(bishops.has_several());
    for square in bishops {
        value += activity(
            attacks::bishop(square, occupied),
            Tapered::new(weights.bishop_mobility_mg, weights.bishop_mobility_eg),
            5,
            2,
        );
    }
    for square in position.pieces(side, PieceKind::Rook) {
        value += activity(
            attacks::rook(square, occupied),
            Tapered::new(weights.rook_mobility_mg, weights.rook_mobility_eg),
            6,
            2,
        );
        let file = FILE_A << coordinates(square).0;
        value += Tapered::new(weights.rook_half_open_mg, weights.rook_half_open_eg)
            * i32::from(file & view.ours == 0);
        value += Tapered::new(weights.rook_open_mg, weights.rook_open_eg)
            * i32::from(file & (view.ours | view.theirs) == 0);
    }
    for square in position.pieces(side, PieceKind::Queen) {
        value += activity(
            attacks::queen(square, occupied),
            Tapered::new(weights.queen_mobility_mg, weights.queen_mobility_eg),
            10,
            3,
        );
    }
    // Attackers that work together are worth more than their sum.
    value + Tapered::new((pressure * pressure).min(weights.king_pressure_limit), 0)
}

#[inline(always)]
fn flip_for(side: Color, squares: u64) -> u64 {
    if side == Color::White { squares } else { squares.swap_bytes() }
}

#[inline(always)]
fn beside(squares: u64) -> u64 {
    (squares & !FILE_A) >> 1 | squares << 1 & !FILE_A
}

#[inline(always)]
fn fill_down(mut squares: u64) -> u64 {
    squares |= squares >> 8;
    squares |= squares >> 16;
    squares | squares >> 32
}

#[inline(always)]
fn count(squares: u64) -> i32 {
    squares.count_ones() as i32
}
