//! What keeps a run's records true: against edits, second writers and logs.

use std::fs::{self, File};

use crate::common::{QUICK_GATE, START, Scratch, eventually, scripted};

const MATCH: &str = "match --engine v2 --engine v1 --nodes 100 --max-moves 10 --games 2 --seed 1 --out run";

/// An engine that finishes no search while the file `go` is missing.
fn held(name: &str) -> String {
    scripted(name, "--wait-for go")
}

#[test]
fn an_edit_to_what_decides_the_games_is_refused() {
    let scratch = Scratch::new();
    scratch.json(MATCH);
    let original = scratch.read("run/run.json");
    for (old, new, key) in [
        ("\"nodes\": 100", "\"nodes\": 5", "line 5: `engines`"),
        ("\"max_moves\": 10", "\"max_moves\": null", "`rules`"),
        ("\"seed\": 1", "\"seed\": 2", "`seed`"),
        ("\"weighs_repeats\": true,", "", "`weighs_repeats`"),
    ] {
        scratch.write("run/run.json", original.replace(old, new));
        scratch.run("resume run --games 4").exits(2).says(&format!("{key} has been changed"));
    }
    // Saved again in another order and layout, with more games.
    let mut fields: serde_json::Value = serde_json::from_str(&original.replace("60.0", "60")).unwrap();
    fields["games"] = 4.into();
    scratch.write("run/run.json", fields.to_string());
    assert_eq!(scratch.json("resume run")["games"], 4);
}

#[test]
fn a_gate_that_plays_again_has_not_passed() {
    let scratch = Scratch::new();
    scratch.write("go", "");
    let flags = QUICK_GATE.replace("--identical-pairs 5", "--identical-pairs 0");
    scratch.json(&format!(
        "gate {} {} {flags} --games 20 --allow-inconclusive --out run",
        held("a"),
        held("b")
    ));
    assert!(scratch.read("run/gate.md").contains("Gate passed"));
    fs::remove_file(scratch.path("go")).unwrap();
    let _extended = scratch.spawn("resume run --games 22");
    eventually("the new end", || scratch.read_json("run/run.json")["games"] == 22);
    assert!(!scratch.path("run/gate.md").exists() && !scratch.path("run/junit.xml").exists());
}

#[test]
fn a_run_does_not_write_into_the_folder_that_replaced_its_own() {
    let scratch = Scratch::new();
    let first = scratch.spawn(&format!("match {} {} --nodes 1 --games 4 --out run", held("a"), held("b")));
    scratch.await_games("run", 0);
    fs::remove_dir_all(scratch.path("run")).unwrap();
    let second = scratch.json(MATCH);
    scratch.write("go", "");
    let ran = first.wait().exits(4).says("was removed, moved or replaced");
    assert!(!ran.stderr.contains("Continue with"), "{}", ran.stderr);
    assert_eq!(scratch.read_json("run/summary.json"), second);
}

#[test]
fn the_holder_of_the_lock_file_keeps_others_out() {
    let scratch = Scratch::new();
    scratch.json(MATCH);
    assert!(!scratch.path("run/run.lock").exists());
    let lock = File::create(scratch.path("run/run.lock")).unwrap();
    lock.lock().unwrap();
    scratch.run("resume run --games 4").exits(2).says("another process is writing run");
}

#[test]
fn a_log_that_cannot_be_written_is_warned_of_once() {
    let scratch = Scratch::new();
    scratch.write_engine("noisy", "echo hello >&2");
    for flags in ["--log /dev/full", "--each stderr=/dev/full"] {
        let ran = scratch
            .run(&format!("match --engine ./noisy --engine ./noisy --nodes 1 --games 8 {flags}"))
            .exits(0);
        assert_eq!(ran.stderr.matches("cannot write /dev/full").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn a_log_may_not_be_a_runs_file_or_an_input() {
    let scratch = Scratch::new();
    scratch.json(MATCH);
    scratch.write("book.epd", START);
    fs::create_dir(scratch.path("new")).unwrap();
    let before = scratch.read("run/games.pgn");
    for flags in
        ["--log new/games.csv", "--each stderr=new/../new/games.csv", "--log run/games.pgn", "--log book.epd"]
    {
        let line = format!(
            "match {} --engine v1 --nodes 1 --games 2 --openings book.epd --out new {flags}",
            scripted("a", "")
        );
        scratch.run(&line).exits(2).says("a log would spoil it");
    }
    assert_eq!((scratch.read("run/games.pgn"), &*scratch.read("book.epd")), (before, START));
    let line = format!(
        "{} -engine builtin=v1 -each nodes=1 -pgnout out.pgn -log file=./out.pgn",
        &scripted("a", "")[1..]
    );
    scratch.run(&line).exits(2).says("out.pgn is named for two outputs");
}
