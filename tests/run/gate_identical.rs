//! What a candidate must show to pass as `identical`, and what it need not.

use std::fs;

use serde_json::Value;

use super::gate_first_look::{gate, limits, reason};
use crate::common::{RUNNER, Ran, Scratch, side_by_side};

const TWO_GAMES: &str = "--games 2 --max-moves 12 --seed 1";

/// Two folders, `new` and `old`, each with a copy of one compiled engine, its source and its data.
fn two_copies(scratch: &Scratch) {
    for folder in ["new", "old"] {
        fs::create_dir_all(scratch.path(&format!("{folder}/data"))).unwrap();
        fs::copy(crate::common::scripted_engine(), scratch.path(&format!("{folder}/engine"))).unwrap();
        scratch.write(&format!("{folder}/search.c"), folder);
        scratch.write(&format!("{folder}/data/weights.txt"), "1 2 3");
    }
}

fn is_same_build(ran: &Ran) -> bool {
    let summary = ran.json();
    let says_so = summary["gate"]["method"] == "no games, as both are the same build";
    assert_eq!(says_so, summary["games"] == 0 && reason(ran) == "identical", "{summary}");
    says_so
}

#[test]
fn the_same_build_passes_at_once_unless_anything_that_it_could_read_differs() {
    let cases = [
        ("true", "", true),
        ("echo more > old/README.md; mkdir new/.github; touch new/.github/ci.yml", "", true),
        ("true", "--identical-pairs 0", false),
        ("true", "nodes=60", false),
        ("true", "'args=--seed 2'", false),
        ("echo 1 2 4 | tr -d '\\n' > new/data/weights.txt", "", false),
        ("touch old/book.bin", "", false),
        ("echo >> new/engine", "", false),
    ];
    side_by_side(&cases, |scratch, (change, words, expected)| {
        two_copies(scratch);
        scratch.shell(change).exits(0);
        let line = format!(
            "gate --nodes 50 {TWO_GAMES} --max-slowdown 90 --json --engine new/engine --engine old/engine {words}"
        );
        assert_eq!(is_same_build(&scratch.run(&line)), expected, "{change} {words}");
    });
}

#[test]
fn data_beside_a_bin_folder_counts() {
    let scratch = Scratch::new();
    two_copies(&scratch);
    scratch.shell("mkdir new/bin old/bin; mv new/engine new/bin; mv old/engine old/bin").exits(0);
    let gate = format!(
        "gate --engine new/bin/engine --engine old/bin/engine --nodes 50 {TWO_GAMES} --max-slowdown 90 --json"
    );
    assert!(is_same_build(&scratch.run(&gate)));
    scratch.write("new/data/weights.txt", "3 2 1");
    assert!(!is_same_build(&scratch.run(&gate)));
}

#[test]
fn the_same_build_stays_passed_when_it_is_resumed() {
    let scratch = Scratch::new();
    two_copies(&scratch);
    scratch.run("gate --engine new/engine --engine old/engine --sprt fit --max-time 1h --out run").exits(0);
    assert!(is_same_build(&scratch.run("resume run --json").exits(0)));
    assert!(scratch.read("run/junit.xml").contains(r#"failures="0""#));
}

#[test]
fn copies_of_a_script_are_the_same_build_only_in_one_folder_and_without_namesakes() {
    let scratch = Scratch::new();
    two_copies(&scratch);
    for name in ["new/engine", "old/engine", "one", "other"] {
        scratch.write_script(name, &format!("exec '{RUNNER}' uci v1"));
    }
    let is_same = |one, other| {
        is_same_build(&scratch.run(&format!("gate --engine ./{one} --engine ./{other} --nodes 50 --games 2 --max-moves 1 --max-slowdown 90 --json")))
    };
    assert!(!is_same("new/engine", "old/engine") && is_same("one", "other"));
    scratch.write("other.cfg", "");
    assert!(!is_same("one", "other"));
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn a_depth_shows_the_same_play_where_a_node_limit_is_not_exact() {
    let scratch = Scratch::exclusive();
    let ran = gate(&scratch, "--inexact-nodes --node-factor 1 v2", "--inexact-nodes v2", "--max-moves 40");
    assert_eq!((reason(&ran), &ran.json()["games"]), ("identical".into(), &20.into()));
    assert!(limits(&scratch).iter().all(|limits| limits["depth"].is_u64() && limits["nodes"].is_null()));
}

#[test]
fn play_that_differs_only_in_rare_positions_is_tested_under_a_clock() {
    let cases = [
        ("pawn-ending", "endgames", "standard"),
        ("long-halfmove-clock", "long halfmove clocks", "standard"),
        ("chess960", "Chess960", "chess960"),
    ];
    side_by_side(&cases, |scratch, (start, name, variant)| {
        gate(scratch, &format!("--weak-in {start} v2"), "v2", TWO_GAMES)
            .exits(3)
            .says(&format!("as the play differs in {name}"));
        let manifest = scratch.read_json("run/run.json");
        assert_eq!(manifest["variant"], variant);
        assert_eq!(manifest["gate"]["identical_pairs"], 0);
        assert_eq!(scratch.read("run/games.pgn").contains("[Variant"), variant == "chess960");
    });
}

#[test]
fn a_crash_in_one_ending_is_a_fault_and_its_mend_is_a_difference() {
    let (scratch, crashing) = (Scratch::new(), "--crash-with-men bbkk v2");
    assert_eq!(reason(&gate(&scratch, crashing, "v2", TWO_GAMES).exits(1)), "fault");
    fs::remove_dir_all(scratch.path("run")).unwrap();
    gate(&scratch, "v2", crashing, TWO_GAMES).exits(3).says("as the play differs in endgames");
}

#[test]
fn a_crash_of_both_in_one_ending_hides_no_difference_in_another() {
    let crash = "--crash-with-men bbkk";
    gate(&Scratch::new(), &format!("{crash} --weak-in pawn-ending v2"), &format!("{crash} v2"), TWO_GAMES)
        .exits(3)
        .says("as the play differs in endgames");
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn a_slowdown_fails_under_a_given_limit_that_is_not_exact() {
    let scratch = Scratch::exclusive();
    let ran =
        gate(&scratch, "--inexact-nodes --slowness 3 v2", "--inexact-nodes v2", "--nodes 500 --max-moves 20");
    assert_eq!(reason(&ran), "slowdown");
    assert_eq!(limits(&scratch).map(|limits| limits["nodes"].clone()), [500, 500]);
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn a_slowdown_of_a_few_percent_fails() {
    let scratch = Scratch::exclusive();
    assert_eq!(reason(&gate(&scratch, "--slowness 1.075 v2", "v2", "--max-moves 10").exits(1)), "slowdown");
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to two minutes"]
fn a_change_that_only_another_clock_shows_is_tested_under_that() {
    let cases = [
        ("--clock-share 5 --clock-share-above 4000", "8+0.08"),
        ("--clock-share 0.001 --clock-share-in-periods", "40/8"),
    ];
    for (flaw, clock) in cases {
        let scratch = Scratch::exclusive();
        gate(&scratch, &format!("{flaw} v2"), "v2", "--games 2 --max-moves 2")
            .exits(3)
            .says(&format!("use their time differently at {clock}"));
        assert_eq!(limits(&scratch).map(|limits| limits["tc"].clone()), [clock; 2]);
    }
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to three minutes"]
fn two_threads_must_bring_no_fault_and_no_great_slowdown() {
    let with_threads = |slowness: f64| {
        let scratch = Scratch::exclusive();
        let [candidate, base] =
            [slowness, 1.0].map(|slowness| format!("--slowness-with-threads {slowness} v2"));
        let ran = gate(&scratch, &candidate, &base, "--games 20 --max-moves 1");
        (ran.json()["gate"].clone(), scratch.read_json("run/run.json")["engines"][0]["options"].clone())
    };
    let two: Value = serde_json::json!([["Threads", "2"]]);
    let (crashing, options) = with_threads(0.0);
    assert_eq!((&crashing["reason"], &options), (&"fault".into(), &two));
    let (slow, options) = with_threads(2.0);
    assert!(slow["method"].to_string().contains("with two threads") && options == two, "{slow}");
    assert_ne!(slow["reason"], "identical");
}
