//! What a position is worth: material, and a rough sense of where pieces belong.

use chess_runner::chess::{Color, PieceKind, Position, Square};

/// Pawn, knight, bishop, rook and queen, in centipawns.
pub const VALUES: [i32; 5] = [100, 310, 330, 500, 950];

pub fn value(kind: PieceKind) -> i32 {
    VALUES.get(kind.index()).copied().unwrap_or(0)
}

/// For the side to move.
pub fn evaluate(position: &Position) -> i32 {
    let is_endgame = (position.occupied() ^ position.by_kind(PieceKind::Pawn)).count() <= 7;
    let total = |color: Color| -> i32 {
        let of_kind = |kind| {
            position
                .pieces(color, kind)
                .into_iter()
                .map(move |square| value(kind) + placement(color, kind, square, is_endgame))
        };
        PieceKind::ALL.into_iter().flat_map(of_kind).sum()
    };
    total(position.side_to_move()) - total(!position.side_to_move())
}

fn placement(color: Color, kind: PieceKind, square: Square, is_endgame: bool) -> i32 {
    let (file, rank) = (square.file().index() as i32, square.rank().relative_to(color).index() as i32);
    // From 0 in a corner to 6 in the middle.
    let centre = file.min(7 - file) + rank.min(7 - rank);
    match kind {
        PieceKind::Pawn if is_endgame => 3 * rank * rank,
        PieceKind::Pawn => rank * (2 + 2 * file.min(7 - file)),
        PieceKind::Knight => 9 * centre,
        PieceKind::Bishop => 5 * centre,
        PieceKind::Rook | PieceKind::Queen => 2 * centre,
        PieceKind::King if is_endgame => 8 * centre,
        PieceKind::King => -6 * centre - 12 * rank,
    }
}
