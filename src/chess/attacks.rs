//! Attack sets and board geometry.
//!
//! ```
//! use chess_runner::chess::{Square, attacks};
//!
//! let blockers = Square::A2 | Square::C1;
//! assert_eq!(attacks::rook(Square::A1, blockers), blockers | Square::B1);
//! assert_eq!(attacks::between(Square::A1, Square::D4), Square::B2 | Square::C3);
//! ```

pub use super::sliders::{bishop, rook};
use super::{Bitboard, Color, Direction, File, Piece, PieceKind, Square};

/// Builds a table with one set for each square, at compile time.
macro_rules! per_square {
    (|$square:ident| $bits:expr) => {{
        let mut table = [Bitboard::EMPTY; 64];
        let mut $square = 0;
        while $square < 64 {
            table[$square] = Bitboard::new($bits);
            $square += 1;
        }
        table
    }};
}

/// `set` and every square next to it.
const fn grow(set: u64) -> u64 {
    let row = set | sideways(set);
    row | row << 8 | row >> 8
}

#[inline(always)]
const fn sideways(set: u64) -> u64 {
    let set = Bitboard::new(set);
    set.shift(Direction::East).bits() | set.shift(Direction::West).bits()
}

const fn knight_jumps(set: u64) -> u64 {
    let one = sideways(set);
    let two = (set & 0x3f3f_3f3f_3f3f_3f3f) << 2 | (set & 0xfcfc_fcfc_fcfc_fcfc) >> 2;
    one << 16 | one >> 16 | two << 8 | two >> 8
}

/// The squares that sliders on `set` reach on an empty board, in every second direction from
/// `first`: 0 for rooks and 1 for bishops.
const fn slide(set: u64, first: usize) -> u64 {
    let mut reached = 0;
    let mut direction = first;
    while direction < 8 {
        reached |= ray(set, direction);
        direction += 2;
    }
    reached
}

const fn ray(set: u64, direction: usize) -> u64 {
    let mut reached = 0;
    let mut front = Bitboard::new(set);
    while !front.is_empty() {
        front = front.shift(Direction::ALL[direction]);
        reached |= front.bits();
    }
    reached
}

type PairTable = [[Bitboard; 64]; 64];

/// For each aligned pair of squares, their whole line or only the squares between them.
const fn pair_table(whole_line: bool) -> PairTable {
    let mut table = [[Bitboard::EMPTY; 64]; 64];
    let mut index = 0;
    while index < 64 * 8 {
        let (from, direction) = (index / 8, index % 8);
        let line = ray(1 << from, direction) | 1 << from | ray(1 << from, direction ^ 4);
        let mut passed = 0;
        let mut front = Bitboard::new(1 << from).shift(Direction::ALL[direction]);
        while let Some(to) = front.lowest() {
            table[from][to.index()] = Bitboard::new(if whole_line { line } else { passed });
            passed |= front.bits();
            front = front.shift(Direction::ALL[direction]);
        }
        index += 1;
    }
    table
}

static PAWN: [[Bitboard; 64]; 2] =
    [per_square!(|i| sideways(1 << i) << 8), per_square!(|i| sideways(1 << i) >> 8)];
static KNIGHT: [Bitboard; 64] = per_square!(|i| knight_jumps(1 << i));
static KING: [Bitboard; 64] = per_square!(|i| grow(1 << i) ^ 1 << i);
static ROOK_RAYS: [Bitboard; 64] = per_square!(|i| slide(1 << i, 0));
static BISHOP_RAYS: [Bitboard; 64] = per_square!(|i| slide(1 << i, 1));
static BETWEEN: PairTable = pair_table(false);
static LINE: PairTable = pair_table(true);

/// The squares that a pawn attacks.
#[inline(always)]
pub fn pawn(color: Color, square: Square) -> Bitboard {
    PAWN[color.index()][square.index()]
}

/// The squares that any of these pawns attacks.
#[inline(always)]
pub fn pawns(color: Color, pawns: Bitboard) -> Bitboard {
    let beside = Bitboard::new(sideways(pawns.bits()));
    match color {
        Color::White => beside.shift(Direction::North),
        Color::Black => beside.shift(Direction::South),
    }
}

/// The squares that a knight attacks.
#[inline(always)]
pub fn knight(square: Square) -> Bitboard {
    KNIGHT[square.index()]
}

/// The squares that a king attacks.
#[inline(always)]
pub fn king(square: Square) -> Bitboard {
    KING[square.index()]
}

/// The squares that a queen attacks, first blockers included.
#[inline(always)]
pub fn queen(square: Square, occupied: Bitboard) -> Bitboard {
    bishop(square, occupied) | rook(square, occupied)
}

/// The squares that any piece attacks, first blockers included.
#[inline(always)]
pub fn piece(piece: Piece, square: Square, occupied: Bitboard) -> Bitboard {
    match piece.kind() {
        PieceKind::Pawn => pawn(piece.color(), square),
        PieceKind::Knight => knight(square),
        PieceKind::Bishop => bishop(square, occupied),
        PieceKind::Rook => rook(square, occupied),
        PieceKind::Queen => queen(square, occupied),
        PieceKind::King => king(square),
    }
}

/// The squares that a bishop attacks on an empty board.
#[inline(always)]
pub fn bishop_rays(square: Square) -> Bitboard {
    BISHOP_RAYS[square.index()]
}

/// The squares that a rook attacks on an empty board.
#[inline(always)]
pub fn rook_rays(square: Square) -> Bitboard {
    ROOK_RAYS[square.index()]
}

/// The squares that a queen attacks on an empty board.
#[inline(always)]
pub fn queen_rays(square: Square) -> Bitboard {
    bishop_rays(square) | rook_rays(square)
}

/// The squares strictly between two on a rank, file or diagonal; empty for any other pair.
#[inline(always)]
pub fn between(a: Square, b: Square) -> Bitboard {
    BETWEEN[a.index()][b.index()]
}

/// The whole rank, file or diagonal through two different squares; empty if there is none.
#[inline(always)]
pub fn line(a: Square, b: Square) -> Bitboard {
    LINE[a.index()][b.index()]
}

/// Every rank ahead of `square`, as `color` advances.
#[inline(always)]
pub fn forward_ranks(color: Color, square: Square) -> Bitboard {
    let rank = square.rank().index();
    Bitboard::new(match color {
        Color::White => u64::MAX << 8 << (8 * rank),
        Color::Black => !(u64::MAX << (8 * rank)),
    })
}

/// The squares that a pawn could attack as it advances: those ahead on the files beside it.
#[inline(always)]
pub fn pawn_attack_span(color: Color, square: Square) -> Bitboard {
    forward_ranks(color, square) & Bitboard::new(sideways(Bitboard::file(square.file()).bits()))
}

/// The squares that must be free of enemy pawns for a pawn to be passed.
#[inline(always)]
pub fn passed_pawn_mask(color: Color, square: Square) -> Bitboard {
    pawn_attack_span(color, square) | forward_ranks(color, square) & Bitboard::file(square.file())
}

/// The eight squares that matter to a king's safety: a three-by-three block around it, moved
/// inwards when the king is on an edge, without the king's own square.
#[inline(always)]
pub fn king_ring(square: Square) -> Bitboard {
    let file = square.file().index().clamp(File::B.index(), File::G.index());
    let rank = square.rank().index().clamp(1, 6);
    Bitboard::new(0x07_0707 << (8 * (rank - 1) + file - 1)) ^ square
}

/// The squares exactly `distance` king steps away; empty from 8 on.
#[inline]
pub fn distance_ring(square: Square, distance: u32) -> Bitboard {
    const fn ring(square: usize, distance: usize) -> u64 {
        let (mut inner, mut outer, mut steps) = (0, 1 << square, 0);
        while steps < distance {
            (inner, outer, steps) = (outer, grow(outer), steps + 1);
        }
        outer ^ inner
    }
    static RINGS: [[Bitboard; 64]; 8] = {
        let mut rings = [[Bitboard::EMPTY; 64]; 8];
        let mut distance = 0;
        while distance < 8 {
            rings[distance] = per_square!(|i| ring(i, distance));
            distance += 1;
        }
        rings
    };
    RINGS.get(distance as usize).map_or(Bitboard::EMPTY, |rings| rings[square.index()])
}

/// The squares from which each kind of piece could attack a square next to a king.
#[derive(Clone, Copy)]
pub(super) struct ThreatZone {
    pub knights: Bitboard,
    pub diagonal: Bitboard,
    pub straight: Bitboard,
}

impl ThreatZone {
    pub const ALL: Self = Self { knights: Bitboard::ALL, diagonal: Bitboard::ALL, straight: Bitboard::ALL };
}

#[inline(always)]
pub(super) fn king_threat_zone(king: Square) -> ThreatZone {
    static KNIGHTS: [Bitboard; 64] = per_square!(|i| knight_jumps(KING[i].bits()));
    static DIAGONAL: [Bitboard; 64] = per_square!(|i| slide(KING[i].bits(), 1));
    static STRAIGHT: [Bitboard; 64] = per_square!(|i| slide(KING[i].bits(), 0));
    let i = king.index();
    ThreatZone { knights: KNIGHTS[i], diagonal: DIAGONAL[i], straight: STRAIGHT[i] }
}
