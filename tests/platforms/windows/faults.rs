//! Engines that misbehave, and what is left afterwards.

use rustix::process::Signal;
use serde_json::json;

use super::Wine;
use crate::common::{Scratch, side_by_side};

fn pair(fault: &str, limits: &str) -> String {
    format!(
        "match --engine scripted_engine name=bad 'args=--fault {fault} --after 1' --engine random tc=inf depth=1 \
         --games 2 --max-moves 5 --seed 1 --out run {limits}"
    )
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn each_kind_of_fault_costs_the_game_and_leaves_no_engine() {
    let (stall, clock) = ("--nodes 9 --stall-timeout 0.5", "--tc 0.1");
    let cases = [
        ("crash", "--tc 60", "crash", "exited with code 3"),
        ("orphan", "--tc 60", "crash", "scripted crash in search 1"),
        ("illegal-move", "--depth 1", "illegal_move", "; & "),
        ("hang", stall, "stall", "> go nodes 9"),
        ("flood", stall, "stall", "< info"),
        ("long-line", stall, "stall", "> go nodes 9"),
        ("hang", clock, "time_forfeit", "> stop"),
        ("late-bestmove", clock, "time_forfeit", "> go wtime"),
    ];
    for together in cases.chunks(3) {
        side_by_side(together, |scratch, (fault, limits, termination, evidence)| {
            let wine = Wine::new(scratch);
            let summary = wine.json(&pair(fault, limits));
            assert_eq!(
                (&summary["terminations"], &summary["losses"]),
                (&json!({ termination: 2 }), &json!(2)),
                "{fault}"
            );
            let file = scratch.read(&wine.name("run/faults/game-2.txt"));
            assert!(file.contains(evidence), "{file}");
            wine.await_no_engines();
        });
    }
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn harmless_oddities_change_no_game_and_an_engine_that_does_not_start_is_named() {
    side_by_side(&["crlf", "stderr-flood", "ignore-quit", "double-bestmove"], |scratch, fault| {
        let wine = Wine::new(scratch);
        assert_eq!(wine.json(&pair(fault, "--depth 1"))["terminations"], json!({"max_moves": 2}), "{fault}");
        wine.await_no_engines();
    });
    let scratch = Scratch::new();
    let wine = Wine::new(&scratch);
    wine.run(&pair("exit-at-start", "")).exits(4).says("exited with code 3");
    wine.run(&pair("no-uciok", "--startup-timeout 2")).exits(4).says("no uciok within 2 s");
    scratch.write(&wine.name("engine.py"), "");
    wine.run("match --engine engine.py --engine v1").exits(4).says("not a Windows program");
    assert_eq!(wine.json(&pair("deaf", "--depth 1 --stall-timeout 1"))["terminations"], json!({"stall": 2}));
    wine.await_no_engines();
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn a_wrappers_child_does_not_outlive_the_runner() {
    for (signal, code) in [(Signal::KILL, None), (Signal::INT, Some(130))] {
        let scratch = Scratch::new();
        let wine = Wine::new(&scratch);
        scratch.write(
            &wine.name("wrapper.bat"),
            "@\"%~dp0scripted_engine.exe\" --fault ignore-quit --wait-for never --log heard\r\n",
        );
        let run = wine.spawn("match --engine wrapper --engine v1 --depth 1 --games 2");
        scratch.await_text(&wine.name("heard"), "go depth 1");
        assert!(wine.engines() > 0);
        run.signal(signal);
        assert_eq!(run.wait().code, code);
        wine.await_no_engines();
    }
}
