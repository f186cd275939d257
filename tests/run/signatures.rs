//! A short search tells an engine from one that has the same files and plays otherwise.

use serde_json::Value;

use crate::common::{RUNNER, Scratch};

const MATCH: &str = "match --engine v1 --nodes 9 --max-moves 9 --seed 1 --games 2 --out run --engine";

fn stored_signature(scratch: &Scratch) -> Value {
    scratch.read_json("run/run.json")["engines"][1]["source"]["uci"]["search_signature"].clone()
}

#[test]
fn a_change_to_a_file_that_is_not_named_stops_a_resume() {
    let scratch = Scratch::new();
    scratch
        .write_engine("dev", "set -- --seed $(cat net); grep -q dies net && set -- --fault crash --after 1");
    scratch.write("net", "1");
    scratch.json(&format!("{MATCH} ./dev"));
    scratch.write("net", "2");
    scratch.run("resume run --games 4").exits(2).says("dev does not search as it did").says("file=");
    scratch.write("net", "dies");
    scratch.run("resume run --games 4").exits(2).says("dev does not search as it did");
    assert_eq!(scratch.rows("run").len(), 2);
    scratch.write("net", "1");
    scratch.json("resume run --games 4");

    // A run without one, as an older run is, is checked by its hashes alone.
    scratch.write("net", "2");
    let stored = scratch.read("run/run.json");
    scratch.write("run/run.json", stored.replace(&stored_signature(&scratch).to_string(), "null"));
    scratch.json("resume run --games 6");
    assert_eq!(stored_signature(&scratch), Value::Null);
}

#[test]
fn an_engine_that_does_not_repeat_itself_resumes() {
    for seed in ["$$", "$(date +%s)"] {
        let scratch = Scratch::new();
        scratch.write_engine("dev", &format!("set -- --seed $(({seed} * 2654435761))"));
        scratch.json(&format!("{MATCH} ./dev"));
        std::thread::sleep(std::time::Duration::from_secs(1));
        assert_eq!(scratch.json("resume run --games 4")["games"], 4);
    }
}

#[test]
fn node_counts_are_compared_only_if_they_were_reported_both_times() {
    for (before, after) in [("^info", "^none"), ("^none", "^info")] {
        let scratch = Scratch::new();
        scratch.write(
            "dev",
            format!("#!/bin/sh\n'{RUNNER}' uci $(cat version) | grep --line-buffered -v $(cat hidden)\n"),
        );
        scratch.shell(&format!("chmod +x dev; echo v3 > version; echo '{before}' > hidden")).exits(0);
        scratch.json(&format!("{MATCH} ./dev"));
        scratch.write("hidden", after);
        assert_eq!(scratch.json("resume run --games 4")["games"], 4);
        scratch.write("version", "random");
        scratch.run("resume run --games 6").exits(2).says("dev does not search as it did");
    }
}

#[test]
fn an_engine_that_writes_files_or_ignores_a_depth_has_none() {
    for words in ["./dev writes=learnt", "./dev 'args=--log heard'", "./dev 'args=--fault hang --after 7'"] {
        let scratch = Scratch::new();
        scratch.write_engine("dev", "");
        let summary = scratch.json(&format!("{MATCH} {words}").replace("--max-moves 9", "--max-moves 2"));
        assert_eq!(
            (&summary["terminations"]["max_moves"], stored_signature(&scratch)),
            (&2.into(), Value::Null)
        );
    }
}

/// Stored runs are compared with it, so it can never change.
#[test]
fn the_signature_of_a_released_engine_is_fixed_whatever_its_hash_table_and_its_variant() {
    for rest in ["", "option.Hash=1 --variant chess960"] {
        let scratch = Scratch::new();
        scratch.json(&format!("{MATCH} '{RUNNER}' 'args=uci v3' {rest}"));
        assert_eq!(stored_signature(&scratch), 217_997_103_433_487_u64, "{rest}");
    }
}

#[test]
fn an_engine_that_differs_from_itself_has_none_and_the_run_says_so() {
    let scratch = Scratch::new();
    scratch.write_engine("dev", "set -- --seed $(($$ * 2654435761))");
    scratch
        .run(&format!("{MATCH} ./dev"))
        .exits(0)
        .says("dev has no search signature, as it does not repeat");
    assert_eq!(stored_signature(&scratch), Value::Null);
}

#[test]
fn a_resume_does_not_do_without_a_folder_that_an_option_names() {
    let scratch = Scratch::new();
    scratch.write_engine("dev", "echo option name SyzygyPath type string default");
    scratch.shell("mkdir tables").exits(0);
    scratch.json(&format!("{MATCH} ./dev option.SyzygyPath=tables"));
    scratch.shell("rmdir tables").exits(0);
    scratch.run("resume run --games 4").exits(2).says("the folder tables, which is missing");
}
