//! Positions that a few games from an opening book may never reach. They are the same in every run.

use crate::base::Rng;
use crate::chess::{Game, Position, Variant};
use crate::formats::Opening;
use crate::model::gate::RarePositions;

/// White's men and Black's, beside the kings: pawn endings, then those with pieces, then those for which
/// engines often have rules of their own.
const MATERIAL: &str = "P Pp PPp PPpp PPPpp PPPppp PPPPpppp PPPPPppppp RPr RPPPrpp BPPbp BPPPbpp NPPnp BPPnpp \
                        RPPbpp RPPPnpp QPq QPPqpp QPrrp R BN BB BP NP NNp Rp Qp Rb Rn Qr RBr RNr BNb";
const EACH_MATERIAL: usize = 3;
const OTHER_POSITIONS: usize = 24;

/// `from_games` are positions of this `variant`.
pub(super) fn of_kind(kind: RarePositions, from_games: &[Opening], variant: Variant) -> Vec<Opening> {
    let rng = &mut Rng::new(0);
    let starts: Vec<Position> = match kind {
        RarePositions::Endgames => {
            let material = MATERIAL.split_whitespace().flat_map(|men| [men; EACH_MATERIAL]);
            material.filter_map(|men| (0..).find_map(|_| place(men, variant, rng))).collect()
        }
        RarePositions::LongHalfmoveClocks => {
            // Just after a pawn's double step, the clock could not be long.
            let ends = from_games.iter().map(Opening::end).filter(|end| end.en_passant().is_none());
            ends.take(OTHER_POSITIONS).map(|end| end.with_clocks(70 + rng.below(27) as u32, 120)).collect()
        }
        RarePositions::Chess960 => {
            let ranks = (0..OTHER_POSITIONS).map(|_| rng.below(960) as u16);
            ranks.filter_map(|rank| Position::chess960(rank, rank)).map(ready_to_castle).collect()
        }
    };
    starts.into_iter().zip(1..).map(|(start, number)| Opening { number, start, moves: Vec::new() }).collect()
}

/// Without the minor pieces, so that castling is near enough for a short search to see it.
fn ready_to_castle(start: Position) -> Position {
    let mut board = [None; 64];
    let fen = start.fen();
    let (ranks, rest) = fen.split_once(' ').unwrap_or_default();
    for (rank, men) in ranks.split('/').enumerate().filter(|(_, men)| men.len() == 8) {
        for (file, man) in men.chars().enumerate().filter(|(_, man)| !"nbNB".contains(*man)) {
            board[8 * rank + file] = Some(man);
        }
    }
    Position::from_fen(&format!("{} {rest}", placement(&board)), start.variant()).unwrap_or(start)
}

/// These men on random squares, for either colour. `None` if that gives no quiet position with a game to play.
fn place(men: &str, variant: Variant, rng: &mut Rng) -> Option<Position> {
    let (mut board, swaps_colours) = ([None; 64], rng.below(2) == 0);
    for man in men.chars().chain(['K', 'k']) {
        let square = if man.eq_ignore_ascii_case(&'p') { 8 + rng.below(48) } else { rng.below(64) };
        let is_white = man.is_ascii_uppercase() != swaps_colours;
        let man = if is_white { man.to_ascii_uppercase() } else { man.to_ascii_lowercase() };
        if board[square as usize].replace(man).is_some() {
            return None;
        }
    }
    let side = ["w", "b"][rng.below(2) as usize];
    let position = Position::from_fen(&format!("{} {side} - - 0 60", placement(&board)), variant).ok()?;
    (!position.in_check() && Game::new(position).ending().is_none()).then_some(position)
}

/// The first field of a FEN, for squares in the order in which it lists them.
fn placement(board: &[Option<char>; 64]) -> String {
    let run = |run: &[Option<char>]| run[0].map_or(run.len().to_string(), String::from);
    let rank =
        |rank: &[Option<char>]| rank.chunk_by(|one, other| one.or(*other).is_none()).map(run).collect();
    board.chunks(8).map(rank).collect::<Vec<String>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::PieceKind;

    #[test]
    fn each_kind_is_what_it_says() {
        let from_games = [Opening { number: 1, start: Position::startpos(), moves: Vec::new() }];
        let starts =
            |kind| of_kind(kind, &from_games, Variant::Standard).into_iter().map(|opening| opening.start);
        let is_pawn_ending = |start: &Position| {
            start.occupied() == start.by_kind(PieceKind::Pawn) | start.by_kind(PieceKind::King)
        };
        assert_eq!(starts(RarePositions::Endgames).len(), 99);
        assert_eq!(starts(RarePositions::Endgames).filter(is_pawn_ending).count(), 24);
        assert!(starts(RarePositions::LongHalfmoveClocks).next().unwrap().halfmove_clock() >= 70);
        assert_eq!(starts(RarePositions::Chess960).len(), OTHER_POSITIONS);
        for start in starts(RarePositions::Chess960) {
            assert_eq!((start.occupied().count(), start.castling_rooks().count()), (24, 4), "{start}");
        }
    }
}
