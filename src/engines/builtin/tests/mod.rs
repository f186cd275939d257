mod draws;
mod limits;
mod parts;
mod play;
mod settings;

use super::{Builtin, Report, Version};
use crate::base::Rng;
use crate::chess::{Game, Move, Position, Variant};
use crate::engines::Limits;

const SEARCHING: [Version; 3] = [Version::V1, Version::V2, Version::V3];
const START: &str = crate::engines::player::bench::POSITIONS[0];

fn position(fen: &str) -> Position {
    Position::from_fen(fen, Variant::Standard)
        .or_else(|_| Position::from_fen(fen, Variant::Chess960))
        .unwrap()
}

fn game(fen: &str, moves: &str) -> Game {
    let mut game = Game::new(position(fen));
    for text in moves.split_whitespace() {
        game.play(uci(game.position(), text)).unwrap();
    }
    game
}

fn uci(position: &Position, text: &str) -> Move {
    position.parse_uci(text).unwrap()
}

fn nodes(nodes: u64) -> Limits {
    Limits { nodes: Some(nodes), ..Limits::default() }
}

fn depth(depth: u32) -> Limits {
    Limits { depth: Some(depth), ..Limits::default() }
}

fn think(engine: &mut Builtin, game: &Game, limits: Limits) -> Report {
    engine.search(game, &limits, &|| false, &mut |_| {}).unwrap()
}

fn fresh(version: Version, game: &Game, limits: Limits) -> Report {
    think(&mut Builtin::new(version), game, limits)
}

/// Up to `plies` seeded random moves from `fen`, stopping short of the end of the game.
fn random_game(fen: &str, seed: u64, plies: usize) -> Game {
    let mut rng = Rng::new(seed);
    let mut game = game(fen, "");
    for _ in 0..plies {
        let mut moves = game.position().legal_moves().to_vec();
        moves.sort_unstable_by_key(|mv| mv.to_bits());
        let mut next = game.clone();
        next.play(moves[rng.below(moves.len() as u64) as usize]).unwrap();
        if next.ending().is_some() {
            break;
        }
        game = next;
    }
    game
}

/// Plays to the end of the game, showing `watch` each report before its move is made.
fn play_out(
    mut game: Game,
    versions: [Version; 2],
    limits: Limits,
    mut watch: impl FnMut(&Game, &Report),
) -> Game {
    let mut engines = versions.map(Builtin::new);
    while game.ending().is_none() {
        let report = think(&mut engines[game.position().side_to_move().index()], &game, limits);
        watch(&game, &report);
        game.play(report.best).unwrap();
    }
    game
}

fn is_checkmate(position: &Position) -> bool {
    position.in_check() && !position.has_legal_move()
}
