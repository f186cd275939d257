//! `runner selfplay`: where games start, when the run stops, and that one seed gives the same bytes.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use cozy_chess::GameStatus;
use rustix::process::Signal;
use serde_json::json;

use crate::common::samples::{FILES, PLAY, Sample, samples};
use crate::common::{RUNNER, Scratch, eventually, scripted};

fn starts(all: &[Sample]) -> Vec<&Sample> {
    all.chunk_by(|a, b| a.game == b.game).map(|game| &game[0]).collect()
}

#[test]
fn starts_are_new_and_level_until_none_is_left() {
    let scratch = Scratch::new();
    let summary =
        scratch.json(&format!("{PLAY} --random-plies 2 --max-start-score 40 --max-moves 1 --pgn --out run"));
    let all = samples(&scratch.path("run/games.pgn"));
    let starts = starts(&all);
    assert_eq!(starts.iter().map(|start| start.fen()).collect::<HashSet<_>>().len(), starts.len());
    assert!(starts.iter().all(|start| start.score.abs() <= 40));
    let lopsided = summary["lopsided_starts"].as_u64().unwrap() as usize;
    assert!(lopsided > 0 && !starts.is_empty());
    assert_eq!(starts.len() + lopsided, 400, "the positions after two plies");
    assert_eq!(summary["status"], "out_of_openings");
    assert!(summary["warnings"][0].as_str().unwrap().contains("--random-plies"));
}

#[test]
fn it_stops_short_with_a_warning_when_the_starts_run_out() {
    const WARNING: &str =
        "no new start could be found; raise --random-plies or --max-start-score, or give a larger book";
    for (flags, games, lopsided) in [
        ("--random-plies 0 --max-start-score 32000", 1, 0),
        // There are far more starts than these, but none of them is level.
        ("--random-plies 8 --max-start-score 1", 0, 10_000),
    ] {
        let scratch = Scratch::new();
        scratch.write("book.epd", "7k/8/8/8/8/8/8/KQ6 w - - 0 1");
        let play = format!(
            "selfplay --engine v3 --depth 1 --seed 1 --openings book.epd {flags} --games 5 --out run"
        );
        for line in [&play, "resume run"] {
            let summary = scratch.run(&format!("{line} --json")).exits(0).says(WARNING).json();
            assert_eq!(
                (&summary["status"], &summary["warnings"]),
                (&json!("out_of_openings"), &json!([WARNING])),
                "{line}"
            );
            assert_eq!([&summary["games"], &summary["lopsided_starts"]], [games, lopsided], "{line}");
        }
    }
}

#[test]
fn a_start_that_is_over_is_drawn_again() {
    let scratch = Scratch::new();
    let fen = "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1";
    scratch.write("book.epd", fen);
    let board: cozy_chess::Board = fen.parse().unwrap();
    let mut moves = Vec::new();
    board.generate_moves(|some| {
        moves.extend(some);
        false
    });
    let goes_on = |&&played: &&cozy_chess::Move| {
        let mut next = board.clone();
        next.play(played);
        next.status() == GameStatus::Ongoing
    };
    let open = moves.iter().filter(goes_on).count();
    assert!(open + 2 <= moves.len());
    let flags = "--openings book.epd --random-plies 1 --max-start-score 32000 --max-moves 1";
    assert_eq!(scratch.json(&format!("{PLAY} {flags}"))["games"], open);
}

#[test]
fn it_stops_with_the_game_that_reaches_the_positions() {
    let scratch = Scratch::new();
    scratch.json(&format!("{PLAY} --positions 300 --format csv --out run"));
    scratch.json("resume run --positions 600");
    let data = scratch.read("run/data.csv");
    let games: Vec<&str> = data.lines().skip(1).map(|line| line.rsplit_once(',').unwrap().1).collect();
    assert_eq!(games.get(599), games.last());
    assert_eq!(*games.last().unwrap(), scratch.rows("run").len().to_string());
}

#[test]
fn one_seed_gives_the_same_bytes_however_it_is_played() {
    for (format, file) in FILES {
        let scratch = Scratch::new();
        let play = format!("{PLAY} --format {format} --max-start-score 150 --max-moves 20 --pgn");
        let summary = scratch.json(&format!("{play} --games 15 --concurrency 1 --out whole"));
        assert!(summary["lopsided_starts"].as_u64() > Some(0));
        let ends_alike = |line: &str| {
            let resumed = scratch.json(line);
            assert!(
                scratch.bytes(&format!("run/{file}")) == scratch.bytes(&format!("whole/{file}")),
                "{line}"
            );
            for field in ["fingerprint", "positions", "lopsided_starts", "score_distribution"] {
                assert_eq!(resumed[field], summary[field], "{line}: {field}");
            }
        };
        scratch.json(&format!("{play} --games 7 --concurrency 4 --out run"));
        ends_alike("resume run --games 15");
        ends_alike("resume run");
        for torn in [file, "games.csv", "games.pgn"].map(|name| format!("run/{name}")) {
            let whole = scratch.bytes(&torn);
            scratch.write(&torn, &whole[..whole.len() - 5]);
            ends_alike("resume run");
            scratch.write(&torn, [scratch.bytes(&torn), vec![0; 50]].concat());
            ends_alike("resume run");
        }
        // More is gone than a crash explains.
        fs::remove_file(scratch.path(&format!("run/{file}"))).unwrap();
        scratch.run("resume run").exits(2).says("shorter");
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_bytes() {
    let scratch = Scratch::new();
    scratch.json(&format!("{PLAY} --games 80 --out whole"));
    let mut running = scratch.spawn(&format!("{PLAY} --games 80 --out run"));
    eventually("data", || fs::metadata(scratch.path("run/data.vf")).is_ok_and(|file| file.len() > 0));
    for (round, signal) in (0..5).zip([Signal::KILL, Signal::TERM].into_iter().cycle()) {
        std::thread::sleep(Duration::from_millis(round * 40));
        running.signal(signal);
        running.wait();
        running = scratch.spawn("resume run");
    }
    running.wait().exits(0);
    assert!(scratch.bytes("run/data.vf") == scratch.bytes("whole/data.vf"));
}

#[test]
fn a_soft_limit_needs_an_engine_that_has_one() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("selfplay {} --soft-nodes 100", scripted("hard", "")))
        .exits(2)
        .says("give it --nodes");
    let served = format!("'cmd={}' 'args=uci v3'", RUNNER);
    let [inside, outside] = ["v3", &served].map(|engine| {
        scratch.json(&format!("selfplay --engine {engine} --soft-nodes 100 --games 2 --seed 1"))["fingerprint"].clone()
    });
    assert_eq!(inside, outside);
}
