//! `runner gate`.

use crate::common::audit::audit;
use crate::common::{QUICK_GATE, Ran, Scratch, scripted};

#[test]
fn the_verdict_is_the_exit_code_and_a_rerun_repeats_it() {
    let scratch = Scratch::new();
    let stronger = "gate --engine v3 --engine random --nodes 60 --sprt -50,0";
    let first = scratch.json(stronger);
    assert_eq!((&first["gate"]["reason"], &first["gate"]["passed"]), (&"H1".into(), &true.into()));
    assert_eq!(first["fingerprint"], scratch.json(stronger)["fingerprint"]);
    scratch.run(&format!("gate --engine random --engine v3 {QUICK_GATE}")).exits(1).prints("failed (H0)");
    scratch.run("gate --engine v3 --engine v2 --depth 60 --max-time 0.01 --allow-inconclusive").exits(3);
    scratch.run("gate --engine v2 --engine v2 --games 2").exits(3).says("(5000 nodes)").prints("[-10, 0]");
    scratch.run("gate --engine v3 --engine v2 --games 2 --tc 1+0.01 --max-moves 2").exits(3).says("may give");
}

#[test]
fn unchanged_play_passes_early_and_can_be_resumed() {
    let scratch = Scratch::new();
    scratch.run(&format!("gate --engine v2 --engine v2 {QUICK_GATE} --games 4 --out run")).exits(3);
    scratch.run("resume run --games 100").exits(0).prints("passed (identical)");
    assert_eq!(audit(&scratch.path("run"))["games"], 10);
    assert!(scratch.read("run/junit.xml").contains(r#"tests="1" failures="0""#));
    scratch.run("gate --engine v2 --engine v2 --nodes 60 --identical-pairs 0 --games 20").exits(3);
}

#[test]
fn a_candidates_fault_fails_at_once_and_a_bases_only_warns() {
    let scratch = Scratch::new();
    let (broken, sound) =
        (scripted("engine", "--fault illegal-move --after 2"), scripted("engine", "--seed 1"));
    let mut command =
        scratch.command(&format!("gate {broken} 'name=<new>|x' {sound} {QUICK_GATE} --out run"));
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", scratch.path("step.md"));
    let ran = Ran::of(&mut command).exits(1).prints("::error title=runner gate::Gate failed (fault)");
    let fault = scratch.read("run/faults/game-1.txt");
    let position = fault.lines().find_map(|line| line.strip_prefix("Position: ")).unwrap();
    ran.prints(position);
    assert_eq!(audit(&scratch.path("run"))["games"], 2);
    assert_eq!(scratch.read("step.md").trim(), scratch.read("run/gate.md").trim());
    assert!(scratch.read("run/gate.md").contains(r"&lt;new>\|x vs"));
    assert!(
        scratch.read("run/junit.xml").contains(r#"<failure type="fault" message="game 1: &lt;new&gt;|x"#)
    );
    scratch.run("resume run").exits(1).prints(position);

    scratch.run(&format!("gate {sound} {broken} {QUICK_GATE}")).exits(0).prints("won by the base's faults");
}

#[test]
fn repeated_losses_on_time_are_a_fault() {
    let scratch = Scratch::new();
    let late = scripted("engine", "--sleep 60");
    let ran = scratch.run(&format!("gate {late} st=0.001 timemargin=0 --engine v1 nodes=1 --json")).exits(1);
    assert_eq!((&ran.json()["gate"]["reason"], &ran.json()["games"]), (&"fault".into(), &10.into()));
}

#[test]
fn the_same_moves_at_a_lower_speed_fail_under_a_given_limit_too() {
    let scratch = Scratch::new();
    let gate = format!(
        "gate {} {} --nodes 5000 --identical-pairs 8 --max-moves 2",
        scripted("engine", "--sleep 60"),
        scripted("engine", "--sleep 1")
    );
    assert_eq!(scratch.run(&format!("{gate} --json")).exits(1).json()["gate"]["reason"], "slowdown");
}
