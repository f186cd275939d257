//! How the gate chooses to test engines that have the flaws of real changes.
//!
//! The first look's rules are tested on made-up findings, beside them in `src`. Here is one real case of each
//! kind of measurement. Those that measure time are ignored by default, and have the machine to themselves.

use std::fs;

use serde_json::Value;

use crate::common::{Ran, Scratch, flawed, scripted};

/// Wide bounds and early resignation, for a verdict in a few games.
const ROUGH: &str =
    "--sprt -200,0 --resign movecount=2 score=400 --max-moves 80 --identical-pairs 8 --seed 1";

pub(super) fn gate(scratch: &Scratch, candidate: &str, base: &str, flags: &str) -> Ran {
    scratch.run(&format!(
        "gate {} {} {flags} --out run --json",
        flawed("new", candidate),
        flawed("old", base)
    ))
}

pub(super) fn limits(scratch: &Scratch) -> [Value; 2] {
    [0, 1].map(|engine| scratch.read_json("run/run.json")["engines"][engine]["limits"].clone())
}

#[track_caller]
fn assert_under_clock(scratch: &Scratch) {
    for limits in limits(scratch) {
        assert_eq!((&limits["tc"], &limits["nodes"]), (&"2+0.02".into(), &Value::Null));
    }
}

pub(super) fn reason(ran: &Ran) -> Value {
    ran.json()["gate"]["reason"].clone()
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn engines_that_differ_in_nothing_that_matters_are_identical() {
    let scratch = Scratch::exclusive();
    let ran =
        gate(&scratch, "--node-factor 1 v2", "v2", ROUGH).exits(0).says("the use of a clock are the same");
    assert_eq!((reason(&ran), &ran.json()["warnings"]), ("identical".into(), &serde_json::json!([])));
    assert_eq!(scratch.read_json("run/run.json")["engines"][0]["restart"], true);
    let explanation = ran.json()["gate"]["explanation"].to_string();
    assert!(!explanation.contains("node counts"), "they only echo the limit: {explanation}");
    for compared in ["long searches", "endgames", "halfmove", "Chess960", "8+0.08", "40/8", "0.05 s a move"] {
        assert!(explanation.contains(compared), "{explanation}");
    }
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn the_same_moves_at_a_lower_speed_are_a_slowdown() {
    let scratch = Scratch::exclusive();
    let ran = gate(&scratch, "--slowness 3 v2", "v2", "--max-moves 10 --allow-inconclusive").exits(1);
    assert_eq!((reason(&ran), &ran.json()["games"]), ("slowdown".into(), &20.into()));
    assert!(ran.json()["gate"]["explanation"].as_str().unwrap().contains("more than 3% slower"));
    assert_eq!(reason(&scratch.run("resume run --json").exits(1)), "slowdown");
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn an_engine_that_wastes_its_clock_loses_under_one() {
    let scratch = Scratch::exclusive();
    let ran = gate(&scratch, "--clock-share 0.02 v2", "v2", ROUGH).exits(1).says("use a clock differently");
    assert_eq!(reason(&ran), "H0");
    assert_under_clock(&scratch);
}

#[test]
fn engines_that_play_differently_get_a_clock_unless_both_are_built_in() {
    let (scratch, flags) = (Scratch::new(), "--games 2 --max-moves 12 --seed 1");
    gate(&scratch, "v3", "v1", flags).exits(3).says("a clock, as the play differs");
    assert!(limits(&scratch).iter().all(|limits| limits["tc"].is_string() && limits["nodes"].is_null()));
    fs::remove_dir_all(scratch.path("run")).unwrap();
    scratch
        .run(&format!("gate --engine v2 --engine v1 {flags} --out run"))
        .exits(3)
        .says("both engines are built in");
    assert_eq!(limits(&scratch).map(|limits| limits["nodes"].clone()), [5000, 5000]);
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn engines_that_know_no_node_limit_play_under_a_clock() {
    let scratch = Scratch::exclusive();
    let flags = "--games 2 --max-moves 4 --stall-timeout 0.5";
    let ran = gate(&scratch, "--no-node-limit --unrepeatable v3", "--no-node-limit v2", flags).exits(3);
    assert_eq!(reason(&ran.says("a node limit is not obeyed by new or old")), "inconclusive");
    assert_under_clock(&scratch);
    scratch.run("resume run --games 4").exits(3).says("a node limit is not obeyed").says("new (2+0.02)");
}

#[test]
fn a_given_limit_that_neither_engine_obeys_is_refused_and_not_blamed_on_the_candidate() {
    let flags = "--nodes 500 --stall-timeout 0.5";
    gate(&Scratch::new(), "--no-node-limit v3", "--no-node-limit v2", flags)
        .exits(2)
        .says("neither engine gave a move");
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn engines_that_never_repeat_themselves_play_under_a_clock() {
    let scratch = Scratch::exclusive();
    gate(&scratch, "--unrepeatable v2", "v2", "--games 2 --max-moves 4")
        .exits(3)
        .says("games under a node limit do not repeat")
        .says("different results in new, even after a restart");
    assert_under_clock(&scratch);
    assert_eq!(scratch.read_json("run/run.json")["engines"][0]["restart"], false);
}

#[test]
fn leaky_engines_are_restarted_so_that_any_concurrency_plays_the_same_games() {
    let fingerprints = [1, 3].map(|concurrency| {
        let (scratch, flags) = (Scratch::new(), "--nodes 300 --games 16 --max-moves 30 --seed 1");
        let ran = gate(&scratch, "--leaky v3", "--leaky v2", &format!("{flags} --concurrency {concurrency}"));
        assert_eq!(limits(&scratch).map(|limits| limits["nodes"].clone()), [300, 300]);
        ran.says("state leaks between games in new and old").json()["fingerprint"].clone()
    });
    assert_eq!(fingerprints[0], fingerprints[1]);
}

#[test]
fn a_given_limit_says_what_it_cannot_see() {
    let scratch = Scratch::new();
    let flags = "--nodes 200 --identical-pairs 3 --max-moves 20";
    let ran = gate(&scratch, "--clock-share 0.02 v2", "--slowness 3 v2", flags).exits(0);
    assert_eq!(reason(&ran.says("cannot see a change in time management")), "identical");
    let same = scratch.json(&format!("gate --engine v2 --engine v2 {flags}"));
    assert_eq!(same["warnings"], serde_json::json!([]));
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn a_crash_that_only_a_clock_brings_on_is_a_fault() {
    let scratch = Scratch::exclusive();
    assert_eq!(reason(&gate(&scratch, "--crash-under-clock v2", "v2", "--max-moves 20").exits(1)), "fault");
    assert!(scratch.read("run/faults/game-1.txt").contains("wtime"));
}

#[test]
fn a_fault_that_the_base_has_too_is_not_the_candidates() {
    let crashing = |name| scripted(name, "--fault crash --after 2");
    let ran = Scratch::new().run(&format!("gate {} {} --nodes 50 --json", crashing("new"), crashing("old")));
    assert_eq!(reason(&ran.exits(4).says("the first 10 games all ended in a crash")), "inconclusive");
}

#[test]
fn a_rout_never_passes_as_inconclusive() {
    let scratch = Scratch::new();
    let gate = |engines| {
        format!("gate {engines} --nodes 200 --games 20 --stopping classic --allow-inconclusive --json")
    };
    assert_eq!(reason(&scratch.run(&gate("--engine random --engine v2")).exits(1)), "weaker");
    assert_eq!(reason(&scratch.run(&gate("--engine v2 --engine random")).exits(0)), "inconclusive");
}

#[test]
fn an_interrupted_first_look_leaves_no_run() {
    let scratch = Scratch::new();
    let engine = |name| scripted(name, &format!("--sleep 100 --log {name}.log"));
    let gate = scratch.spawn(&format!("gate {} {} --out run", engine("new"), engine("old")));
    crate::common::eventually("a search", || {
        fs::read_to_string(scratch.path("new.log")).is_ok_and(|log| log.contains("go nodes"))
    });
    gate.signal(rustix::process::Signal::INT);
    gate.wait().exits(130);
    assert!(!scratch.path("run").exists());
}

#[test]
fn the_librarys_gate_looks_first_as_the_command_does() {
    use chess_runner::{Engine, Gate, Match};
    let _machine = Scratch::new();
    let engine = |version| Engine::builtin(version).unwrap();
    let games = Match::new(engine("random"), engine("v2")).games(2).max_moves(2);
    let summary: Value = serde_json::from_str(&Gate::from(games).run().unwrap().to_json()).unwrap();
    assert_eq!(summary["gate"]["method"], "a clock, as a node limit is not obeyed by random");
}
