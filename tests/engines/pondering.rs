//! Engines that think on their opponent's time.

use serde_json::{Value, json};

use crate::common::audit::audit;
use crate::common::{START, Scratch, scripted, scripted_pair, side_by_side};

/// Both play by seed 0, so `--ponder 0` always guesses right.
const HITS: &str = "--ponder 0";
/// After 1. e4 it expects another reply than the script's.
const MISSES: &str = "--ponder 0 --script 'e2e4 a7a6 d2d4'";
const PONDERING: &str = "--each ponder=on --concurrency 1";

fn play(scratch: &Scratch, flags: [&str; 2], rest: &str) -> Value {
    scratch.json(&scripted_pair(scratch, START, flags, &format!("{PONDERING} {rest}")))
}

/// What `a` was told in its first game, without the positions.
fn first_commands(scratch: &Scratch) -> Vec<String> {
    let log = scratch.read("a.log");
    let game = log.split("ucinewgame").find(|game| game.contains("go w")).unwrap();
    game.lines()
        .filter(|line| ["go", "stop", "ponderhit"].iter().any(|word| line.starts_with(word)))
        .map(Into::into)
        .collect()
}

fn white_time(go: &str) -> u64 {
    go.split(' ').skip_while(|&word| word != "wtime").nth(1).unwrap().parse().unwrap()
}

#[test]
fn a_hit_goes_on_with_the_search_and_costs_none_of_the_opponents_time() {
    let scratch = Scratch::new();
    let summary = play(&scratch, [HITS, &format!("{HITS} --sleep 400")], "--tc 100 --max-moves 3");
    let commands = first_commands(&scratch);
    let words: Vec<_> = commands.iter().map(|line| line.split(" wtime").next().unwrap()).collect();
    assert_eq!(words, ["go", "go ponder", "ponderhit", "go ponder", "ponderhit", "go ponder", "stop"]);
    assert!(white_time(&commands[5]) > 100_000 - 800, "{commands:?}");
    assert!(scratch.read("a.log").contains("setoption name Ponder value true"));

    let hits = json!({"a": {"hits": 4, "misses": 0}, "b": {"hits": 4, "misses": 0}});
    for summary in [
        summary,
        scratch.json("resume run"),
        scratch.json("analyze run"),
        scratch.json("analyze run/games.pgn"),
    ] {
        assert_eq!(summary["pondering"], hits);
    }
    scratch.run("analyze run").prints("a: 100.0% hits in 4 moves");
    assert!(scratch.read("run/report.html").contains("Moves pondered"));
    audit(&scratch.path("run"));
}

#[test]
fn the_time_to_stop_after_a_miss_is_the_engines_own() {
    let scratch = Scratch::new();
    let summary = play(&scratch, [&format!("{MISSES} --fault slow-stop"), MISSES], "--tc 100 --max-moves 3");
    let commands = first_commands(&scratch);
    assert!(commands[1].starts_with("go ponder") && commands[2] == "stop", "{commands:?}");
    let [before, searching, after] = [1, 3, 4].map(|place| white_time(&commands[place]));
    assert!(searching + 100 <= before && after <= searching, "{commands:?}");
    assert!(summary["pondering"]["a"]["misses"].as_u64() >= Some(1));
    assert!(scratch.read("run/games.pgn").replace('\n', " ").contains("s, ponder=miss}"));
}

#[test]
fn an_early_answer_or_an_illegal_guess_costs_only_the_pondering() {
    let rest = "--tc 100 --max-moves 4";
    let sound = play(&Scratch::new(), [HITS; 2], rest);
    let cases = [
        ("early-bestmove", "sent bestmove while pondering"),
        ("illegal-ponder-move", "an illegal move to ponder on"),
    ];
    side_by_side(&cases, |scratch, (fault, warning)| {
        let summary =
            play(scratch, [&format!("{HITS} --fault {fault}"), &format!("{HITS} --sleep 200")], rest);
        assert!(summary["warnings"].to_string().contains(warning), "{summary}");
        assert_eq!(summary["fingerprint"], sound["fingerprint"]);
        assert!(!first_commands(scratch).contains(&"ponderhit".to_owned()));
    });
}

#[test]
fn an_engine_that_never_ends_its_pondering_loses_on_time() {
    side_by_side(&[HITS, MISSES], |scratch, flags| {
        play(scratch, [&format!("{flags} --fault ponder-for-ever"), flags], "--tc 1");
        let row = &scratch.rows("run")[0];
        assert_eq!(
            ["termination", "at_fault", "unresponsive", "plies"].map(|column| &*row[column]),
            ["time_forfeit", "white", "1", "2"]
        );
    });
}

#[test]
fn one_that_ponders_past_the_games_end_does_not_spoil_the_next() {
    let scratch = Scratch::new();
    let summary =
        play(&scratch, [&format!("{HITS} --fault ponder-for-ever"), HITS], "--tc 100 --max-moves 1");
    assert_eq!(summary["terminations"], json!({"max_moves": 2}));
    assert!(summary["warnings"].to_string().contains("would not stop"), "{summary}");
}

/// `b` moves only once `a` has printed more than a pipe holds.
#[test]
fn an_engine_is_heard_while_it_ponders() {
    let scratch = Scratch::new();
    let (a, b) = (scripted("a", "--ponder 0 --fault ponder-aloud"), scripted("b", "--wait-for pondered"));
    scratch.write("book.epd", START);
    let line = format!("{} ponder {} -each tc=20 -rounds 1 -games 1 -maxmoves 2", &a[1..], &b[1..]);
    scratch.run(&line).exits(0).prints("1/2-1/2 {Draw by adjudication");
}

#[test]
fn a_game_takes_a_core_for_each_engine() {
    let (scratch, cores) = (Scratch::new(), std::thread::available_parallelism().unwrap().get());
    let line = scripted_pair(
        &scratch,
        START,
        [HITS; 2],
        &format!("--each ponder=on --tc 100 --max-moves 1 --concurrency {cores}"),
    );
    scratch.run(&line).exits(0).says("of 2 searching threads each");
}

#[test]
fn what_cannot_ponder_is_refused() {
    let (scratch, able) = (Scratch::new(), scripted("a", HITS));
    for (line, cause) in [
        (format!("match {} ponder=on --engine v1", scripted("a", "")), "it has no option Ponder"),
        (format!("match {able} ponder=on --engine v1 --nodes 5"), "pondering needs a clock"),
        (format!("match {able} --engine v1 --each ponder=on"), "v1: only a UCI program can ponder"),
        (format!("selfplay {able} ponder=on"), "it has both sides"),
    ] {
        scratch.run(&line).exits(2).says(cause);
    }
}

#[test]
#[ignore = "needs Stockfish and Ethereal"]
fn real_engines_ponder_with_no_fault() {
    let scratch = Scratch::new();
    // The margin keeps a busy machine from deciding games.
    let limits = "--tc 1+0.01 --each timemargin=10000 ponder=on --max-moves 40";
    scratch.json(&format!(
        "match --engine stockfish --engine ethereal-chess {limits} --games 2 --seed 1 --out run"
    ));
    let summary = audit(&scratch.path("run"));
    assert!(scratch.rows("run").iter().all(|row| row["at_fault"].is_empty()), "{summary}");
    for engine in ["stockfish", "ethereal-chess"] {
        assert!(
            ["hits", "misses"].iter().all(|kind| summary["pondering"][engine][kind].as_u64() > Some(0)),
            "{summary}"
        );
        scratch.run(&format!("check {engine}")).prints("pass  ponder");
    }
}

#[test]
fn a_silent_search_has_time_to_start_before_it_is_told_how_it_ends() {
    let scratch = Scratch::new();
    play(&scratch, [HITS, MISSES], "--tc 100 --max-moves 3 --log both.log");
    let log = scratch.read("both.log");
    let sent: Vec<_> = log.lines().filter(|line| line.contains(" a#1 > ")).collect();
    let time = |line: &str| line.split(' ').next().unwrap().parse::<jiff::Timestamp>().unwrap();
    let ponders = sent.windows(2).filter(|lines| lines[0].contains("go ponder"));
    let waits: Vec<_> =
        ponders.map(|lines| time(lines[1]).duration_since(time(lines[0])).as_millis()).collect();
    // The log's time for a command can be a little later than its sending.
    assert!(waits.len() >= 4 && waits.iter().sum::<i128>() >= 5 * waits.len() as i128, "{waits:?}");
}
