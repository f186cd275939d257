//! Colours and pieces.

use std::{fmt, ops::Not};

use serde::{Deserialize, Serialize};

/// One of the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    /// The side that starts on the first rank.
    White,
    /// The side that starts on the eighth rank.
    Black,
}

impl Color {
    /// White, then Black.
    pub const ALL: [Self; 2] = [Self::White, Self::Black];

    /// 0 for White and 1 for Black.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The change in a square's index when a pawn of this colour steps forward.
    #[inline(always)]
    pub(super) const fn pawn_step(self) -> i32 {
        8 - 16 * self as i32
    }
}

impl Not for Color {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        match self {
            Self::White => Self::Black,
            Self::Black => Self::White,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["White", "Black"][self.index()])
    }
}

/// What a piece is, whatever its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum PieceKind {
    /// `P`
    Pawn,
    /// `N`
    Knight,
    /// `B`
    Bishop,
    /// `R`
    Rook,
    /// `Q`
    Queen,
    /// `K`
    King,
}

impl PieceKind {
    /// Every kind, from pawn to king.
    pub const ALL: [Self; 6] = [Self::Pawn, Self::Knight, Self::Bishop, Self::Rook, Self::Queen, Self::King];

    /// The place in [`ALL`](Self::ALL).
    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The upper-case English letter.
    #[inline]
    pub(super) const fn letter(self) -> u8 {
        b"PNBRQK"[self.index()]
    }

    /// The kind with this upper-case letter.
    #[inline]
    pub(super) const fn from_letter(letter: u8) -> Option<Self> {
        Some(match letter {
            b'P' => Self::Pawn,
            b'N' => Self::Knight,
            b'B' => Self::Bishop,
            b'R' => Self::Rook,
            b'Q' => Self::Queen,
            b'K' => Self::King,
            _ => return None,
        })
    }
}

/// A piece of one colour. It displays as its FEN letter.
///
/// ```
/// use chess_runner::chess::{Color, Piece, PieceKind};
///
/// assert_eq!(Piece::new(Color::Black, PieceKind::Knight).to_string(), "n");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    color: Color,
    kind: PieceKind,
}

impl Piece {
    /// The piece of this colour and kind.
    #[inline(always)]
    pub const fn new(color: Color, kind: PieceKind) -> Self {
        Self { color, kind }
    }

    /// Whose piece it is.
    #[inline(always)]
    pub const fn color(self) -> Color {
        self.color
    }

    /// What piece it is.
    #[inline(always)]
    pub const fn kind(self) -> PieceKind {
        self.kind
    }

    /// The FEN letter: upper case for White.
    #[inline]
    pub(crate) const fn letter(self) -> u8 {
        self.kind.letter() + (b'a' - b'A') * self.color as u8
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::from(self.letter()).fmt(f)
    }
}
