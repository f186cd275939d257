//! `docs/chess.md`.

use chess_runner::chess::{
    Bitboard, File, Game, Position, Rank, Repetitions, Square, Variant, attacks, perft,
};

use crate::common::START;

fn played(moves: &str) -> Game {
    let mut game = Game::new(Position::from_fen(START, Variant::Standard).unwrap());
    for san in moves.split_whitespace() {
        game.play(game.position().parse_san(san).unwrap()).unwrap();
    }
    game
}

#[test]
fn perft_counts_the_start_position() {
    assert_eq!(perft(played("").position(), 4), 197_281);
}

#[test]
fn a1_is_bit_0_and_h8_is_bit_63() {
    assert_eq!(u64::from(Bitboard::from(Square::A1)), 1);
    assert_eq!(u64::from(Bitboard::from(Square::new(File::H, Rank::Eighth))), 1 << 63);
    assert_eq!(attacks::knight(Square::A1), Square::B3 | Square::C2);
}

#[test]
fn each_variant_writes_castling_in_its_own_way() {
    for (variant, rights, castling) in
        [(Variant::Standard, "KQkq", "e1g1"), (Variant::Chess960, "HAha", "e1h1")]
    {
        let position = Position::from_fen("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", variant).unwrap();
        let castles = position.parse_san("0-0").unwrap();
        assert_eq!(position.fen().split(' ').nth(2), Some(rights));
        assert_eq!((position.uci(castles), position.san(castles)), (castling.into(), "O-O".into()));
        assert!(position.is_legal(castles) && position.legal_moves().contains(&castles));
        assert_eq!((position.removed_by(castles).count(), position.added_by(castles).count()), (2, 2));
    }
}

#[test]
fn a_game_detects_its_end() {
    assert!(played("f3 e5 g4").ending().is_none());
    let mated = played("f3 e5 g4 Qh4#");
    assert!(mated.ending().is_some() && mated.position().after_null_move().is_none());
}

#[test]
fn a_search_sees_a_repetition() {
    let game = played("Nf3 Nf6 Ng1");
    let (root, mut earlier) = (game.position(), Repetitions::new());
    earlier.reset(&game);
    earlier.push(root);
    let repeats = |san| earlier.contains(&root.after_legal(root.parse_san(san).unwrap()));
    assert!(repeats("Ng8") && !repeats("Nc6"));
}
