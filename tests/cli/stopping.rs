//! `--stopping`, in each command that takes it.

use crate::common::Scratch;

const ROUT: &str = "--engine random --engine v2 --nodes 200 --seed 1";

#[test]
fn a_gate_is_bounded_unless_told_otherwise() {
    let scratch = Scratch::new();
    let bounded = scratch.run(&format!("gate {ROUT} --games 80 --json")).exits(1).json();
    assert_eq!((&bounded["sprt"]["stopping"], &bounded["gate"]["reason"]), (&"bounded".into(), &"H0".into()));
    let classic = scratch.run(&format!("gate {ROUT} --games 80 --stopping classic --json")).json();
    assert_eq!(
        (classic["sprt"].get("stopping"), &classic["sprt"]["verdict"]),
        (None, &"inconclusive".into())
    );
}

#[test]
fn analyze_keeps_a_folders_rule_unless_given_another() {
    let scratch = Scratch::new();
    scratch.write("test.toml", "sprt = [0, 20]\nstopping = \"bounded\"\n");
    let bounded =
        scratch.run(&format!("match {ROUT} --config test.toml --out bounded --json")).exits(1).json();
    let classic = scratch.run(&format!("match {ROUT} --sprt 0,20 --out classic --json")).exits(1).json();
    assert!(bounded["games"].as_u64().unwrap() * 2 <= classic["games"].as_u64().unwrap());
    let analyze = |flags: &str| scratch.run(&format!("analyze {flags} --json")).json()["sprt"].take();
    assert_eq!(analyze("bounded"), bounded["sprt"]);
    assert_eq!(analyze("classic"), classic["sprt"]);
    assert_eq!(analyze("bounded --stopping classic")["verdict"], "inconclusive");
    let replayed = analyze("classic --stopping bounded");
    assert_eq!(replayed["stopped"]["games"], bounded["counted_games"]);
    for field in ["lower", "upper", "verdict", "corrected"] {
        assert_eq!(replayed[field], bounded["sprt"][field], "{field}");
    }
    assert!(scratch.read("bounded/report.html").contains("accept H0 at the lower curve"));
    assert!(scratch.read("classic/report.html").contains("accept H0 at −2.94"));
    scratch.run("analyze classic/games.csv --stopping bounded").exits(2).says("add --sprt");
}

#[test]
fn the_summary_shows_the_bounds_where_they_stand() {
    let scratch = Scratch::new();
    let stats =
        |counts: &str| scratch.run(&format!("stats --counts {counts} --sprt 0,10 --stopping bounded"));
    stats("5,24,42,24,5").prints("(-1.34, 1.34) for [0, 10] normalized Elo, bounded").prints("inconclusive");
    stats("500,2400,4200,2400,500").prints("(-2.00, 2.00)").prints("H0 accepted");
    stats("5000,24000,42000,24000,5000").prints("(0.00, 0.00)");
}

#[test]
fn plan_gives_the_largest_length() {
    let scratch = Scratch::new();
    let plan = |flags: &str| scratch.run(&format!("plan {flags} --json")).json();
    let (classic, bounded) = (plan(""), plan("--stopping bounded --rate 2"));
    assert_eq!(classic.get("largest_games"), None);
    let largest = bounded["largest_games"].as_f64().unwrap();
    assert!((4.0..4.5).contains(&(largest / classic["expected_games"].as_f64().unwrap())));
    assert_eq!(bounded["largest_seconds"], largest / 2.0);
    assert_eq!(bounded["largest_games_at_spread"], bounded["largest_games"]);
    scratch.run("plan --stopping bounded").prints(&format!("The test ends within {largest} games"));
    let logistic = plan("--stopping bounded --model logistic");
    assert!(
        logistic["largest_games_at_spread"].as_u64().unwrap() < logistic["largest_games"].as_u64().unwrap()
    );
}

#[test]
fn a_rule_needs_a_test_and_a_known_name() {
    let scratch = Scratch::new();
    scratch.run("stats --counts 1,2,3 --stopping bounded").exits(2).says("add --sprt");
    scratch.run(&format!("match {ROUT} --stopping classic")).exits(2).says("add --sprt");
    scratch.run("plan --stopping soon").exits(2).says("possible values: classic, bounded");
}
