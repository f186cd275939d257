//! `selfplay --genfens`: start positions from the engine.

use std::collections::HashSet;

use crate::common::{Scratch, scripted};

fn play(rest: &str) -> String {
    format!("selfplay {} --genfens --nodes 1 --max-moves 2 --seed 1 {rest}", scripted("dev", "--log log"))
}

#[test]
fn the_games_begin_where_the_engine_says_and_repeat_however_they_are_played() {
    let scratch = Scratch::new();
    scratch.json(&play("--games 200 --concurrency 1 --pgn --out whole"));
    let (pgn, given) = (scratch.read("whole/games.pgn"), scratch.read("whole/genfens.epd"));
    let starts: Vec<_> =
        pgn.lines().filter_map(|line| line.strip_prefix("[FEN \"")?.strip_suffix("\"]")).collect();
    assert_eq!(starts, given.lines().take(200).map(|line| line.trim_end_matches(';')).collect::<Vec<_>>());
    assert!(HashSet::<_>::from_iter(&starts).len() == 200 && !pgn.contains("{book}"));

    scratch.json(&play("--games 70 --concurrency 3 --out run"));
    let stored = scratch.read("run/genfens.epd");
    scratch.write("run/genfens.epd", &stored[..stored.len() - 3]);
    scratch.json("resume run --games 200");
    assert!(scratch.read("log").contains(" book None\nquit\n"));
    assert!(scratch.bytes("run/data.vf") == scratch.bytes("whole/data.vf"));
    assert!(scratch.read("run/genfens.epd").lines().zip(given.lines()).all(|(again, first)| again == first));
}

#[test]
fn the_engine_is_told_the_book_and_the_users_words() {
    let scratch = Scratch::new();
    scratch.write("book.epd", crate::common::START);
    scratch.json(&play("--games 1 --openings book.epd --genfens-args 'plies 9'"));
    let log = scratch.read("log");
    assert!(
        log.lines().any(|line| line.starts_with("genfens 64 seed ") && line.ends_with("/book.epd plies 9")),
        "{log}"
    );
}

#[test]
fn an_engine_that_gives_no_new_positions_ends_the_run_with_the_cause() {
    let scratch = Scratch::new();
    let fen = "7k/7p/8/8/8/8/P7/K7 w - - 0 1";
    for (answer, code, cause) in [
        ("exit 0".into(), 4, "gave 0 positions and then exited"),
        ("echo info string genfens 8/8 w; exit".into(), 4, "`8/8 w`"),
        ("exec sleep 60".into(), 4, "and then nothing for 2 s"),
        (format!("yes info string genfens {fen} | head -n 64; exit"), 0, "no new start could be found"),
    ] {
        scratch.write_engine("dev", &format!("case $1 in genfens*) {answer};; esac"));
        scratch
            .run("selfplay --engine ./dev --genfens --nodes 1 --max-moves 1 --startup-timeout 2")
            .exits(code)
            .says(cause);
    }
    scratch.run("selfplay --engine v3 --genfens").exits(2).says("only a UCI program");
    scratch.run(&play("--prepare")).exits(2).says("cannot be sharded");
}
