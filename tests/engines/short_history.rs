//! `--short-history`: what an engine is sent, and that its games stay the same.

use crate::common::{RUNNER, START, Scratch, scripted, scripted_pair};

#[test]
fn a_position_begins_at_the_last_capture_or_pawn_move_with_its_counters() {
    let scratch = Scratch::new();
    let script = "--script 'g1f3 e7e5 f3e5 g8f6 h1g1 f6g8 g1h1 g8f6'";
    scratch.json(&scripted_pair(&scratch, START, [script; 2], "--depth 1 --max-moves 4 --short-history"));
    let log = scratch.read("b.log");
    let sent: Vec<_> = log.lines().filter_map(|line| line.strip_prefix("position ")).collect();
    let captured = "fen rnbqkbnr/pppp1ppp/8/4N3/8/8/PPPPPPPP/RNBQKB1R b KQkq - 0 2";
    assert_eq!(
        sent[..6],
        [
            "startpos moves g1f3",
            captured,
            &format!("{captured} moves g8f6 h1g1"),
            &format!("{captured} moves g8f6 h1g1 f6g8 g1h1"),
            "startpos",
            "fen rnbqkbnr/pppp1ppp/8/4p3/8/5N2/PPPPPPPP/RNBQKB1R w KQkq - 0 2",
        ]
    );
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
