//! Endings, castling and keys, on chosen positions.

use chess_runner::chess::{Color, Ending, Game, MoveError, Position, Variant};

use super::standard;

/// The first ending, with the number of plies that led to it.
fn first_ending(fen: &str, line: &str) -> Option<(Ending, usize)> {
    let mut game = Game::new(standard(fen));
    line.split(' ').find_map(|san| {
        game.play(game.position().parse_san(san).unwrap()).unwrap();
        Some((game.ending()?, game.moves().len()))
    })
}

#[test]
fn endings_keep_their_order() {
    for (fen, line, ending) in [
        ("k7/8/1K6/8/8/8/8/7R w - - 99 70", "Rh8", Ending::Checkmate),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 70", "Rh7", Ending::FiftyMove),
        ("k7/8/1K6/8/8/8/8/6B1 w - - 99 70", "Bh2", Ending::Stalemate),
        ("k7/8/1K6/8/8/8/8/6B1 w - - 99 70", "Bf2", Ending::InsufficientMaterial),
        ("k7/8/8/8/8/8/8/K6R w - - 92 70", "Rh2 Kb8 Rh1 Ka8 Rh2 Kb8 Rh1 Ka8", Ending::Threefold),
    ] {
        assert_eq!(first_ending(fen, line), Some((ending, line.split(' ').count())), "{line}");
    }
}

#[test]
fn repetition_counts_rights_that_can_be_used() {
    let shuffle = ["Kd1 Kd8 Ke1 Ke8"; 3].join(" ");
    for (fen, plies) in [
        ("4k3/8/8/8/8/8/8/4K2R w - -", 8),
        ("4k3/8/8/8/8/8/8/4K2R w K -", 9),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", 9),
        ("4k3/4r3/8/3pP3/8/8/8/4K3 w - d6", 8),
    ] {
        assert_eq!(first_ending(fen, &shuffle), Some((Ending::Threefold, plies)), "{fen}");
    }
}

#[test]
fn material_that_cannot_mate() {
    // The answers for White and for Black are python-chess's.
    for (board, white, black) in [
        ("k7/8/8/8/8/8/8/7K", true, true),
        ("k7/8/8/8/8/8/8/6NK", true, true),
        ("k7/8/8/8/8/8/8/5NNK", false, true),
        ("k7/8/8/8/8/8/8/5BNK", false, true),
        ("kn6/8/8/8/8/8/8/6NK", false, false),
        ("kb6/8/8/8/8/8/8/6NK", false, false),
        ("kr6/8/8/8/8/8/8/6NK", false, false),
        ("kq6/8/8/8/8/8/8/6NK", true, false),
        ("kr6/8/8/8/8/8/8/6BK", true, false),
        ("k7/7p/8/8/8/8/8/6BK", false, false),
        ("kb6/8/8/8/8/8/8/4B1BK", true, true),
        ("kb6/8/8/8/8/8/8/5B1K", false, false),
    ] {
        let position = standard(&format!("{board} w - -"));
        assert_eq!(Color::ALL.map(|color| position.cannot_mate(color)), [white, black], "{board}");
        assert_eq!(position.is_insufficient_material(), white && black, "{board}");
    }
}

#[test]
fn remembered_castling_is_refused_out_of_through_and_into_check() {
    let castling = standard("k7/8/8/8/8/8/8/4K2R w K -").parse_san("O-O").unwrap();
    for (rank, legal) in [("k3r3", false), ("k4r2", false), ("k5r1", false), ("k6r", true)] {
        let mut game = Game::new(standard(&format!("{rank}/8/8/8/8/8/8/4K2R w K -")));
        assert_eq!(game.play(castling).err(), (!legal).then_some(MoveError::Illegal), "{rank}");
        assert_eq!(game.keys().len(), 1 + usize::from(legal));
    }
}

#[test]
fn a_castling_rook_that_shields_the_king_stays() {
    let position = Position::from_fen("7k/8/8/8/8/8/8/rRK5 w B -", Variant::Chess960).unwrap();
    assert_eq!(position.parse_san("O-O-O"), Err(MoveError::Illegal));
}

/// Engines' play depends on both, so neither may change.
#[test]
fn keys_and_move_order_are_fixed() {
    assert_eq!(Position::startpos().key(), 11_546_340_883_911_874_625);
    let position = standard("2n1k3/1P2r3/8/2pP4/8/8/4R2P/RNB1K2R w K c6");
    assert_eq!(position.key(), 10_192_194_663_669_800_628);
    let moves: Vec<_> = position.legal_moves().iter().map(|&mv| position.uci(mv)).collect();
    let expected = "b7c8q b7c8r b7c8b b7c8n b7b8q b7b8r b7b8b b7b8n d5c6 h2h3 d5d6 h2h4 b1d2 b1a3 b1c3 \
                    c1b2 c1d2 c1a3 c1e3 c1f4 c1g5 c1h6 a1a2 a1a3 a1a4 a1a5 a1a6 a1a7 a1a8 h1f1 h1g1 \
                    e2e3 e2e4 e2e5 e2e6 e2e7 e1d1 e1f1 e1d2 e1f2 e1g1";
    assert_eq!(moves.join(" "), expected);
}
