//! Named parts of the board.

use super::{Bitboard, Color, Rank};

impl Bitboard {
    /// No square.
    pub const EMPTY: Self = Self::new(0);
    /// Every square.
    pub const ALL: Self = Self::new(u64::MAX);
    /// The light squares, such as H1.
    pub const LIGHT_SQUARES: Self = Self::new(0x55aa_55aa_55aa_55aa);
    /// The dark squares, such as A1.
    pub const DARK_SQUARES: Self = Self::new(!Self::LIGHT_SQUARES.bits());
    /// Ranks 2 to 7, where pawns can stand.
    pub const PAWN_SQUARES: Self = Self::new(0x00ff_ffff_ffff_ff00);
    /// Ranks 1 and 8.
    pub const PROMOTION_RANKS: Self = Self::new(!Self::PAWN_SQUARES.bits());
    /// A1, H1, A8 and H8.
    pub const CORNERS: Self = Self::new(0x8100_0000_0000_0081);
    /// Files a to d.
    pub const QUEEN_SIDE: Self = Self::new(0x0f0f_0f0f_0f0f_0f0f);
    /// Files e to h.
    pub const KING_SIDE: Self = Self::new(!Self::QUEEN_SIDE.bits());
    /// D4, E4, D5 and E5.
    pub const CENTER: Self = Self::new(0x0000_0018_1800_0000);
    /// Files c to f.
    pub const CENTER_FILES: Self = Self::new(0x3c3c_3c3c_3c3c_3c3c);

    /// The four ranks nearest to a side.
    #[inline(always)]
    pub const fn half(color: Color) -> Self {
        Self::new(0xffff_ffff << (32 * color.index()))
    }

    /// A rank as `color` counts them.
    ///
    /// ```
    /// use chess_runner::chess::{Bitboard, Color, Rank};
    ///
    /// let third = Bitboard::relative_rank(Color::Black, Rank::Third);
    /// assert_eq!(third, Bitboard::rank(Rank::Sixth));
    /// ```
    #[inline(always)]
    pub const fn relative_rank(color: Color, rank: Rank) -> Self {
        Self::rank(rank.relative_to(color))
    }

    /// The rank on which a side's pieces start.
    #[inline(always)]
    pub const fn first_rank(color: Color) -> Self {
        Self::relative_rank(color, Rank::First)
    }

    /// The rank that a side's pawns cross in a double step.
    #[inline(always)]
    pub const fn third_rank(color: Color) -> Self {
        Self::relative_rank(color, Rank::Third)
    }

    /// The rank from which a side's pawns promote.
    #[inline(always)]
    pub const fn seventh_rank(color: Color) -> Self {
        Self::relative_rank(color, Rank::Seventh)
    }

    /// The rank on which a side's pawns promote.
    #[inline(always)]
    pub const fn promotion_rank(color: Color) -> Self {
        Self::relative_rank(color, Rank::Eighth)
    }

    /// A side's sixth and seventh ranks.
    #[inline(always)]
    pub const fn sixth_and_seventh_ranks(color: Color) -> Self {
        Self::new(Self::relative_rank(color, Rank::Sixth).bits() | Self::seventh_rank(color).bits())
    }

    /// A side's seventh and eighth ranks.
    #[inline(always)]
    pub const fn seventh_and_eighth_ranks(color: Color) -> Self {
        Self::new(Self::seventh_rank(color).bits() | Self::promotion_rank(color).bits())
    }
}
