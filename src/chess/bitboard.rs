//! Sets of squares.

use std::{fmt, iter::FusedIterator, ops, str::FromStr};

use super::{File, Rank, Square};

/// A set of squares: A1 is bit 0 and H8 is bit 63.
///
/// ```
/// use chess_runner::chess::{Bitboard, Direction, Square};
///
/// let set = Square::A1 | Square::H4;
/// assert_eq!(set.count(), 2);
/// assert_eq!(set.shift(Direction::East), Square::B1.into());
/// assert_eq!(set.to_bit_string().parse::<Bitboard>(), Ok(set));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Bitboard(u64);

/// A king's step, as White sees the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Towards the eighth rank.
    North,
    /// Towards H8.
    NorthEast,
    /// Towards the h-file.
    East,
    /// Towards H1.
    SouthEast,
    /// Towards the first rank.
    South,
    /// Towards A1.
    SouthWest,
    /// Towards the a-file.
    West,
    /// Towards A8.
    NorthWest,
}

impl Direction {
    /// Every direction, clockwise from north.
    pub const ALL: [Self; 8] = [
        Self::North,
        Self::NorthEast,
        Self::East,
        Self::SouthEast,
        Self::South,
        Self::SouthWest,
        Self::West,
        Self::NorthWest,
    ];
}

impl Bitboard {
    /// The set with these bits.
    #[inline(always)]
    pub const fn new(bits: u64) -> Self {
        Self(bits)
    }

    /// The set of one square.
    #[inline(always)]
    pub const fn square(square: Square) -> Self {
        Self(1 << square.index())
    }

    /// The eight squares of a file.
    #[inline(always)]
    pub const fn file(file: File) -> Self {
        Self(0x0101_0101_0101_0101 << file.index())
    }

    /// The eight squares of a rank.
    #[inline(always)]
    pub const fn rank(rank: Rank) -> Self {
        Self(0xff << (8 * rank.index()))
    }

    /// The set as an integer.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The number of squares.
    #[inline(always)]
    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether there is no square.
    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether there are two squares or more.
    #[inline(always)]
    pub const fn has_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    /// Whether the two sets share a square.
    #[inline(always)]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether `square` is in the set.
    #[inline(always)]
    pub const fn contains(self, square: Square) -> bool {
        self.0 >> square.index() & 1 != 0
    }

    /// Adds a square.
    #[inline(always)]
    pub const fn set(&mut self, square: Square) {
        self.0 |= 1 << square.index();
    }

    /// Removes a square.
    #[inline(always)]
    pub const fn clear(&mut self, square: Square) {
        self.0 &= !(1 << square.index());
    }

    /// The square with the lowest index.
    #[inline(always)]
    pub const fn lowest(self) -> Option<Square> {
        if self.0 == 0 { None } else { Some(Square::wrapping(self.0.trailing_zeros() as usize)) }
    }

    /// The square with the highest index.
    #[inline(always)]
    pub const fn highest(self) -> Option<Square> {
        if self.0 == 0 { None } else { Some(Square::wrapping(self.0.ilog2() as usize)) }
    }

    /// Removes and returns the square with the lowest index.
    #[inline(always)]
    pub const fn pop_lowest(&mut self) -> Option<Square> {
        let lowest = self.lowest();
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }

    /// The bits in reverse order, which turns the board round: A1 becomes H8.
    #[inline(always)]
    #[must_use]
    pub const fn reverse_bits(self) -> Self {
        Self(self.0.reverse_bits())
    }

    /// The set from the other side: A1 becomes A8.
    #[inline(always)]
    #[must_use]
    pub const fn flip_ranks(self) -> Self {
        Self(self.0.swap_bytes())
    }

    /// Every square moved one step. Squares that leave the board are lost; none wraps round.
    #[inline(always)]
    #[must_use]
    pub const fn shift(self, direction: Direction) -> Self {
        let east = self.0 & !Self::file(File::H).0;
        let west = self.0 & !Self::file(File::A).0;
        Self(match direction {
            Direction::North => self.0 << 8,
            Direction::NorthEast => east << 9,
            Direction::East => east << 1,
            Direction::SouthEast => east >> 7,
            Direction::South => self.0 >> 8,
            Direction::SouthWest => west >> 9,
            Direction::West => west >> 1,
            Direction::NorthWest => west << 7,
        })
    }

    /// Adds `step` to every index, with no branch on its sign. No square may leave the board.
    #[inline(always)]
    pub(super) const fn offset(self, step: i32) -> Self {
        Self(self.0.rotate_left(step as u32))
    }

    /// Every square with whether it is in the set, from A1 to H8. Collecting such pairs, from
    /// here or from any map, gives a set again.
    ///
    /// ```
    /// use std::collections::HashMap;
    /// use chess_runner::chess::{Bitboard, Square};
    ///
    /// let map: HashMap<Square, bool> = Bitboard::CORNERS.to_map();
    /// assert!(map[&Square::H8] && !map[&Square::H7]);
    /// assert_eq!(Bitboard::from_iter(map), Bitboard::CORNERS);
    /// ```
    pub fn to_map<M: FromIterator<(Square, bool)>>(self) -> M {
        Square::ALL.into_iter().map(|square| (square, self.contains(square))).collect()
    }

    /// 64 characters, `0` or `1`, from A1 to H8. [`str::parse`] reads them back.
    pub fn to_bit_string(self) -> String {
        format!("{:064b}", self.0.reverse_bits())
    }
}

impl From<u64> for Bitboard {
    #[inline(always)]
    fn from(bits: u64) -> Self {
        Self(bits)
    }
}

impl From<Bitboard> for u64 {
    #[inline(always)]
    fn from(set: Bitboard) -> Self {
        set.0
    }
}

impl From<Square> for Bitboard {
    #[inline(always)]
    fn from(square: Square) -> Self {
        Self::square(square)
    }
}

impl FromIterator<Square> for Bitboard {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        squares.into_iter().fold(Self::EMPTY, |set, square| set | square)
    }
}

impl FromIterator<(Square, bool)> for Bitboard {
    fn from_iter<I: IntoIterator<Item = (Square, bool)>>(map: I) -> Self {
        map.into_iter().filter_map(|(square, present)| present.then_some(square)).collect()
    }
}

/// The text is not a bitboard's bit string.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected 64 characters, each 0 or 1")]
#[non_exhaustive]
pub struct ParseBitboardError;

impl FromStr for Bitboard {
    type Err = ParseBitboardError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() != 64 || !text.bytes().all(|digit| matches!(digit, b'0' | b'1')) {
            return Err(ParseBitboardError);
        }
        Ok(Square::ALL.into_iter().zip(text.bytes().map(|digit| digit == b'1')).collect())
    }
}

/// A drawing with file and rank labels, White at the bottom.
impl fmt::Display for Bitboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rank in Rank::ALL.into_iter().rev() {
            write!(f, "{rank}")?;
            for file in File::ALL {
                f.write_str(if self.contains(Square::new(file, rank)) { " X" } else { " ." })?;
            }
            writeln!(f)?;
        }
        f.write_str("  a b c d e f g h")
    }
}

impl fmt::Debug for Bitboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(*self).finish()
    }
}

macro_rules! set_operator {
    ($operator:ident $method:ident, $assign:ident $assign_method:ident, $symbol:tt) => {
        set_operator!(@binary $operator $method, $symbol, Bitboard, Bitboard);
        set_operator!(@binary $operator $method, $symbol, Bitboard, Square);
        set_operator!(@binary $operator $method, $symbol, Square, Bitboard);
        set_operator!(@binary $operator $method, $symbol, Square, Square);
        set_operator!(@assign $assign $assign_method, $symbol, Bitboard);
        set_operator!(@assign $assign $assign_method, $symbol, Square);
    };
    (@binary $operator:ident $method:ident, $symbol:tt, $left:ty, $right:ty) => {
        impl ops::$operator<$right> for $left {
            type Output = Bitboard;

            #[inline(always)]
            fn $method(self, other: $right) -> Bitboard {
                Bitboard(Bitboard::from(self).0 $symbol Bitboard::from(other).0)
            }
        }
    };
    (@assign $assign:ident $method:ident, $symbol:tt, $right:ty) => {
        impl ops::$assign<$right> for Bitboard {
            #[inline(always)]
            fn $method(&mut self, other: $right) {
                *self = *self $symbol other;
            }
        }
    };
}

set_operator!(BitAnd bitand, BitAndAssign bitand_assign, &);
set_operator!(BitOr bitor, BitOrAssign bitor_assign, |);
set_operator!(BitXor bitxor, BitXorAssign bitxor_assign, ^);

macro_rules! unary_operators {
    ($($operand:ty),*) => {$(
        impl ops::Not for $operand {
            type Output = Bitboard;

            #[inline(always)]
            fn not(self) -> Bitboard {
                Bitboard(!Bitboard::from(self).0)
            }
        }

        /// Shifts the bits, across the edge between files too; 64 or more gives the empty set.
        impl ops::Shl<u32> for $operand {
            type Output = Bitboard;

            #[inline(always)]
            fn shl(self, bits: u32) -> Bitboard {
                Bitboard(Bitboard::from(self).0.unbounded_shl(bits))
            }
        }

        /// Shifts the bits, across the edge between files too; 64 or more gives the empty set.
        impl ops::Shr<u32> for $operand {
            type Output = Bitboard;

            #[inline(always)]
            fn shr(self, bits: u32) -> Bitboard {
                Bitboard(Bitboard::from(self).0.unbounded_shr(bits))
            }
        }
    )*};
}

unary_operators!(Bitboard, Square);

/// The squares of a [`Bitboard`], from the lowest index up.
#[derive(Clone, Debug)]
pub struct Squares(Bitboard);

impl Iterator for Squares {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        self.0.pop_lowest()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for Squares {}
impl FusedIterator for Squares {}

impl IntoIterator for Bitboard {
    type Item = Square;
    type IntoIter = Squares;

    #[inline(always)]
    fn into_iter(self) -> Squares {
        Squares(self)
    }
}
