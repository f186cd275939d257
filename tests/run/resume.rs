//! `runner resume`: however a run was stopped, it ends with the games of an undisturbed one.

use std::fs;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;

use crate::common::audit::audit;
use crate::common::{Ran, START, Scratch, eventually, figures, in_repository, scripted};

const MATCH: &str = "match --nodes 100 --seed 4";

fn finished(scratch: &Scratch, games: u32) -> Value {
    scratch.json(&format!("{MATCH} --games {games} --out run"))
}

fn assert_resumes_to(scratch: &Scratch, flags: &str, expected: &Value) {
    let resumed = scratch.json(&format!("resume run {flags}"));
    assert_eq!(audit(&scratch.path("run")), resumed);
    assert_eq!(figures(resumed), figures(expected.clone()));
}

#[test]
fn a_run_that_is_killed_again_and_again_plays_each_game_once() {
    let scratch = Scratch::new();
    let expected = scratch.json(&format!("{MATCH} --games 300"));
    let mut running = scratch.spawn(&format!("{MATCH} --games 300 --out run"));
    eventually("run.json", || scratch.path("run/run.json").exists());
    for (round, signal) in
        (0..9).zip([Signal::KILL, Signal::TERM, Signal::KILL, Signal::HUP].into_iter().cycle())
    {
        std::thread::sleep(Duration::from_millis(round * 17));
        running.signal(signal);
        running.wait();
        running = scratch.spawn("resume run");
    }
    running.wait().exits(0);
    assert_resumes_to(&scratch, "", &expected);
}

#[test]
fn a_torn_end_is_played_again() {
    let scratch = Scratch::new();
    let expected = finished(&scratch, 6);
    for file in ["run/games.csv", "run/games.pgn"] {
        let size = scratch.read(file).len();
        for (kept, zeros) in
            [(size - 1, 0), (size - 2, 0), (size - 40, 0), (size / 2, 0), (size / 2, 4096), (20, 0), (0, 0)]
        {
            let mut bytes = scratch.bytes(file);
            bytes.truncate(kept);
            bytes.resize(bytes.len() + zeros, 0);
            scratch.write(file, bytes);
            scratch.json("resume run");
            assert_eq!(audit(&scratch.path("run"))["fingerprint"], expected["fingerprint"]);
        }
    }
}

#[test]
fn games_that_only_one_file_holds_are_not_thrown_away() {
    let scratch = Scratch::new();
    finished(&scratch, 8);
    let rows = scratch.read("run/games.csv");
    scratch.write("run/games.pgn", "");
    scratch.run("resume run --games 2").exits(2).says("already has 8 games");
    scratch.run("resume run").exits(0).says("8 games were in only one");
    assert_eq!(scratch.read("run/before-resume-1/games.csv"), rows);
}

#[test]
fn warnings_about_an_engine_outlast_a_resume() {
    let scratch = Scratch::new();
    let engine = scripted("new", "--fault exceed-limits");
    let summary =
        scratch.json(&format!("match {engine} --engine v1 --nodes 1000 --max-moves 3 --games 2 --out run"));
    assert!(summary["warnings"][0].as_str().unwrap().contains("does not obey"));
    assert_resumes_to(&scratch, "", &summary);
}

#[test]
fn a_run_that_filled_the_disk_goes_on() {
    let scratch = Scratch::new();
    let expected = scratch.json(&format!("{MATCH} --games 60"));
    scratch
        .shell(&format!(r#"ulimit -f 100; exec "$0" {MATCH} --games 60 --out run"#))
        .exits(4)
        .says("runner resume");
    assert_resumes_to(&scratch, "", &expected);
}

#[test]
fn edited_records_are_refused_and_left_alone() {
    let scratch = Scratch::new();
    finished(&scratch, 6);
    for (file, old, new, place) in [
        ("run/games.csv", ",", ";", "games.csv, line 1"),
        ("run/games.csv", "\n2,1,", "\n9,1,", "games.csv, line 3"),
        ("run/games.pgn", "GameNumber \"2\"", "GameNumber \"9\"", "games.pgn, line"),
        ("run/games.pgn", "\n", "\r\n", "games.pgn, line 1"),
        ("run/run.json", "\"format\": 1", "\"format\": 2", "upgrade"),
        ("run/run.json", "\"seed\"", "\"sede\"", "run.json"),
    ] {
        let original = scratch.read(file);
        scratch.write(file, original.replace(old, new));
        let before = [scratch.read("run/games.csv"), scratch.read("run/games.pgn")];
        scratch.run("resume run").exits(2).says(place);
        assert_eq!([scratch.read("run/games.csv"), scratch.read("run/games.pgn")], before);
        scratch.write(file, original);
    }
    fs::remove_file(scratch.path("run/games.csv")).unwrap();
    scratch.run("resume run").exits(2).says("games.csv");
    scratch.run("resume nowhere").exits(2).says("run.json");
}

#[test]
fn a_finished_run_can_be_extended_but_not_cut() {
    let scratch = Scratch::new();
    finished(&scratch, 4);
    assert_resumes_to(&scratch, "--games 10 --concurrency 3", &scratch.json(&format!("{MATCH} --games 10")));
    scratch.run("resume run --games 4").exits(2).says("already has 10 games");
}

#[test]
fn a_test_stops_at_the_same_pair_and_stays_decided() {
    let scratch = Scratch::new();
    let expected = scratch.json(&format!("{MATCH} --sprt 0,50"));
    scratch.run(&format!("{MATCH} --sprt 0,50 --games 10 --out run")).exits(3);
    assert_resumes_to(&scratch, "--games 5000", &expected);
    assert_resumes_to(&scratch, "--games 9000", &expected);
}

#[test]
fn max_time_leaves_a_run_that_goes_on() {
    let scratch = Scratch::new();
    let stopped =
        scratch.run(&format!("{MATCH} --sprt -0.5,0.5 --max-time 0.3s --out run --json")).exits(3).json();
    assert_eq!(stopped["status"], "out_of_time");
    let games = stopped["games"].as_u64().unwrap() + 2;
    scratch.run(&format!("resume run --max-time 1h --games {games}")).exits(3);
    assert_eq!(audit(&scratch.path("run"))["games"], games);
}

#[test]
fn a_folder_in_use_is_refused() {
    let scratch = Scratch::new();
    let _running = scratch.spawn(&format!("{MATCH} --games 1000000 --concurrency 1 --out run"));
    scratch.await_games("run", 2);
    scratch.run("resume run").exits(2).says("another process");
}

#[test]
fn it_needs_only_the_folder_and_refuses_changed_files_that_have_no_copy() {
    let scratch = Scratch::new();
    scratch.write_engine("engine.sh", "echo >> learnt; set -- --seed 1");
    for file in ["net.bin", "weights.bin", "learnt"] {
        scratch.write(file, file);
    }
    scratch.write("book.epd", format!("{START}\n"));
    scratch.json("match --engine ./engine.sh file=net.bin 'args=-x --net=weights.bin learnt' writes=learnt 'name==x,y' --engine v1 --depth 1 --openings book.epd --games 2 --out run");
    for file in ["engine.sh", "net.bin", "weights.bin", "book.epd"] {
        let original = scratch.read(file);
        scratch.write(file, format!("{original}\n"));
        let mut resume = scratch.command("resume run --games 4");
        Ran::of(resume.env("XDG_CACHE_HOME", scratch.path(&format!("cache-without-{file}"))))
            .exits(2)
            .says(&format!("{file} has changed"));
        scratch.write(file, original);
    }
    fs::create_dir(scratch.path("elsewhere")).unwrap();
    Ran::of(scratch.command("resume ../run --games 4").current_dir(scratch.path("elsewhere")))
        .exits(0)
        .says("Resuming after 2 games");
    assert_eq!(audit(&scratch.path("run"))["games"], 4);
}

#[test]
fn the_example_run_can_be_extended() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("run")).unwrap();
    for file in ["run.json", "games.csv", "games.pgn"] {
        fs::copy(in_repository("results/example").join(file), scratch.path("run").join(file)).unwrap();
    }
    assert_resumes_to(
        &scratch,
        "--games 22",
        &scratch.json("match --engine v2 --engine v1 --games 22 --nodes 1000 --seed 1"),
    );
}
