//! Engines that misbehave: the outcome of each fault, and what is left afterwards.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::audit::audit;
use crate::common::{START, Scratch, figures, scripted, scripted_engine, side_by_side};

/// One pair of five moves a side against the built-in random mover.
fn pair(flags: &str, rest: &str) -> String {
    let engine = scripted("bad", flags);
    format!("match {engine} --engine random tc=inf depth=1 --games 2 --max-moves 5 --seed 1 --out run {rest}")
}

/// Checks that the engine forfeits both games, and so was restarted. Returns its fault counts.
#[track_caller]
fn forfeits_twice(scratch: &Scratch, fault: &str, limits: &str, termination: &str) -> Value {
    // On the first search, so that a slow machine cannot bring the end forward.
    scratch.run(&pair(&format!("--fault {fault} --after 1"), limits)).exits(0).says("bad forfeits by");
    let summary = audit(&scratch.path("run"));
    assert_eq!(summary["terminations"], json!({ termination: 2 }), "{fault}");
    assert_eq!((&summary["losses"], &summary["faults"]["bad"][termination]), (&json!(2), &json!(2)));
    assert_eq!(summary["faults"]["random"][termination], 0);
    for game in 1..=2 {
        let file = scratch.read(&format!("run/faults/game-{game}.txt"));
        assert!(file.starts_with(&format!("game {game}: bad forfeits by {termination}")), "{file}");
        assert!(file.contains("\ngo ") && file.len() < 100_000, "{file}");
    }
    scratch.await_no_processes();
    summary["faults"]["bad"].clone()
}

#[test]
fn an_exit_is_a_crash_even_if_a_child_holds_the_pipe() {
    side_by_side(&["crash", "orphan"], |scratch, fault| {
        forfeits_twice(scratch, fault, "--tc 60", "crash");
        let file = scratch.read("run/faults/game-2.txt");
        assert!(file.contains("exited with code 3") && file.contains("scripted crash in search 1"), "{file}");
    });
}

#[test]
fn a_bad_move_loses_and_the_pgn_names_it() {
    for (fault, offence) in [
        ("illegal-move", "played e"),
        ("malformed-move", "played ?castle?"),
        ("null-move", "played 0000"),
        ("none-move", "played (none)"),
        ("bare-bestmove", "gave no move"),
    ] {
        let scratch = Scratch::new();
        scratch.write("book.epd", START);
        forfeits_twice(&scratch, fault, "--depth 1 --openings book.epd", "illegal_move");
        let pgn = scratch.read("run/games.pgn").replace('\n', " ");
        assert!(pgn.contains(&format!("White forfeits by illegal move: {offence}")), "{pgn}");
    }
}

#[test]
fn with_no_clock_an_engine_that_does_not_move_has_stalled() {
    side_by_side(&["hang", "flood", "long-line", "wait-for-stop", "ignore-nodes"], |scratch, fault| {
        forfeits_twice(scratch, fault, "--nodes 9 --stall-timeout 0.3", "stall");
    });
}

#[test]
fn a_flag_fall_counts_as_a_stall_only_if_stop_is_ignored() {
    side_by_side(&["hang", "late-bestmove", "wait-for-stop"], |scratch, fault| {
        let counts = forfeits_twice(scratch, fault, "--tc 0.05", "time_forfeit");
        assert_eq!(counts["ignored_stop"], if fault == "hang" { 2 } else { 0 }, "{fault}");
        assert!(scratch.read("run/summary.json").contains("2 of 2 games were lost on time"));
    });
}

#[test]
fn an_engine_that_stops_reading_or_is_not_ready_for_the_next_game_has_stalled() {
    side_by_side(&["deaf", "no-later-readyok"], |scratch, fault| {
        scratch.json(&pair(&format!("--fault {fault}"), "--depth 1 --stall-timeout 1"));
        let last = &scratch.rows("run")[1];
        assert_eq!((&*last["termination"], &*last["result"]), ("stall", "1-0"), "{fault}");
        scratch.await_no_processes();
    });
}

#[test]
fn harmless_oddities_change_no_game() {
    let rules = "--depth 1 --resign movecount=1 score=500";
    let proper = figures(Scratch::new().json(&pair("", rules)));
    assert_eq!(proper["terminations"], json!({"max_moves": 2}));
    let output = ["crlf", "non-utf8", "odd-info", "no-score", "stderr-flood", "bad-pv"];
    let conduct = ["double-bestmove", "echo-after-readyok", "ignore-quit"];
    side_by_side(&[&output[..], &conduct].concat(), |scratch, fault| {
        assert_eq!(figures(scratch.json(&pair(&format!("--fault {fault}"), rules))), proper, "{fault}");
        scratch.await_no_processes();
    });
}

#[test]
fn a_repeated_move_is_told_from_a_stale_one_by_what_follows() {
    let slow = pair("--fault echo-after-readyok --sleep 1100", "--depth 1").replace("moves 5", "moves 1");
    let thinks_on = Scratch::new().json(&slow);
    assert_eq!(thinks_on["terminations"], json!({"max_moves": 2}));
    side_by_side(&["--depth 1 --stall-timeout 1", "--tc 1"], |scratch, limits| {
        scratch.json(&pair("--fault stale-move --after 2", limits));
        assert_eq!(scratch.rows("run")[0]["termination"], "illegal_move", "{limits}");
    });
}

#[test]
fn a_faults_file_replays_the_fault() {
    let scratch = Scratch::new();
    scratch.write("book.epd", "1k3r2/8/8/8/8/8/8/3K3R w H - 0 1");
    scratch.json(&pair("--fault castle-through-check", "--depth 1 --openings book.epd --variant chess960"));
    let file = scratch.read("run/faults/game-1.txt");
    assert!(file.contains("played d1h1") && file.contains("< bestmove d1h1"), "{file}");
    let section = |title| file.split_once(title).unwrap().1.split_once("\n\n").unwrap().0;
    let mut shell = Command::new("sh");
    shell.args(["-c", section("Start the engine with:\n")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut engine = shell.spawn().unwrap();
    writeln!(engine.stdin.take().unwrap(), "{}", section("Send it:\n")).unwrap();
    assert!(engine.wait_with_output().unwrap().stdout.ends_with(b"bestmove d1h1\n"));
}

#[test]
fn an_engine_that_does_not_start_is_exit_4_with_the_cause() {
    let exits = pair("--fault exit-at-start", "");
    Scratch::new().run(&exits).exits(4).says("exited with code 3").says("scripted exit at the start");
    side_by_side(&["uciok", "readyok"], |scratch, word| {
        let ran = scratch.run(&pair(&format!("--fault no-{word}"), "--startup-timeout 2"));
        ran.exits(4).says(&format!("no {word} within 2 s")).says("UCI_Chess960");
        assert!(!scratch.path("run").exists());
        scratch.await_no_processes();
    });
    let scratch = Scratch::new();
    scratch.write("plain", "");
    scratch.run("match --engine ./absent --engine v1").exits(4).says("no such file");
    scratch.run("match --engine ./plain --engine v1").exits(4).says("chmod +x");
}

#[test]
fn an_engine_gets_no_more_time_to_start_because_its_opponent_is_slow() {
    let scratch = Scratch::new();
    scratch.write("slow", format!("sleep $1\nexec '{}'\n", scripted_engine().display()));
    let engines = "--engine sh 'args=slow 1' --engine sh name=slower 'args=slow 3.5'";
    let ran = scratch.run(&format!("match {engines} --games 2 --depth 1 --startup-timeout 3"));
    ran.exits(4).says("slower").says("no uciok within 3 s");
}

#[test]
fn too_many_faults_end_the_run() {
    let played = |flags: &str, rest: &str, code| {
        let scratch = Scratch::new();
        scratch.run(&pair(flags, rest).replace("--games 2", "--games 14")).exits(code);
        audit(&scratch.path("run"))["games"].clone()
    };
    assert_eq!(played("--fault crash", "--depth 1", 4), 10);
    assert_eq!(played("--fault crash", "--depth 1 --max-faults 14", 0), 14);
    assert_eq!(played("--fault null-move", "--depth 1 --max-faults 2", 4), 4);
    assert_eq!(played("--fault wait-for-stop", "--tc 0.02 --max-faults 0", 0), 14);
}

#[cfg(target_os = "linux")]
#[test]
fn a_wrappers_child_does_not_outlive_the_runner() {
    use rustix::process::Signal;

    // `timeout` moves to a process group of its own.
    let launches = ["sh args=wrapper", "timeout 'args=600 sh wrapper'"];
    let endings = [(Signal::KILL, None), (Signal::TERM, Some(130))];
    for (launch, (signal, code)) in launches.into_iter().flat_map(|launch| endings.map(|end| (launch, end))) {
        let scratch = Scratch::new();
        let engine = shlex::try_quote(scripted_engine().to_str().unwrap()).unwrap();
        scratch
            .write("wrapper", format!("{engine} --fault ignore-quit --wait-for never --log heard\nexit 0\n"));
        let runner = scratch.spawn(&format!("match --engine {launch} --engine v1 --depth 1 --games 2"));
        scratch.await_text("heard", "go depth 1");
        assert!(scratch.processes() >= 3, "the runner, the shell and the engine");
        runner.signal(signal);
        assert_eq!(runner.wait().code, code);
        scratch.await_no_processes();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn engines_that_are_just_starting_do_not_outlive_the_runner() {
    let engine = scripted("deaf", "--fault ignore-quit --wait-for never");
    for _ in 0..5 {
        let scratch = Scratch::new();
        let runner =
            scratch.spawn(&format!("match {engine} --engine v1 --depth 1 --games 400 --concurrency 40"));
        crate::common::eventually("some engines", || scratch.processes() > 4);
        drop(runner);
        scratch.await_no_processes();
    }
}

#[test]
fn a_script_needs_no_line_that_names_its_shell() {
    let scratch = Scratch::new();
    scratch.write_engine("engine", "");
    scratch.write("engine", scratch.read("engine").replace("#!/bin/sh\n", ""));
    assert_eq!(scratch.json("match --engine ./engine --engine random --nodes 1 --games 2")["games"], 2);
}
