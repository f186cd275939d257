//! Files, ranks and squares.

use std::{fmt, str::FromStr};

use super::Color;

macro_rules! coordinate {
    ($(#[$doc:meta])* $name:ident, $count:literal: $($variant:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!(stringify!($name), " ", stringify!($variant), ".")] $variant,)*
        }

        impl $name {
            /// Every value, in the order of [`index`](Self::index).
            pub const ALL: [Self; $count] = [$(Self::$variant),*];

            /// The place in [`ALL`](Self::ALL), from 0.
            #[inline(always)]
            pub const fn index(self) -> usize {
                self as usize
            }

            /// The value with this index, if there is one.
            #[inline(always)]
            pub const fn from_index(index: usize) -> Option<Self> {
                if index < $count { Some(Self::wrapping(index)) } else { None }
            }

            #[inline(always)]
            pub(super) const fn wrapping(index: usize) -> Self {
                // SAFETY: the enum is a `u8` with a variant for every value below the count.
                unsafe { std::mem::transmute::<u8, Self>((index % $count) as u8) }
            }
        }
    };
}

coordinate! {
    /// A column of the board.
    File, 8: A B C D E F G H
}

coordinate! {
    /// A row of the board, counted from White's side.
    Rank, 8: First Second Third Fourth Fifth Sixth Seventh Eighth
}

coordinate! {
    /// A square. A1 has index 0, H1 has 7 and H8 has 63.
    ///
    /// ```
    /// use chess_runner::chess::{File, Rank, Square};
    ///
    /// assert_eq!("e4".parse(), Ok(Square::new(File::E, Rank::Fourth)));
    /// assert_eq!(Square::E4.flip_rank().to_string(), "e5");
    /// ```
    Square, 64:
    A1 B1 C1 D1 E1 F1 G1 H1
    A2 B2 C2 D2 E2 F2 G2 H2
    A3 B3 C3 D3 E3 F3 G3 H3
    A4 B4 C4 D4 E4 F4 G4 H4
    A5 B5 C5 D5 E5 F5 G5 H5
    A6 B6 C6 D6 E6 F6 G6 H6
    A7 B7 C7 D7 E7 F7 G7 H7
    A8 B8 C8 D8 E8 F8 G8 H8
}

impl File {
    #[inline]
    pub(super) const fn letter(self) -> u8 {
        b'a' + self as u8
    }

    #[inline]
    pub(super) const fn from_letter(letter: u8) -> Option<Self> {
        Self::from_index(letter.wrapping_sub(b'a') as usize)
    }
}

impl Rank {
    /// This rank as `color` counts: Black's first rank is the eighth.
    #[inline(always)]
    pub const fn relative_to(self, color: Color) -> Self {
        Self::wrapping(self.index() ^ (7 * color.index()))
    }

    #[inline]
    pub(super) const fn digit(self) -> u8 {
        b'1' + self as u8
    }

    #[inline]
    pub(super) const fn from_digit(digit: u8) -> Option<Self> {
        Self::from_index(digit.wrapping_sub(b'1') as usize)
    }
}

impl Square {
    /// The square where a file and a rank cross.
    #[inline(always)]
    pub const fn new(file: File, rank: Rank) -> Self {
        Self::wrapping(rank.index() * 8 + file.index())
    }

    /// The square's file.
    #[inline(always)]
    pub const fn file(self) -> File {
        File::wrapping(self.index())
    }

    /// The square's rank.
    #[inline(always)]
    pub const fn rank(self) -> Rank {
        Rank::wrapping(self.index() / 8)
    }

    /// The same square from the other side: A1 becomes A8.
    #[inline(always)]
    pub const fn flip_rank(self) -> Self {
        Self::wrapping(self.index() ^ 56)
    }

    /// The number of king steps to `other`.
    #[inline]
    pub const fn distance(self, other: Self) -> u32 {
        let files = self.file().index().abs_diff(other.file().index());
        let ranks = self.rank().index().abs_diff(other.rank().index());
        (if files > ranks { files } else { ranks }) as u32
    }

    /// The square whose index is `step` higher, which the caller knows to be on the board.
    #[inline(always)]
    pub(super) const fn offset(self, step: i32) -> Self {
        Self::wrapping((self as i32 + step) as usize)
    }

    #[inline]
    pub(super) const fn name(self) -> [u8; 2] {
        [self.file().letter(), self.rank().digit()]
    }

    #[inline]
    pub(super) fn from_name(name: &[u8]) -> Option<Self> {
        let &[file, rank] = name else { return None };
        Some(Self::new(File::from_letter(file)?, Rank::from_digit(rank)?))
    }
}

impl fmt::Display for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::from(self.letter()).fmt(f)
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::from(self.digit()).fmt(f)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.name()))
    }
}

/// The text is not the name of a square.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a square from a1 to h8")]
#[non_exhaustive]
pub struct ParseSquareError;

impl FromStr for Square {
    type Err = ParseSquareError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_name(text.as_bytes()).ok_or(ParseSquareError)
    }
}
