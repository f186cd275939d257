//! Material and piece placement, from formulas, kept up to date move by move.

use std::ops::{Add, AddAssign, Mul, Sub};

use crate::chess::{Color, Move, PieceKind, Position, Square};

/// A middlegame and an endgame value in centipawns, packed so that one addition serves both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tapered(i64);

impl Tapered {
    pub(super) const fn new(middlegame: i32, endgame: i32) -> Self {
        Self(((endgame as i64) << 32) + middlegame as i64)
    }

    /// The mix of the two that suits the material left.
    #[inline(always)]
    pub(super) fn blend(self, phase: i32) -> i32 {
        let middlegame = self.0 as i32;
        let endgame = ((self.0 - i64::from(middlegame)) >> 32) as i32;
        let phase = phase.min(OPENING_PHASE);
        (middlegame * phase + endgame * (OPENING_PHASE - phase)) / OPENING_PHASE
    }
}

impl Add for Tapered {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Tapered {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<i32> for Tapered {
    type Output = Self;
    fn mul(self, times: i32) -> Self {
        Self(self.0 * i64::from(times))
    }
}

impl AddAssign for Tapered {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

/// How much each kind of piece makes a position a middlegame.
const PHASE: [i32; 6] = [0, 1, 1, 2, 4, 0];
const OPENING_PHASE: i32 = 24;

/// Steps from the nearer edge along a file or a rank: 0 to 3.
pub(super) const fn inwardness(line: i32) -> i32 {
    if line < 4 { line } else { 7 - line }
}

/// A piece's worth on a square, with ranks counted from its own side.
const fn placed(kind: PieceKind, file: i32, rank: i32) -> Tapered {
    let (across, along) = (inwardness(file), inwardness(rank));
    let central = across + along;
    let at_home = (rank == 0) as i32;
    let on_rim = (across == 0 || along == 0) as i32;
    let advance = if rank < 5 { rank } else { 5 };
    match kind {
        PieceKind::Pawn => {
            // Centre pawns gain space by their first two steps; wing pawns only loosen the king.
            // Going further is worth something only to a passed pawn, which takes more to tell.
            let steps = rank - 1;
            let space = if steps < 2 { steps } else { 2 } * (across * across + across - 2);
            Tapered::new(85 + space, 110)
        }
        PieceKind::Knight => Tapered::new(290 + 8 * central + 4 * advance - 8 * on_rim, 285 + 8 * central),
        PieceKind::Bishop => {
            let long_diagonal = (across == along) as i32;
            Tapered::new(322 + 3 * central + 6 * long_diagonal - 14 * at_home, 312 + 4 * central)
        }
        PieceKind::Rook => {
            let seventh = (rank == 6) as i32;
            Tapered::new(460 + 4 * across + 18 * seventh, 535 + 2 * advance + 10 * seventh)
        }
        PieceKind::Queen => Tapered::new(960 + central, 970 + 6 * central),
        PieceKind::King => {
            let shelter = [20, 30, 5, -10][across as usize];
            Tapered::new(shelter - 22 * advance, 11 * central - 6 * on_rim)
        }
    }
}

/// By colour, kind and square, from White's side.
static PLACEMENT: [[[Tapered; 64]; 6]; 2] = {
    let mut table = [[[Tapered(0); 64]; 6]; 2];
    let mut index = 0;
    while index < 6 * 64 {
        let (kind, square) = (index / 64, index % 64);
        let value = placed(PieceKind::ALL[kind], square as i32 % 8, square as i32 / 8);
        table[Color::White.index()][kind][square] = value;
        table[Color::Black.index()][kind][square ^ 56] = Tapered(-value.0);
        index += 1;
    }
    table
};

/// The sum over all pieces, from White's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::engines::builtin) struct Tally {
    pub(super) value: Tapered,
    pub(super) phase: i32,
}

impl Tally {
    pub(in crate::engines::builtin) fn of(position: &Position) -> Self {
        let mut tally = Self::default();
        for color in Color::ALL {
            for kind in PieceKind::ALL {
                for square in position.pieces(color, kind) {
                    tally.put(color, kind, square.index());
                }
            }
        }
        tally
    }

    /// The tally once `mv` is played in `position`.
    #[inline(always)]
    pub(in crate::engines::builtin) fn after(mut self, position: &Position, mv: Move) -> Self {
        let side = position.side_to_move();
        let (from, to) = (mv.from().index(), mv.to().index());
        let kind = position.kind_at(mv.from()).unwrap_or(PieceKind::Pawn);
        self.take(side, kind, from);
        if mv.is_castling() {
            let (king_file, rook_file) = if to > from { (6, 5) } else { (2, 3) };
            self.take(side, PieceKind::Rook, to);
            self.put(side, PieceKind::King, from & 56 | king_file);
            self.put(side, PieceKind::Rook, from & 56 | rook_file);
            return self;
        }
        if let Some(victim) = position.kind_at(mv.to()) {
            self.take(!side, victim, to);
        } else if mv.is_en_passant() {
            self.take(!side, PieceKind::Pawn, to ^ 8);
        }
        self.put(side, mv.promotion().unwrap_or(kind), to);
        self
    }

    #[inline(always)]
    fn put(&mut self, color: Color, kind: PieceKind, square: usize) {
        self.value += PLACEMENT[color.index()][kind.index()][square];
        self.phase += PHASE[kind.index()];
    }

    #[inline(always)]
    fn take(&mut self, color: Color, kind: PieceKind, square: usize) {
        self.value = self.value - PLACEMENT[color.index()][kind.index()][square];
        self.phase -= PHASE[kind.index()];
    }
}

/// A square's file and rank, each from 0 to 7.
#[inline(always)]
pub(super) fn coordinates(square: Square) -> (i32, i32) {
    (square.index() as i32 % 8, square.index() as i32 / 8)
}
