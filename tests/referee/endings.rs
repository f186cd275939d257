//! Games end by the rules, on time and by adjudication.

use crate::common::{START, Scratch, first_game};

#[test]
fn games_end_by_the_rules_on_the_right_ply() {
    let shuffle = "h1g1 h8g8 g1h1 g8h8 ".repeat(3);
    for (fen, moves, ending) in [
        ("k7/2K5/8/8/8/8/8/7R w - - 99 90", "h1a1", "1-0 checkmate 1"),
        ("k7/2K5/8/8/8/8/8/7R w - - 98 90", "h1h2 a8a7", "1/2-1/2 fifty_move 2"),
        ("k7/2K5/8/8/8/8/7p/7R w - - 99 90", "h1h2 a8a7 h2a2", "1-0 checkmate 3"),
        (
            "7k/8/8/8/1p6/8/P7/7K w - - 0 1",
            &format!("a2a4 h8g8 h1g1 g8h8 g1h1 {}", "h8g8 h1g1 g8h8 g1h1 ".repeat(2)),
            "1/2-1/2 threefold 10",
        ),
        ("7k/8/8/p7/8/8/8/7K w - a6 0 2", &shuffle, "1/2-1/2 threefold 8"),
        ("r3k3/8/8/8/8/8/8/7K w q - 0 1", &"h1g1 a8b8 g1h1 b8a8 ".repeat(3), "1/2-1/2 threefold 10"),
        ("7k/8/8/8/8/8/r7/KN6 w - - 0 1", "a1a2", "1/2-1/2 insufficient_material 1"),
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "g1g6", "1/2-1/2 stalemate 1"),
        ("3r3k/8/8/8/8/8/8/R3K3 w Q - 0 1", "e1c1", "0-1 illegal_move 0"),
    ] {
        let script = format!("--script '{moves}'");
        assert_eq!(first_game(fen, [&script; 2], "--depth 1"), ending, "{fen}");
    }
}

#[test]
fn a_flag_fall_is_a_draw_if_the_opponent_could_never_mate() {
    let late = |fen| first_game(fen, ["--fault wait-for-stop --after 1", ""], "--tc 0.05");
    assert_eq!(late("6nk/8/8/8/8/8/8/KQ6 w - - 0 1"), "1/2-1/2 time_forfeit 0");
    assert_eq!(late("6nk/8/8/8/8/8/8/KR6 w - - 0 1"), "0-1 time_forfeit 0");
}

#[test]
fn adjudication_follows_the_engines_scores() {
    let quiet = "--script 'g1f3 g8f6 b1c3 b8c6 a1b1 a8b8 h1g1 h8g8'";
    let (draw, resign) = ("--draw movenumber=1 movecount=2 score=10", "--resign movecount=2 score=300");
    let both = format!("{resign} twosided=true");
    for (white, black, rule, ending) in [
        ("--score 10", "--fault odd-info", draw, "1/2-1/2 adjudicated_draw 4"),
        ("--score 11", "", draw, "1/2-1/2 max_moves 8"),
        ("", "--fault no-score", draw, "1/2-1/2 max_moves 8"),
        ("--score -300", "", resign, "0-1 adjudicated_win 3"),
        ("--score -300", "", &both, "1/2-1/2 max_moves 8"),
        ("--score -300", "--score 300", &both, "0-1 adjudicated_win 5"),
    ] {
        let flags = [&*format!("{quiet} {white}"), &format!("{quiet} {black}")];
        assert_eq!(first_game(START, flags, &format!("--depth 1 --max-moves 4 {rule}")), ending, "{rule}");
    }
}

#[test]
fn a_slow_readyok_is_not_on_the_clock() {
    let scratch = Scratch::new();
    scratch.write("book.epd", "7k/8/6K1/8/8/8/8/R7 w - - 0 1\n");
    let script = "while read line; do case $line in
        uci) echo uciok;; isready) (sleep 0.3; echo readyok) & ;; go*) echo bestmove a1a8;; quit) exit;; esac; done";
    scratch.write("engine.sh", script);
    scratch.json(
        "match --engine sh args=engine.sh --engine v1 --st 0.1 --openings book.epd --games 2 --out run",
    );
    assert_eq!(scratch.rows("run")[0]["termination"], "checkmate");
}
