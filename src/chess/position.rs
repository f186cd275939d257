//! The state of the board, and questions about it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Bitboard, Color, File, Piece, PieceKind, Rank, Square, attacks, zobrist};

/// The rules in force, which decide how castling is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Variant {
    /// Castling is `KQkq` in FEN and `e1g1` in UCI.
    #[default]
    Standard,
    /// Chess960 and double Chess960: castling is `HAha` in FEN and `e1h1` in UCI.
    Chess960,
}

/// A legal position. Playing a move makes a new one.
///
/// Equality includes the clocks and the variant; [`key`](Self::key) leaves them out.
///
/// ```
/// use chess_runner::chess::Position;
///
/// let start = Position::startpos();
/// assert_eq!(start.legal_moves().len(), 20);
/// let next = start.after(start.parse_san("e4")?).unwrap();
/// assert_eq!(next.fen(), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1");
/// # Ok::<(), chess_runner::chess::MoveError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    /// A set for each kind, then for each colour: one array, so that a move updates it as a vector.
    pub(super) sets: [Bitboard; 8],
    pub(super) castling_rooks: Bitboard,
    pub(super) checkers: Bitboard,
    /// Pieces of the side to move that alone shield their king from a slider.
    pub(super) pinned: Bitboard,
    pub(super) key: u64,
    pub(super) halfmove_clock: u32,
    pub(super) fullmove_number: u32,
    pub(super) en_passant: Option<Square>,
    pub(super) side_to_move: Color,
    pub(super) variant: Variant,
}

impl Position {
    /// An empty board, to be filled with `toggle` and completed with `finish_setup`.
    pub(super) const fn blank(variant: Variant) -> Self {
        Self {
            sets: [Bitboard::EMPTY; 8],
            castling_rooks: Bitboard::EMPTY,
            checkers: Bitboard::EMPTY,
            pinned: Bitboard::EMPTY,
            key: 0,
            halfmove_clock: 0,
            fullmove_number: 1,
            en_passant: None,
            side_to_move: Color::White,
            variant,
        }
    }

    /// Derives checks, pins and the rest of the key once the pieces and rights are in place.
    pub(super) fn finish_setup(&mut self, en_passant: Option<Square>) {
        let us = self.side_to_move;
        if us == Color::Black {
            self.key ^= zobrist::BLACK_TO_MOVE;
        }
        for rook in self.castling_rooks {
            self.key ^= zobrist::castling(rook);
        }
        if let Some(target) = en_passant {
            self.set_en_passant_if_legal(us, target);
        }
        self.find_checks_and_pins(us, self.king(us));
    }

    /// The start of standard chess.
    pub fn startpos() -> Self {
        const STANDARD: usize = 518;
        Self::from_back_ranks([back_rank(STANDARD); 2], Variant::Standard)
    }

    /// The Chess960 start with these Scharnagl numbers, or `None` if one is above 959. Different
    /// numbers give double Chess960.
    ///
    /// ```
    /// use chess_runner::chess::Position;
    ///
    /// let fen = Position::chess960(0, 518).unwrap().fen();
    /// assert_eq!(fen, "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFha - 0 1");
    /// ```
    pub fn chess960(white: u16, black: u16) -> Option<Self> {
        (white < 960 && black < 960).then(|| {
            let ranks = [white, black].map(|number| back_rank(number.into()));
            Self::from_back_ranks(ranks, Variant::Chess960)
        })
    }

    fn from_back_ranks(ranks: [[PieceKind; 8]; 2], variant: Variant) -> Self {
        let mut position = Self::blank(variant);
        for color in Color::ALL {
            for file in File::ALL {
                let on = |rank: Rank| Square::new(file, rank.relative_to(color));
                position.toggle(color, ranks[color.index()][file.index()], on(Rank::First));
                position.toggle(color, PieceKind::Pawn, on(Rank::Second));
            }
        }
        position.castling_rooks = position.by_kind(PieceKind::Rook);
        position.finish_setup(None);
        position
    }

    /// The rules in force.
    #[inline(always)]
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Whose turn it is.
    #[inline(always)]
    pub fn side_to_move(&self) -> Color {
        self.side_to_move
    }

    /// The piece on a square.
    #[inline(always)]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = Color::ALL[usize::from(self.by_color(Color::Black).contains(square))];
        Some(Piece::new(color, self.kind_at(square)?))
    }

    /// The kind of piece on a square.
    #[inline(always)]
    pub fn kind_at(&self, square: Square) -> Option<PieceKind> {
        if self.occupied().contains(square) { Some(self.occupant(square)) } else { None }
    }

    /// The kind of piece on an occupied square, found without a branch.
    #[inline(always)]
    pub(super) fn occupant(&self, square: Square) -> PieceKind {
        use PieceKind::*;
        let [_, knights, bishops, rooks, queens, kings, ..] = self.sets;
        let bit = |set: Bitboard| usize::from(set.contains(square));
        let index = bit(knights | rooks | kings) | bit(bishops | rooks) << 1 | bit(queens | kings) << 2;
        [Pawn, Knight, Bishop, Rook, Queen, King, King, King][index]
    }

    /// The pieces of one colour and kind.
    #[inline(always)]
    pub fn pieces(&self, color: Color, kind: PieceKind) -> Bitboard {
        self.by_color(color) & self.by_kind(kind)
    }

    /// The pieces of one colour.
    #[inline(always)]
    pub fn by_color(&self, color: Color) -> Bitboard {
        self.sets[PieceKind::ALL.len() + color.index()]
    }

    /// The pieces of one kind, of both colours.
    #[inline(always)]
    pub fn by_kind(&self, kind: PieceKind) -> Bitboard {
        self.sets[kind.index()]
    }

    /// Every piece.
    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.by_color(Color::White) | self.by_color(Color::Black)
    }

    /// Bishops and queens of both colours.
    #[inline(always)]
    pub(super) fn diagonal_sliders(&self) -> Bitboard {
        self.by_kind(PieceKind::Bishop) | self.by_kind(PieceKind::Queen)
    }

    /// Rooks and queens of both colours.
    #[inline(always)]
    pub(super) fn straight_sliders(&self) -> Bitboard {
        self.by_kind(PieceKind::Rook) | self.by_kind(PieceKind::Queen)
    }

    /// Where a side's king stands.
    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        Square::wrapping(self.pieces(color, PieceKind::King).bits().trailing_zeros() as usize)
    }

    /// The rooks, of both colours, that still have the right to castle.
    #[inline(always)]
    pub fn castling_rooks(&self) -> Bitboard {
        self.castling_rooks
    }

    /// The square on which a pawn can capture en passant, only if that capture is legal.
    #[inline(always)]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// Plies since the last capture or pawn move.
    #[inline(always)]
    pub fn halfmove_clock(&self) -> u32 {
        self.halfmove_clock
    }

    /// The move number, from 1; it rises after Black's move.
    #[inline(always)]
    pub fn fullmove_number(&self) -> u32 {
        self.fullmove_number
    }

    /// The start position of standard chess, in the given variant.
    pub(crate) fn usual_start(variant: Variant) -> Self {
        Self { variant, ..Self::startpos() }
    }

    /// The same position with other clocks. A move number of 0 counts as 1.
    #[must_use]
    pub(crate) fn with_clocks(&self, halfmove: u32, fullmove: u32) -> Self {
        Self { halfmove_clock: halfmove, fullmove_number: fullmove.max(1), ..*self }
    }

    /// A Zobrist hash of the pieces, the turn, the castling rights and the en passant square. It
    /// is the same on every machine and in every version.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.key
    }

    /// The pieces that check the side to move.
    #[inline(always)]
    pub fn checkers(&self) -> Bitboard {
        self.checkers
    }

    /// Whether the side to move is in check.
    #[inline(always)]
    pub fn in_check(&self) -> bool {
        !self.checkers.is_empty()
    }

    /// The pieces of both colours that attack `square` when only `occupied` blocks sliders.
    /// Pieces outside `occupied` still attack: mask the result to leave them out.
    #[inline(always)]
    pub fn attackers_to(&self, square: Square, occupied: Bitboard) -> Bitboard {
        attacks::pawn(Color::White, square) & self.pieces(Color::Black, PieceKind::Pawn)
            | attacks::pawn(Color::Black, square) & self.pieces(Color::White, PieceKind::Pawn)
            | attacks::knight(square) & self.by_kind(PieceKind::Knight)
            | attacks::king(square) & self.by_kind(PieceKind::King)
            | attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::rook(square, occupied) & self.straight_sliders()
    }

    /// Whether `by` attacks `square` when only `occupied` blocks sliders.
    #[inline(always)]
    pub(super) fn is_attacked(&self, square: Square, by: Color, occupied: Bitboard) -> bool {
        (attacks::pawn(!by, square) & self.by_kind(PieceKind::Pawn)
            | attacks::knight(square) & self.by_kind(PieceKind::Knight)
            | attacks::king(square) & self.by_kind(PieceKind::King)
            | attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::rook(square, occupied) & self.straight_sliders())
        .intersects(self.by_color(by))
    }
}

/// The back rank with a Scharnagl number below 960.
fn back_rank(number: usize) -> [PieceKind; 8] {
    use PieceKind::*;
    const KNIGHTS: [(usize, usize); 10] =
        [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4)];
    let (left_knight, right_knight) = KNIGHTS[number / 96];

    // A pawn marks a free file.
    let mut rank = [Pawn; 8];
    rank[number % 4 * 2 + 1] = Bishop;
    rank[number / 4 % 4 * 2] = Bishop;
    for (kind, skipped) in [
        (Queen, number / 16 % 6),
        (Knight, right_knight),
        (Knight, left_knight),
        (Rook, 0),
        (King, 0),
        (Rook, 0),
    ] {
        let free = rank.iter_mut().filter(|kind| **kind == Pawn).nth(skipped);
        *free.expect("eight pieces fill eight files") = kind;
    }
    rank
}

impl Default for Position {
    fn default() -> Self {
        Self::startpos()
    }
}

/// The FEN.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.fen())
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self}, {:?})", self.variant)
    }
}
