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
const LONG_CLOCKS: usize = 24;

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
            ends.take(LONG_CLOCKS).map(|end| end.with_clocks(70 + rng.below(27) as u32, 120)).collect()
        }
        RarePositions::Chess960 => {
            let mut starts: Vec<_> = (0..=u8::MAX).filter_map(ready_to_castle).collect();
            // So that the first few are not all of one kind.
            starts.sort_by_key(Position::key);
            starts
        }
    };
    starts.into_iter().zip(1..).map(|(start, number)| Opening { number, start, moves: Vec::new() }).collect()
}

/// With a rook, the king and a rook on these files and the rest of the back ranks clear, so that a short search meets
/// castling. `None` unless three bits are set.
fn ready_to_castle(files: u8) -> Option<Position> {
    let [low, king, high] = (0..8).filter(|file| files >> file & 1 == 1).collect::<Vec<u8>>()[..] else {
        return None;
    };
    let mut rank = [None; 8];
    [(low, 'r'), (king, 'k'), (high, 'r')]
        .into_iter()
        .for_each(|(file, man)| rank[usize::from(file)] = Some(man));
    let (black, rights): (_, String) =
        (placement(&rank), [high, low].iter().map(|file| char::from(b'a' + file)).collect());
    let [white, white_rights] = [&black, &rights].map(|text| text.to_uppercase());
    let fen =
        format!("{black}/pppppppp/1bn2nb1/8/8/1BN2NB1/PPPPPPPP/{white} w {white_rights}{rights} - 0 10");
    Position::from_fen(&fen, Variant::Chess960).ok()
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
fn placement(board: &[Option<char>]) -> String {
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
        assert_eq!(starts(RarePositions::Chess960).len(), 56);
        for start in starts(RarePositions::Chess960) {
            assert_eq!((start.occupied().count(), start.castling_rooks().count()), (30, 4), "{start}");
        }
    }
}
