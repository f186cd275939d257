//! Seeded random games, compared move by move with cozy-chess.

use std::collections::{BTreeSet, HashMap};

use chess_runner::chess::{Color, Ending, Game, Move, MoveError, PieceKind, Position, Square, Variant};
use cozy_chess::{Board, GameStatus};
use proptest::prelude::*;

use crate::common::proptest_config;

/// Random play from the opening seldom reaches castling, promotion or en passant pins.
const SHARP: [&str; 6] = [
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "8/p1p1pp1p/8/KP1P1P1r/R1p3pk/8/1P1P1P1P/8 w - - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "1Q1Q3b/8/1Q1Q4/8/8/8/n5pp/K5nk w - - 0 1",
];

/// A Chess960 start with only kings and rooks and one queen each, so that castling is at hand.
fn open_chess960(white: u16, black: u16) -> Position {
    let fen = Position::chess960(white, black).unwrap().fen();
    let (board, rest) = fen.split_once(' ').unwrap();
    let board = board.replace("pppppppp", "8").replace("PPPPPPPP", "8");
    let board = board.replace(['n', 'b', 'N', 'B'], "1");
    Position::from_fen(&format!("{board} {rest}"), Variant::Chess960)
        .unwrap_or_else(|_| Position::chess960(white, black).unwrap())
}

fn starts() -> impl Strategy<Value = Position> {
    prop_oneof![
        Just(Position::startpos()),
        (0..960u16).prop_map(|number| Position::chess960(number, number).unwrap()),
        (0..960u16, 0..960u16).prop_map(|(white, black)| Position::chess960(white, black).unwrap()),
        (0..960u16, 0..960u16).prop_map(|(white, black)| open_chess960(white, black)),
        (0..SHARP.len()).prop_map(|n| Position::from_fen(SHARP[n], Variant::Standard).unwrap()),
    ]
}

/// Random play, up to the first ending.
fn games(max_plies: usize) -> impl Strategy<Value = Game> {
    (starts(), prop::collection::vec(any::<u16>(), 0..max_plies)).prop_map(|(start, choices)| {
        let mut game = Game::new(start);
        for choice in choices {
            let moves = game.position().legal_moves();
            if game.ending().is_some() {
                break;
            }
            game.play(moves[usize::from(choice) % moves.len()]).unwrap();
        }
        game
    })
}

fn positions(game: &Game) -> Vec<Position> {
    let mut positions = vec![*game.start()];
    for &mv in game.moves() {
        positions.push(positions.last().unwrap().after(mv).unwrap());
    }
    positions
}

fn their_board(position: &Position) -> Board {
    Board::from_fen(&position.fen(), position.variant() == Variant::Chess960).unwrap()
}

fn their_move(mv: Move) -> cozy_chess::Move {
    cozy_chess::Move {
        from: cozy_chess::Square::index(mv.from().index()),
        to: cozy_chess::Square::index(mv.to().index()),
        promotion: mv.promotion().map(|kind| cozy_chess::Piece::index(kind.index())),
    }
}

fn their_moves(board: &Board) -> Vec<cozy_chess::Move> {
    let mut moves = Vec::new();
    board.generate_moves(|set| {
        moves.extend(set);
        false
    });
    moves
}

fn sorted(moves: impl IntoIterator<Item = cozy_chess::Move>) -> Vec<(usize, usize, Option<usize>)> {
    let fields =
        |mv: cozy_chess::Move| (mv.from as usize, mv.to as usize, mv.promotion.map(|kind| kind as usize));
    let mut moves: Vec<_> = moves.into_iter().map(fields).collect();
    moves.sort_unstable();
    moves
}

/// Their FEN, which shows an en passant square after every double step, without an unusable one.
fn their_fen(board: &Board, variant: Variant) -> String {
    let fen = if variant == Variant::Chess960 { format!("{board:#}") } else { board.to_string() };
    let mut fields: Vec<_> = fen.split(' ').collect();
    let pawns = board.pieces(cozy_chess::Piece::Pawn);
    let usable = |mv: &cozy_chess::Move| pawns.has(mv.from) && Ok(mv.to) == fields[3].parse().map_err(drop);
    if !their_moves(board).iter().any(usable) {
        fields[3] = "-";
    }
    fields.join(" ")
}

proptest! {
    #![proptest_config(proptest_config(300, 960))]

    #[test]
    fn moves_and_positions_agree(game in games(200)) {
        let mut board = their_board(game.start());
        for (ply, position) in positions(&game).iter().enumerate() {
            assert_eq!(position.fen(), their_fen(&board, position.variant()));
            assert_eq!(position.checkers().bits(), board.checkers().0, "{position}");
            let moves = position.legal_moves();
            let ours = sorted(moves.iter().copied().map(their_move));
            assert_eq!(ours, sorted(their_moves(&board)), "{position}");
            assert_eq!(position.has_legal_move(), !moves.is_empty(), "{position}");
            for mv in moves {
                let mut next = board.clone();
                next.play_unchecked(their_move(mv));
                let checks = !next.checkers().is_empty();
                assert_eq!(position.gives_check(mv), checks, "{position} {mv:?}");
                let captures = next.occupied().len() < board.occupied().len();
                assert_eq!(position.is_capture(mv), captures, "{position} {mv:?}");
            }
            if let Some(&mv) = game.moves().get(ply) {
                board.play(their_move(mv));
            }
        }
    }

    #[test]
    fn a_played_position_equals_its_fen_read_afresh(game in games(200)) {
        for (position, &key) in positions(&game).iter().zip(game.keys()) {
            let fresh = Position::from_fen(&position.fen(), position.variant()).unwrap();
            assert_eq!(fresh.key(), key, "{position}");
            assert_eq!(&fresh, position);
        }
    }

    #[test]
    fn endings_agree_with_a_count_of_fens(game in games(700)) {
        let mut replay = Game::new(*game.start());
        let mut board = their_board(game.start());
        let mut seen = HashMap::new();
        for &mv in game.moves() {
            let identity = |game: &Game| game.position().fen().rsplitn(3, ' ').last().unwrap().to_owned();
            *seen.entry(identity(&replay)).or_insert(0) += 1;
            replay.play(mv).unwrap();
            board.play(their_move(mv));
            let position = replay.position();
            let expected = if board.status() == GameStatus::Won {
                Some(Ending::Checkmate)
            } else if !board.generate_moves(|_| true) {
                Some(Ending::Stalemate)
            } else if position.cannot_mate(Color::White) && position.cannot_mate(Color::Black) {
                Some(Ending::InsufficientMaterial)
            } else if seen.get(&identity(&replay)) == Some(&2) {
                Some(Ending::Threefold)
            } else {
                (board.halfmove_clock() >= 100).then_some(Ending::FiftyMove)
            };
            assert_eq!(replay.ending(), expected, "{position}");
        }
    }
}

proptest! {
    #![proptest_config(proptest_config(150, 960))]

    #[test]
    fn move_text_agrees_and_reads_back(game in games(60)) {
        for position in positions(&game) {
            let board = their_board(&position);
            for mv in position.legal_moves() {
                let (san, uci) = (position.san(mv), position.uci(mv));
                assert_eq!(position.parse_san(&san), Ok(mv), "{position} {san}");
                assert_eq!(position.parse_uci(&uci), Ok(mv), "{position} {uci}");
                assert_eq!(position.parse_san(&uci), Ok(mv), "{position} {uci}");
                let theirs = cozy_chess::util::display_san_move(&board, their_move(mv));
                assert_eq!(san, theirs.to_string(), "{position}");
                let theirs = match position.variant() {
                    Variant::Chess960 => their_move(mv).to_string(),
                    _ => cozy_chess::util::display_uci_move(&board, their_move(mv)).to_string(),
                };
                assert_eq!(uci, theirs, "{position}");
            }
        }
    }

    #[test]
    fn exactly_the_listed_bit_patterns_are_legal(game in games(40)) {
        let rare = |position: &Position| position.en_passant().is_some() || position.in_check();
        let mut chosen: Vec<_> = positions(&game).into_iter().filter(rare).collect();
        chosen.extend([*game.start(), *game.position()]);
        for position in chosen {
            let listed: BTreeSet<_> = position.legal_moves().iter().map(|mv| mv.to_bits()).collect();
            let accepted: BTreeSet<_> = (0..=u16::MAX)
                .filter(|&bits| Move::from_bits(bits).is_some_and(|mv| position.is_legal(mv)))
                .collect();
            assert_eq!(accepted, listed, "{position}");
        }
    }

    #[test]
    fn only_legal_coordinates_are_read(game in games(40)) {
        let position = game.position();
        let legal: BTreeSet<_> = position.legal_moves().iter().map(|&mv| position.uci(mv)).collect();
        let us = position.side_to_move();
        for from in position.pieces(us, PieceKind::Pawn) | position.king(us) {
            for to in Square::ALL {
                for text in [format!("{from}{to}"), format!("{from}{to}q")] {
                    let refusal = (!legal.contains(&text)).then_some(MoveError::Illegal);
                    assert_eq!(position.parse_uci(&text).err(), refusal, "{position} {text}");
                }
            }
        }
    }
}

#[test]
fn scharnagl_numbers_agree() {
    for white in 0..960 {
        let black = (white * 7 + 3) % 960;
        let theirs = Board::double_chess960_startpos(white.into(), black.into());
        assert_eq!(Position::chess960(white, black).unwrap().fen(), format!("{theirs:#}"));
    }
    assert_eq!(Position::chess960(960, 0), None);
    assert_eq!(Position::chess960(0, 960), None);
}
