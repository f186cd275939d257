//! Opening books, as a match plays them.

use serde_json::json;

use crate::common::Scratch;
use crate::common::audit::{audit, read_pgn};

const THREE_LINES: &str = "1. e4 e5 *\n\n1. d4 d5 *\n\n1. c4 c5 *\n";

#[test]
fn a_small_book_gives_no_verdict_and_names_the_cure() {
    let scratch = Scratch::new();
    scratch.write("book.pgn", THREE_LINES);
    scratch.run("match --openings book.pgn --nodes 200 --sprt 0,10 --out run").exits(3).says("--openings");
    let summary = audit(&scratch.path("run"));
    assert_eq!((&summary["counted_games"], &summary["duplicate_pairs"]), (&json!(6), &json!(3)));
    assert_eq!(summary["sprt"]["verdict"], "inconclusive");
}

#[test]
fn openings_follow_the_order_the_start_and_the_plies() {
    let scratch = Scratch::new();
    scratch.write("book.pgn", THREE_LINES);
    scratch.json(
        "match --openings book.pgn --order sequential --start 3 --plies 1 --games 4 --depth 1 --out run",
    );
    let openings: Vec<_> = scratch.rows("run").iter().map(|row| row["opening"].clone()).collect();
    assert_eq!(openings, ["3", "3", "1", "1"]);
    let game = &read_pgn(&scratch.path("run/games.pgn"))[0];
    assert_eq!((game.moves[0].as_str(), game.comments[0].as_str()), ("c4", "book"));
    assert!(game.comments[1].contains("/1 "), "{}", game.comments[1]);
}

#[test]
fn chess960_needs_no_book() {
    let scratch = Scratch::new();
    for (variant, mirrored) in [("chess960", true), ("dfrc", false)] {
        scratch.json(&format!("match --variant {variant} --games 20 --nodes 100 --seed 1 --out {variant}"));
        assert_eq!(audit(&scratch.path(variant))["duplicate_pairs"], 0);
        let fen = &read_pgn(&scratch.path(variant).join("games.pgn"))[0].tags["FEN"];
        assert_eq!(fen[..8] == fen[35..43].to_lowercase(), mirrored, "{fen}");
    }
}

#[test]
fn openings_that_transpose_earn_a_warning() {
    let scratch = Scratch::new();
    scratch.write("book.pgn", "1. d4 d5 2. c4 e6 *\n\n1. c4 e6 2. d4 d5 *\n");
    scratch.run("match --openings book.pgn --games 4 --depth 1").exits(0).says("1 of the 2 pairs began");
    // A line that is merely there twice gives duplicate pairs, which have a warning of their own.
    scratch.write("book.pgn", "1. d4 d5 2. c4 *\n1. e4 *\n1. c4 d5 2. d4 *\n1. e4 *\n1. d4 d5 2. c4 *\n");
    scratch.run("match --openings book.pgn --games 10 --depth 1").exits(0).says("1 of the 5 pairs began");
}

#[test]
fn a_book_of_moves_is_played_under_the_variant() {
    let scratch = Scratch::new();
    scratch.write("book.pgn", "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. O-O *\n");
    scratch.json("match --openings book.pgn --variant chess960 --games 2 --depth 1 --out run");
    assert_eq!(read_pgn(&scratch.path("run/games.pgn"))[0].tags["Variant"], "Chess960");
    audit(&scratch.path("run"));
}

#[test]
fn a_right_that_a_position_cannot_have_is_dropped() {
    let scratch = Scratch::new();
    let fen = |rights: &str| format!("4k3/pppp4/8/8/8/8/PPPP4/4K2R w {rights} 0 1");
    let play = |book: &str| {
        scratch.run(&format!("match --openings {book} --games 2 --nodes 9 --seed 1 --json")).exits(0)
    };
    scratch.write("clean.epd", fen("K -"));
    scratch.write("stale.epd", format!("# A book\n{}", fen("KQq e6")));
    scratch.write("stale.pgn", format!("[Event \"?\"]\n[FEN \"{}\"]\n\n*", fen("KQq e6")));
    for book in ["stale.epd", "stale.pgn"] {
        let ran = play(book).says(&format!("{book}, line 2: dropped a castling right"));
        assert_eq!(ran.json()["fingerprint"], play("clean.epd").json()["fingerprint"]);
    }
    scratch.write("960.epd", "4k3/pppp4/8/8/8/8/PPPP4/1R2K3 w KQ - 0 1");
    scratch.run("book check 960.epd").exits(2).says("for a Chess960 book add");
}

#[test]
fn zero_bytes_at_the_ends_of_lines_are_passed_over() {
    let scratch = Scratch::new();
    let fen = "4k3/pppp4/8/8/8/8/PPPP4/4K2R w K -";
    scratch.write("book.epd", format!("{fen}\n\0{fen}\0\n\0"));
    scratch
        .run("match --openings book.epd --games 2 --nodes 9")
        .exits(0)
        .says("2 openings")
        .says("line 2: passed over zero bytes");
}
