//! `chess_runner::chess`.

use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::FusedIterator;
use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Deref, DerefMut, Not, Shl, Shr,
};
use std::str::FromStr;

use chess_runner::chess::{
    Bitboard, Color, Direction, Ending, FenError, File, Game, Move, MoveError, MoveList, MoveListIter,
    ParseBitboardError, ParseSquareError, Piece, PieceKind, Position, Rank, Square, Squares, Variant,
    attacks, perft,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Auto;

implements!(
    Bitboard: Auto + Clone + Copy + Default + PartialEq + Eq + Hash + From<u64> + From<Square> +
        FromIterator<Square> + FromIterator<(Square, bool)> + FromStr<Err = ParseBitboardError> + Display +
        Debug + BitAnd<Output = Bitboard> + BitAnd<Square, Output = Bitboard> + BitAndAssign +
        BitAndAssign<Square> + BitOr<Output = Bitboard> + BitOr<Square, Output = Bitboard> + BitOrAssign +
        BitOrAssign<Square> + BitXor<Output = Bitboard> + BitXor<Square, Output = Bitboard> + BitXorAssign +
        BitXorAssign<Square> + Not<Output = Bitboard> + Shl<u32, Output = Bitboard> +
        Shr<u32, Output = Bitboard> + IntoIterator<Item = Square, IntoIter = Squares>
);
implements!(u64: From<Bitboard>);
items!(Bitboard {
    to_bit_string: fn(Bitboard) -> String;
    EMPTY, ALL, LIGHT_SQUARES, DARK_SQUARES, PAWN_SQUARES, PROMOTION_RANKS, CORNERS, QUEEN_SIDE, KING_SIDE,
        CENTER, CENTER_FILES: Bitboard;
});
const_functions!(Bitboard {
    new: fn(u64) -> Bitboard;
    square: fn(Square) -> Bitboard;
    file: fn(File) -> Bitboard;
    rank: fn(Rank) -> Bitboard;
    bits: fn(Bitboard) -> u64;
    count: fn(Bitboard) -> u32;
    is_empty, has_several: fn(Bitboard) -> bool;
    intersects: fn(Bitboard, Bitboard) -> bool;
    contains: fn(Bitboard, Square) -> bool;
    set, clear: fn(&mut Bitboard, Square) -> ();
    lowest, highest: fn(Bitboard) -> Option<Square>;
    pop_lowest: fn(&mut Bitboard) -> Option<Square>;
    reverse_bits, flip_ranks: fn(Bitboard) -> Bitboard;
    shift: fn(Bitboard, Direction) -> Bitboard;
    half, first_rank, third_rank, seventh_rank, promotion_rank, sixth_and_seventh_ranks,
        seventh_and_eighth_ranks: fn(Color) -> Bitboard;
    relative_rank: fn(Color, Rank) -> Bitboard;
});

implements!(Direction: Auto + Clone + Copy + Debug + PartialEq + Eq + Hash);
all_variants!(Direction: North NorthEast East SouthEast South SouthWest West NorthWest);
items!(Direction { ALL: [Direction; 8]; });

implements!(ParseBitboardError: Auto + Clone + Debug + PartialEq + Eq + StdError + Display);

implements!(Squares: Auto + Clone + Debug + Iterator<Item = Square> + ExactSizeIterator + FusedIterator);

implements!(FenError: Auto + Clone + Debug + PartialEq + Eq + StdError + Display);
items!(FenError { needs_chess960: fn(&FenError) -> bool; });

implements!(Ending: Auto + Clone + Copy + Debug + PartialEq + Eq + Hash);
variants!(Ending: Checkmate Stalemate InsufficientMaterial Threefold FiftyMove);

implements!(Game: Auto + Clone + Debug + PartialEq + Eq);
items!(Game {
    new: fn(Position) -> Game;
    start, position: fn(&Game) -> &Position;
    moves: fn(&Game) -> &[Move];
    keys: fn(&Game) -> &[u64];
    play: fn(&mut Game, Move) -> Result<(), MoveError>;
    ending: fn(&Game) -> Option<Ending>;
});

implements!(Move: Auto + Clone + Copy + PartialEq + Eq + Hash + Debug);
const_functions!(Move {
    from, to: fn(Move) -> Square;
    promotion: fn(Move) -> Option<PieceKind>;
    is_castling, is_en_passant: fn(Move) -> bool;
    to_bits: fn(Move) -> u16;
    from_bits: fn(u16) -> Option<Move>;
});

implements!(MoveError: Auto + Clone + Copy + Debug + PartialEq + Eq + StdError + Display);
variants!(MoveError: Malformed Illegal Ambiguous);

implements!(
    MoveList: Auto + Clone + Debug + PartialEq + Eq + Deref<Target = [Move]> + DerefMut +
        IntoIterator<Item = Move, IntoIter = MoveListIter>
);

implements!(MoveListIter: Auto + Clone + Debug + Iterator<Item = Move> + ExactSizeIterator);

const _: fn(&Position, u32) -> u64 = perft;

implements!(
    Color: Auto + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Not<Output = Color> +
        Display
);
all_variants!(Color: White Black);
items!(Color { ALL: [Color; 2]; });
const_functions!(Color { index: fn(Color) -> usize; });

implements!(Piece: Auto + Clone + Copy + Debug + PartialEq + Eq + Hash + Display);
const_functions!(Piece {
    new: fn(Color, PieceKind) -> Piece;
    color: fn(Piece) -> Color;
    kind: fn(Piece) -> PieceKind;
});

implements!(PieceKind: Auto + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash);
all_variants!(PieceKind: Pawn Knight Bishop Rook Queen King);
items!(PieceKind { ALL: [PieceKind; 6]; });
const_functions!(PieceKind { index: fn(PieceKind) -> usize; });

implements!(Position: Auto + Clone + Copy + PartialEq + Eq + Hash + Default + Display + Debug);
items!(Position {
    from_fen: fn(&str, Variant) -> Result<Position, FenError>;
    fen: fn(&Position) -> String;
    is_legal, is_capture, gives_check: fn(&Position, Move) -> bool;
    after: fn(&Position, Move) -> Option<Position>;
    is_insufficient_material, has_legal_move, in_check: fn(&Position) -> bool;
    cannot_mate: fn(&Position, Color) -> bool;
    legal_moves: fn(&Position) -> MoveList;
    startpos: fn() -> Position;
    chess960: fn(u16, u16) -> Option<Position>;
    variant: fn(&Position) -> Variant;
    side_to_move: fn(&Position) -> Color;
    piece_at: fn(&Position, Square) -> Option<Piece>;
    kind_at: fn(&Position, Square) -> Option<PieceKind>;
    pieces: fn(&Position, Color, PieceKind) -> Bitboard;
    by_color: fn(&Position, Color) -> Bitboard;
    by_kind: fn(&Position, PieceKind) -> Bitboard;
    occupied, castling_rooks, checkers: fn(&Position) -> Bitboard;
    king: fn(&Position, Color) -> Square;
    en_passant: fn(&Position) -> Option<Square>;
    halfmove_clock, fullmove_number: fn(&Position) -> u32;
    key: fn(&Position) -> u64;
    attackers_to: fn(&Position, Square, Bitboard) -> Bitboard;
    parse_san, parse_uci: fn(&Position, &str) -> Result<Move, MoveError>;
    san, uci: fn(&Position, Move) -> String;
});

implements!(
    Variant: Auto + Clone + Copy + Debug + Default + PartialEq + Eq + Hash + Serialize + DeserializeOwned
);
variants!(Variant: Standard Chess960);

implements!(File: Auto + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);
all_variants!(File: A B C D E F G H);
items!(File { ALL: [File; 8]; });
const_functions!(File {
    index: fn(File) -> usize;
    from_index: fn(usize) -> Option<File>;
});

implements!(ParseSquareError: Auto + Clone + Debug + PartialEq + Eq + StdError + Display);

implements!(Rank: Auto + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);
all_variants!(Rank: First Second Third Fourth Fifth Sixth Seventh Eighth);
items!(Rank { ALL: [Rank; 8]; });
const_functions!(Rank {
    index: fn(Rank) -> usize;
    from_index: fn(usize) -> Option<Rank>;
    relative_to: fn(Rank, Color) -> Rank;
});

implements!(
    Square: Auto + BitAnd<Bitboard, Output = Bitboard> + BitAnd<Output = Bitboard> +
        BitOr<Bitboard, Output = Bitboard> + BitOr<Output = Bitboard> +
        BitXor<Bitboard, Output = Bitboard> + BitXor<Output = Bitboard> + Not<Output = Bitboard> +
        Shl<u32, Output = Bitboard> + Shr<u32, Output = Bitboard> + Clone + Copy + Debug + PartialEq + Eq +
        PartialOrd + Ord + Hash + Display + FromStr<Err = ParseSquareError>
);
all_variants!(Square:
    A1 B1 C1 D1 E1 F1 G1 H1 A2 B2 C2 D2 E2 F2 G2 H2 A3 B3 C3 D3 E3 F3 G3 H3 A4 B4 C4 D4 E4 F4 G4 H4
    A5 B5 C5 D5 E5 F5 G5 H5 A6 B6 C6 D6 E6 F6 G6 H6 A7 B7 C7 D7 E7 F7 G7 H7 A8 B8 C8 D8 E8 F8 G8 H8
);
items!(Square { ALL: [Square; 64]; });
const_functions!(Square {
    index: fn(Square) -> usize;
    from_index: fn(usize) -> Option<Square>;
    new: fn(File, Rank) -> Square;
    file: fn(Square) -> File;
    rank: fn(Square) -> Rank;
    flip_rank: fn(Square) -> Square;
    distance: fn(Square, Square) -> u32;
});

items!(attacks {
    bishop, rook, queen: fn(Square, Bitboard) -> Bitboard;
    pawn, forward_ranks, pawn_attack_span, passed_pawn_mask: fn(Color, Square) -> Bitboard;
    pawns: fn(Color, Bitboard) -> Bitboard;
    knight, king, bishop_rays, rook_rays, queen_rays, king_ring: fn(Square) -> Bitboard;
    piece: fn(Piece, Square, Bitboard) -> Bitboard;
    between, line: fn(Square, Square) -> Bitboard;
    distance_ring: fn(Square, u32) -> Bitboard;
});

fn to_map<M: FromIterator<(Square, bool)>>() -> fn(Bitboard) -> M {
    Bitboard::to_map::<M>
}

fn borrowed_moves(moves: &MoveList) -> std::slice::Iter<'_, Move> {
    <&MoveList as IntoIterator>::into_iter(moves)
}

fn constants_are_patterns(squares: Bitboard) -> bool {
    matches!(squares, Bitboard::EMPTY)
}
