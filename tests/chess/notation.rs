//! FEN, SAN and UCI text: odd spellings are read, and faults are named.

use chess_runner::chess::{MoveError, Position, Square, Variant, perft};
use proptest::prelude::*;

use super::standard;
use crate::common::proptest_config;

#[test]
fn fen_spellings_are_normalised() {
    #[rustfmt::skip]
    let cases = [
        (" \t4k3/8/8/8/8/8/8/4K3 \t b  -\t- \r\n", "4k3/8/8/8/8/8/8/4K3 b - - 0 1"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 7", "4k3/8/8/8/8/8/8/4K3 w - - 7 1"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 0", "4k3/8/8/8/8/8/8/4K3 w - - 0 1"),
        ("r3k2r/8/8/8/8/8/8/R3K2R w aHhA -", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"),
        // En passant: possible, with no taker, with a pinned taker, and ignoring a check.
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1"),
        ("4k3/8/8/3p4/8/8/8/4K3 w - d6", "4k3/8/8/3p4/8/8/8/4K3 w - - 0 1"),
        ("4k3/8/8/K2pP2r/8/8/8/8 w - d6", "4k3/8/8/K2pP2r/8/8/8/8 w - - 0 1"),
        ("2b1k3/8/8/3pP3/8/7K/8/8 w - d6", "2b1k3/8/8/3pP3/8/7K/8/8 w - - 0 1"),
    ];
    for (text, normal) in cases {
        assert_eq!(standard(text).fen(), normal);
        assert_eq!(standard(text), standard(normal));
    }
}

#[test]
fn x_fen_means_the_outer_rook() {
    let rights = |field| {
        let fen = format!("4k3/8/8/8/8/8/8/RR2K1RR w {field} -");
        Position::from_fen(&fen, Variant::Chess960).unwrap().castling_rooks()
    };
    assert_eq!(rights("KQ"), Square::A1 | Square::H1);
    assert_eq!(rights("GQ"), Square::A1 | Square::G1);
    assert_eq!(rights("KB"), Square::B1 | Square::H1);
}

#[test]
fn clocks_saturate() {
    let position = standard("4k3/8/8/8/8/8/8/4K3 b - - 99999999999999999999999 4294967296");
    let next = position.after(position.parse_san("Kd8").unwrap()).unwrap();
    assert_eq!((next.halfmove_clock(), next.fullmove_number()), (u32::MAX, u32::MAX));
}

#[test]
fn a_refused_fen_names_its_cause() {
    for (fen, cause) in [
        ("", "not 0"),
        ("4k3/8/8/8/8/8/8/4K3 w -", "not 3"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 extra", "not 7"),
        ("4k3/8/8/8/8/8/4K3 w - -", "7 ranks"),
        ("4k3/8/8/8/8/8/8/8/4K3 w - -", "9 ranks"),
        ("4k3/8/8/7/8/8/8/4K3 w - -", "rank 5"),
        ("4k3/8/8/8/8/8/8/4K3R w - -", "rank 1"),
        ("4k3/8/8/3é4/8/8/8/4K3 w - -", "'é'"),
        ("4k3/8/8/8/8/8/8/4K3 x - -", "side to move"),
        ("4k3/8/8/8/8/8/8/4K3 w X -", "castling field"),
        ("4k3/8/8/8/8/8/8/R3K3 w K -", "right `K`"),
        ("4k3/8/8/8/8/8/4K3/R7 w Q -", "right `Q`"),
        ("4k3/8/8/8/8/8/8/RR2K3 w AB -", "same side"),
        ("4k3/8/8/8/8/8/8/4K3 w - e9", "en passant field"),
        ("4k3/8/8/4P3/8/8/8/4K3 w - d6", "passed the en passant square d6"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d3", "passed the en passant square d3"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "halfmove clock"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 one", "move number"),
        ("8/8/8/8/8/8/8/4K3 w - -", "Black has 0 kings"),
        ("4k3/8/8/8/8/8/8/K3K3 w - -", "White has 2 kings"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -", "more than 8 pawns"),
        ("4k3/8/8/8/8/NNNNNNNN/NNNNNNNN/4K3 w - -", "more than 16 pieces"),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", "a8"),
        ("R3k3/8/8/8/8/8/8/4K3 w - -", "Black is in check"),
        ("8/8/8/8/8/8/8/3kK3 w - -", "Black is in check"),
        ("R3k2R/8/8/8/8/8/4R3/4K3 b - -", "more than two"),
    ] {
        let error = Position::from_fen(fen, Variant::Standard).unwrap_err();
        assert!(error.to_string().contains(cause), "{fen}: {error}");
        assert!(!error.needs_chess960(), "{fen}");
    }
}

#[test]
fn chess960_rights_ask_for_the_variant() {
    for fen in ["4k3/8/8/8/8/8/8/R2K4 w Q -", "4k1r1/8/8/8/8/8/8/4K3 w g -"] {
        assert!(Position::from_fen(fen, Variant::Standard).unwrap_err().needs_chess960());
        assert!(Position::from_fen(fen, Variant::Chess960).is_ok());
    }
}

const BUSY: &str = "2n1k3/1P6/8/3pP3/8/2N3N1/8/R3K2R w KQ d6";

#[test]
fn san_spellings() {
    let position = standard(BUSY);
    for (uci, spellings) in [
        ("e1g1", &["O-O", "0-0", "o-o", "O-O+!", "e1g1"][..]),
        ("e1c1", &["O-O-O", "0-0-0?!"]),
        ("e5d6", &["exd6", "ed6", "exd6e.p.", "exd6 e.p.", "exd6ep+", "e5xd6", "e5:d6"]),
        ("b7b8q", &["b8=Q", "b8Q", "b8=q", "b7-b8Q#", "Pb8=Q"]),
        ("b7c8b", &["bxc8=B", "bc8B", "b7c8b"]),
        ("c3e4", &["Nce4", "Nc3e4", "Nc3-e4", "c3e4"]),
        ("a1a8", &["Ra8", "Raa8", "R1a8", "Ra1a8!!"]),
    ] {
        for text in spellings {
            assert_eq!(position.parse_san(text).map(|mv| position.uci(mv)), Ok(uci.into()), "{text}");
        }
    }
}

#[test]
fn refused_moves_name_their_fault() {
    let position = standard(BUSY);
    for text in ["Ne4", "N3e4"] {
        assert_eq!(position.parse_san(text), Err(MoveError::Ambiguous), "{text}");
    }
    for text in ["b8", "e6=Q", "d6", "Kg1", "Qd1", "Nhe4", "Rxh1"] {
        assert_eq!(position.parse_san(text), Err(MoveError::Illegal), "{text}");
    }
    for text in ["", "+", "b8=K", "e9", "NNe4", "O-O-O-O", "--", "1.e6", "e6 e5"] {
        assert_eq!(position.parse_san(text), Err(MoveError::Malformed), "{text}");
    }
    for text in ["", "e5", "e5e6 ", "b7b8qq", "b7b8k", "0000", "é5e6"] {
        assert_eq!(position.parse_uci(text), Err(MoveError::Malformed), "{text}");
    }
    assert_eq!(position.parse_uci("e1h1"), Err(MoveError::Illegal));
    let chess960 = Position::from_fen(BUSY, Variant::Chess960).unwrap();
    assert_eq!(chess960.parse_uci("e1g1"), Err(MoveError::Illegal));
}

/// `text` with a few characters replaced, inserted or removed.
fn damaged(texts: &'static [&str], alphabet: &'static str) -> impl Strategy<Value = String> {
    let letters: Vec<char> = alphabet.chars().collect();
    let edit = (any::<usize>(), 0..2usize, prop::option::of(prop::sample::select(letters)));
    (prop::sample::select(texts), prop::collection::vec(edit, 0..4)).prop_map(|(text, edits)| {
        let mut text: Vec<char> = text.chars().collect();
        for (at, removed, inserted) in edits {
            let at = at % (text.len() + 1);
            text.splice(at..text.len().min(at + removed), inserted);
        }
        text.into_iter().collect()
    })
}

const FENS: &[&str] = &[BUSY, "r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3 0 1"];
const MOVES: &[&str] = &["O-O-O", "exd6e.p.", "bxc8=Q+", "Nc3-e4", "b7b8q", "e1g1", "e6"];

proptest! {
    #![proptest_config(proptest_config(20_000, 64))]

    #[test]
    fn a_damaged_fen_is_refused_or_playable(text in damaged(FENS, "pnbrqkPNBRQK01389/ \t-wadHé♞\0")) {
        for variant in [Variant::Standard, Variant::Chess960] {
            if let Ok(position) = Position::from_fen(&text, variant) {
                assert_eq!(Position::from_fen(&position.fen(), variant), Ok(position));
                let replies = position.legal_moves().into_iter().map(|mv| {
                    position.after(mv).unwrap().legal_moves().len() as u64
                });
                assert_eq!(perft(&position, 2), replies.sum::<u64>());
            }
        }
    }

    #[test]
    fn damaged_move_text_is_refused_or_legal(text in damaged(MOVES, "abcegh01689NBKQPOx-=+. é♞\0")) {
        let position = standard(BUSY);
        for mv in [position.parse_san(&text), position.parse_uci(&text)].into_iter().flatten() {
            assert!(position.legal_moves().contains(&mv), "{text}");
        }
    }
}

#[test]
fn variants_serialise_in_lower_case() {
    let json = serde_json::to_string(&[Variant::Standard, Variant::Chess960]).unwrap();
    assert_eq!(json, r#"["standard","chess960"]"#);
}
