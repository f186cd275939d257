//! Moves and lists of moves.

use std::{fmt, num::NonZeroU16, ops};

use arrayvec::ArrayVec;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{PieceKind, Square};

// No tag is 0, so neither is any move. Engines break ties by the bits: keep the order.
const PLAIN: u16 = 1;
const CASTLING: u16 = 2;
const EN_PASSANT: u16 = 3;
/// Promotions take this tag and the three above it, from knight to queen.
const PROMOTION: u16 = 4;

/// A move in 16 bits; `Option<Move>` is no larger.
///
/// Castling is held as the king taking its own rook, in every variant. For text, use
/// [`Position::uci`](super::Position::uci) or [`Position::san`](super::Position::san).
///
/// ```
/// use chess_runner::chess::{Move, Position, Square};
///
/// let mv = Position::startpos().parse_uci("g1f3")?;
/// assert_eq!((mv.from(), mv.to()), (Square::G1, Square::F3));
/// assert_eq!(Move::from_bits(mv.to_bits()), Some(mv));
/// # Ok::<(), chess_runner::chess::MoveError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Move(#[serde(deserialize_with = "checked_bits")] NonZeroU16);

fn checked_bits<'de, D: Deserializer<'de>>(source: D) -> Result<NonZeroU16, D::Error> {
    let mv = Move::from_bits(u16::deserialize(source)?);
    mv.map(|mv| mv.0).ok_or_else(|| de::Error::custom("not a move"))
}

impl Move {
    #[inline(always)]
    const fn tagged(from: Square, to: Square, tag: u16) -> Self {
        Self(NonZeroU16::new(from as u16 | (to as u16) << 6 | tag << 12).expect("no tag is 0"))
    }

    #[inline(always)]
    pub(super) const fn plain(from: Square, to: Square) -> Self {
        Self::tagged(from, to, PLAIN)
    }

    #[inline(always)]
    pub(super) const fn castling(king: Square, rook: Square) -> Self {
        Self::tagged(king, rook, CASTLING)
    }

    #[inline(always)]
    pub(super) const fn en_passant(from: Square, to: Square) -> Self {
        Self::tagged(from, to, EN_PASSANT)
    }

    /// `kind` is a knight, bishop, rook or queen.
    #[inline(always)]
    pub(super) const fn promoting(from: Square, to: Square, kind: PieceKind) -> Self {
        Self::tagged(from, to, PROMOTION + kind as u16 - PieceKind::Knight as u16)
    }

    #[inline(always)]
    const fn tag(self) -> u16 {
        self.0.get() >> 12
    }

    /// The square that the piece leaves.
    #[inline(always)]
    pub const fn from(self) -> Square {
        Square::wrapping(self.0.get() as usize)
    }

    /// The square that the piece reaches; for castling, the square of the rook.
    #[inline(always)]
    pub const fn to(self) -> Square {
        Square::wrapping(self.0.get() as usize >> 6)
    }

    /// What the pawn becomes, if the move promotes.
    #[inline(always)]
    pub const fn promotion(self) -> Option<PieceKind> {
        if self.tag() < PROMOTION {
            return None;
        }
        Some(PieceKind::ALL[PieceKind::Knight.index() + (self.tag() & 3) as usize])
    }

    /// Whether the move castles.
    #[inline(always)]
    pub const fn is_castling(self) -> bool {
        self.tag() == CASTLING
    }

    /// Whether the move captures en passant.
    #[inline(always)]
    pub const fn is_en_passant(self) -> bool {
        self.tag() == EN_PASSANT
    }

    /// Whether the move is neither castling, en passant nor a promotion.
    #[inline(always)]
    pub(super) const fn is_plain(self) -> bool {
        self.tag() == PLAIN
    }

    /// The move as an integer, never 0.
    #[inline(always)]
    pub const fn to_bits(self) -> u16 {
        self.0.get()
    }

    /// The inverse of [`to_bits`](Self::to_bits); `None` for 0 and other bits that mean no move.
    /// Check the result with [`Position::is_legal`](super::Position::is_legal).
    #[inline(always)]
    pub const fn from_bits(bits: u16) -> Option<Self> {
        let known_tag = matches!(bits >> 12, PLAIN | CASTLING | EN_PASSANT | PROMOTION..=7);
        match NonZeroU16::new(bits) {
            Some(mv) if known_tag && bits & 63 != bits >> 6 & 63 => Some(Self(mv)),
            _ => None,
        }
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.from(), self.to())?;
        match self.promotion() {
            Some(kind) => write!(f, "={}", char::from(kind.letter())),
            None if self.is_castling() => f.write_str(" (castling)"),
            None if self.is_en_passant() => f.write_str(" (en passant)"),
            None => Ok(()),
        }
    }
}

/// Why a move was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The text is not a move in the expected notation.
    #[error("not a well-formed move")]
    Malformed,
    /// The move cannot be played in the position.
    #[error("not a legal move in this position")]
    Illegal,
    /// The text fits several legal moves.
    #[error("ambiguous: more than one piece can make this move")]
    Ambiguous,
}

/// A side has at most 15 pieces of up to 27 moves each, and a king with 8 steps and 2 castlings.
const CAPACITY: usize = 15 * 27 + 8 + 2;

/// The moves of one position, held on the stack. It dereferences to a slice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MoveList(ArrayVec<Move, CAPACITY>);

impl MoveList {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(ArrayVec::new())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, mv: Move) {
        self.0.push(mv);
    }
}

impl ops::Deref for MoveList {
    type Target = [Move];

    #[inline(always)]
    fn deref(&self) -> &[Move] {
        &self.0
    }
}

impl ops::DerefMut for MoveList {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Move] {
        &mut self.0
    }
}

impl IntoIterator for MoveList {
    type Item = Move;
    type IntoIter = arrayvec::IntoIter<Move, CAPACITY>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a MoveList {
    type Item = &'a Move;
    type IntoIter = std::slice::Iter<'a, Move>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
