//! `--short-history`: what an engine is sent, and that its games stay the same.

use cozy_chess::Board;
use cozy_chess::util::parse_uci_move;

use crate::common::{RUNNER, START, Scratch, scripted, scripted_pair};

/// Each position that the second engine was asked about, and the number of moves that led to it.
fn positions_sent(flag: &str) -> Vec<(Board, usize)> {
    let scratch = Scratch::new();
    scratch.json(&scripted_pair(&scratch, START, ["--seed 1", "--seed 2"], &format!("--depth 1 {flag}")));
    let replay = |line: &str| {
        let (start, moves) = line.split_once(" moves ").unwrap_or((line, ""));
        let mut board: Board =
            start.strip_prefix("fen ").map_or_else(Board::startpos, |fen| fen.parse().unwrap());
        moves.split_whitespace().for_each(|word| board.play(parse_uci_move(&board, word).unwrap()));
        (board, moves.split_whitespace().count())
    };
    scratch.read("b.log").lines().filter_map(|line| line.strip_prefix("position ")).map(replay).collect()
}

#[test]
fn a_position_begins_at_the_last_capture_or_pawn_move_with_its_counters() {
    let (whole, short) = (positions_sent(""), positions_sent("--short-history"));
    assert!(whole.len() == short.len() && whole.len() > 50);
    for ((expected, _), (sent, moves)) in whole.iter().zip(&short) {
        assert!(sent.same_position(expected), "{sent} for {expected}");
        assert_eq!(sent.fullmove_number(), expected.fullmove_number());
        assert_eq!([usize::from(sent.halfmove_clock()), *moves], [usize::from(expected.halfmove_clock()); 2]);
    }
}

fn assert_same_games(engine: &str, variants: &[&str]) {
    for variant in variants {
        let [whole, short] = ["", "--short-history"].map(|flag| {
            let engines = format!("--engine {engine} nodes=200 --engine {engine} nodes=300");
            Scratch::new().json(&format!("match {engines} --variant {variant} --games 10 --seed 1 {flag}"))
        });
        assert_eq!(whole["fingerprint"], short["fingerprint"], "{variant}");
        assert!(short["terminations"]["illegal_move"].is_null(), "{short}");
    }
}

#[test]
fn an_engine_that_sees_repetitions_plays_the_same_games() {
    assert_same_games(&format!("'cmd={RUNNER}' 'args=uci v3'"), &["standard", "dfrc"]);
}

#[test]
#[ignore = "needs Stockfish"]
fn stockfish_plays_the_same_games() {
    assert_same_games("stockfish", &["standard", "chess960"]);
}

#[test]
fn self_play_suggests_it_only_where_it_would_pay() {
    let engine = scripted("a", "");
    for (flags, is_suggested) in [
        (format!("{engine} --nodes 1000"), true),
        (format!("{engine} --nodes 1000 --short-history"), false),
        (format!("{engine} --nodes 100000"), false),
        ("--engine v1 --nodes 100".into(), false),
    ] {
        let ran = Scratch::new().run(&format!("selfplay {flags} --games 2 --seed 1")).exits(0);
        assert_eq!(ran.stderr.contains("--short-history"), is_suggested, "{flags}: {}", ran.stderr);
    }
}
