//! Plugs an engine with its own board type into a match: `cargo run --release --example own_engine`.
//!
//! The engine knows only `cozy_chess`, so positions go in as FEN and moves come out as UCI text.

use chess_runner::stats::Sprt;
use chess_runner::{Engine, Match, Player, PlayerError, Reply, Score, Summary, Turn};
use cozy_chess::util::display_uci_move;
use cozy_chess::{Board, Move, Piece};

struct Materialist {
    depth: u32,
}

impl Player for Materialist {
    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let board: Board = turn.position().fen().parse().map_err(PlayerError::new)?;
        let (score, best) = search(&board, self.depth);
        let best = best.ok_or_else(|| PlayerError::new("no move"))?;
        Ok(Reply::uci(display_uci_move(&board, best).to_string())
            .score(Score::Centipawns(score))
            .depth(self.depth))
    }
}

/// Does looking one ply further make it stronger?
fn deeper_against_shallower() -> Result<Summary, Box<dyn std::error::Error>> {
    let new = Engine::custom("two plies", || Materialist { depth: 2 });
    let old = Engine::custom("one ply", || Materialist { depth: 1 });
    Ok(Match::new(new, old).sprt(Sprt::new(0.0, 50.0)?).seed(1).run()?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", deeper_against_shallower()?);
    Ok(())
}

#[test]
fn the_deeper_search_is_stronger() {
    let summary = deeper_against_shallower().unwrap();
    assert_eq!(summary.sprt().unwrap().verdict(), chess_runner::stats::Verdict::H1, "{summary}");
    assert_eq!(summary.faults("two plies").unwrap().total(), 0);
}

// The engine itself.

fn search(board: &Board, depth: u32) -> (i32, Option<Move>) {
    if depth == 0 {
        return (material(board), None);
    }
    let mut best = (if board.checkers().is_empty() { 0 } else { -20_000 }, None);
    board.generate_moves(|moves| {
        for candidate in moves {
            let mut after = board.clone();
            after.play_unchecked(candidate);
            // The hash breaks ties, so that it does not shuffle one piece for ever.
            let score = -search(&after, depth - 1).0 + (after.hash() % 8) as i32;
            if best.1.is_none() || score > best.0 {
                best = (score, Some(candidate));
            }
        }
        false
    });
    best
}

fn material(board: &Board) -> i32 {
    let (us, them) = (board.side_to_move(), !board.side_to_move());
    let lead =
        |piece| board.colored_pieces(us, piece).len() as i32 - board.colored_pieces(them, piece).len() as i32;
    Piece::ALL.into_iter().zip([100, 300, 300, 500, 900]).map(|(piece, value)| value * lead(piece)).sum()
}
