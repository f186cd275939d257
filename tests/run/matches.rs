//! `runner match` with built-in engines, as users run it.

use rustix::process::Signal;
use serde_json::json;

use crate::common::audit::{audit, read_pgn};
use crate::common::{START, Scratch, in_repository};

const THREE_LINES: &str = "1. e4 e5 *\n\n1. d4 d5 *\n\n1. c4 c5 *\n";

#[test]
fn the_main_job_leaves_a_folder_that_git_ignores() {
    let scratch = Scratch::new();
    scratch.run("match --games 19").exits(0).prints("v3 vs v2").prints("Elo").says("seed");
    let folder = std::fs::read_dir(scratch.path("results")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(audit(&folder)["games"], 20);
    assert_eq!(std::fs::read_to_string(folder.join(".gitignore")).unwrap(), "*\n");
}

#[test]
fn the_example_run_reads_back() {
    let summary = audit(&in_repository("results/example"));
    let again = Scratch::new().json("match --engine v2 --engine v1 --games 20 --nodes 1000 --seed 1");
    assert_eq!(summary["fingerprint"], again["fingerprint"]);
}

#[test]
fn one_seed_gives_one_result_at_any_concurrency() {
    let scratch = Scratch::new();
    let run = |concurrency, seed| {
        scratch.json(&format!("match --nodes 300 --sprt 0,40 --concurrency {concurrency} --seed {seed}"))
    };
    let first = run(1, 5);
    assert_eq!(first["sprt"]["verdict"], "H1");
    assert_eq!(first, run(2, 5));
    assert_eq!(first, run(16, 5));
    assert_ne!(first["fingerprint"], run(2, 6)["fingerprint"]);
}

#[test]
fn the_exit_code_is_the_verdict() {
    let scratch = Scratch::new();
    let test = "--nodes 100 --seed 1 --sprt -50,50";
    scratch.run(&format!("match --engine v3 --engine random {test}")).exits(0).prints("H1 accepted");
    scratch.run(&format!("match --engine random --engine v3 {test}")).exits(1).prints("H0 accepted");
    scratch.run(&format!("match {test} --games 2")).exits(3).prints("inconclusive");
}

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
fn ctrl_c_keeps_the_whole_pairs_of_an_endless_run() {
    let scratch = Scratch::new();
    let running = scratch.spawn("match --games 1000000000 --nodes 100 --out run --json");
    scratch.await_games("run", 4);
    running.signal(Signal::INT);
    assert_eq!(running.wait().exits(130).json(), audit(&scratch.path("run")));
}

#[test]
fn a_folder_that_holds_a_run_is_never_overwritten() {
    let scratch = Scratch::new();
    scratch.json("match --games 2 --depth 1 --out run");
    let before = scratch.read("run/games.pgn");
    scratch.run("match --games 4 --depth 1 --out run").exits(2).says("already holds a run");
    assert_eq!(scratch.read("run/games.pgn"), before);
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    let summary =
        scratch.json(r#"match --engine v1 'name==1+1 <b>"x"' --engine v1 --games 2 --depth 1 --out run"#);
    assert_eq!(summary["engines"][0], r#"=1+1 <b>"x""#);
    assert_eq!(scratch.rows("run")[0]["white"], r#"'=1+1 <b>"x""#);
    assert_eq!(read_pgn(&scratch.path("run/games.pgn"))[0].tags["White"], r#"=1+1 <b>"x""#);
    assert_eq!(
        scratch.json("match --engine v1 --engine v1 --games 2 --depth 1")["engines"],
        json!(["v1", "v1-2"])
    );
}

#[test]
fn bad_usage_plays_nothing() {
    let scratch = Scratch::new();
    scratch.write("bad.epd", format!("{START}\n8/8/8 w - -\n"));
    scratch.write("lines.txt", "e2e4 e7e5\nd2d4 d7d5\n");
    scratch.write("commands.txt", format!("startpos\n{START}\n"));
    for (flags, cause) in [
        ("--engine v9 --engine v1", "v9"),
        ("--engine v1", "two engines"),
        ("--each option.Hash=0", "Hash"),
        ("--each colour=red", "colour="),
        ("--each nodes=0", "at least 1"),
        ("--sprt 5,0", "elo"),
        ("--alpha 0.1", "--sprt"),
        ("--tc fast", "8+0.08"),
        ("--draw movecount=4", "score="),
        ("--openings bad.epd", "bad.epd, line 2"),
        ("--openings lines.txt", "lines.txt, line 2"),
        ("--openings commands.txt", "commands.txt, line 1"),
    ] {
        scratch.run(&format!("match {flags}")).exits(2).says(cause);
    }
    assert!(!scratch.path("results").exists());
}

#[test]
fn a_config_file_means_what_its_flags_mean() {
    let scratch = Scratch::new();
    let flags =
        "--engine v2 name=new option.Hash=2 --engine v1 --nodes 90 --resign movecount=2 score=300 --games 6";
    let expected = scratch.json(&format!("match {flags} --seed 3"));
    scratch.write(
        "tables.toml",
        "\u{feff}games = 6\r\nnodes = 90\r\nseed = 1\r\nresign = { movecount = 2, score = 300 }\r\n\
         [[engine]]\r\nbuiltin = 'v2'\r\nname = 'new'\r\noption.Hash = 2\r\n[[engine]]\r\nbuiltin = 'v1'\r\n",
    );
    assert_eq!(scratch.json("match --config tables.toml --seed 3"), expected);
    scratch.write(
        "words.toml",
        "engine = ['v2 name=new', ['v1']]\nresign = 'movecount=2 score=300'\nSeed = 3\n",
    );
    assert_eq!(scratch.json("match --config words.toml --games 6 --nodes 90"), expected);
}

#[test]
fn a_bad_config_file_names_its_line() {
    let scratch = Scratch::new();
    for (line, cause) in
        [("gmes = 4", "unknown key"), ("games = -4", "games"), ("tc = 8+1", ""), ("each = 'x=1'", "x=")]
    {
        scratch.write("bad.toml", format!("seed = 1\n{line}\n"));
        scratch.run("match --config bad.toml").exits(2).says("bad.toml, line 2").says(cause);
    }
}

#[test]
fn stats_perft_and_bench_print_their_figures() {
    let scratch = Scratch::new();
    let stats = scratch.json("stats --counts 0,50,395,52,0 --sprt -5,0");
    assert!((stats["sprt"]["llr"].as_f64().unwrap() - 0.192_796).abs() < 1e-5);
    assert!(scratch.json("stats --counts 0,0,0,0,9")["elo"].is_null());
    assert!(scratch.json("stats --counts 3,5,4")["pentanomial"].is_null());
    scratch.run("stats --counts 1,2,3,4").exits(2);
    scratch.run("stats --counts 10,,20,,30").exits(2);
    assert!(scratch.run("perft 3 --divide").exits(0).prints("e2e4 600").stdout.ends_with("nodes 8902\n"));
    scratch.run("bench v1").exits(0).prints(" nps");
}

#[test]
fn flags_win_over_each_word_of_a_config_file() {
    let scratch = Scratch::new();
    scratch.write("each.toml", "games = 2\neach = 'nodes=50 depth=2'\n");
    scratch.run("match --config each.toml --nodes 300").exits(0).says("(300 nodes, depth 2)");
    scratch.run("match --config each.toml --each depth=1").exits(0).says("(50 nodes, depth 1)");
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
fn a_full_disk_leaves_whole_games() {
    let scratch = Scratch::new();
    scratch
        .shell(r#"ulimit -f 400; exec "$0" match --games 100000 --nodes 300 --out run"#)
        .exits(4)
        .says("cannot write");
    assert_eq!(read_pgn(&scratch.path("run/games.pgn")).len(), scratch.rows("run").len());
}
