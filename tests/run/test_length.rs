//! Tests that have too little time: `runner plan`, the gate's warnings, `--sprt fit` and `--allow-inconclusive`.

use serde_json::Value;

use crate::common::{Ran, Scratch, scripted};

/// Every pair is drawn, and the engines play different moves.
const EVEN: &str = "--engine v2 --engine v1 --nodes 60 --max-moves 4 --seed 1";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn it_says_what_it_will_cost() {
    let scratch = Scratch::new();
    let gate = "gate --engine v2 --engine v1 --nodes 20 --sprt -0.1,0 --games 60 --max-time 60s";
    scratch.run(gate).exits(3).says("expected time").says("will probably not be enough");
    let plan = scratch.json("plan --sprt 0,5 --elo 2.5 --rate 10");
    let games = plan["expected_games"].as_f64().unwrap();
    assert!((games / (1_046_535.0 / 25.0) - 1.0).abs() < 0.02, "{plan}");
    assert!((plan["expected_seconds"].as_f64().unwrap() - games / 10.0).abs() < 1.0);
    assert!(scratch.json("plan --sprt -5,0 --elo -5")["pass_probability"].as_f64().unwrap() < 0.051);
}

#[test]
fn plan_says_what_a_time_limit_allows() {
    let scratch = Scratch::new();
    let plan = |flags: &str| scratch.json(&format!("plan --tc 2+0.02 --max-time 45m --elo 0 {flags}"));
    let hosted = plan("--cores 2 --stopping bounded");
    assert!((800.0..1100.0).contains(&number(&hosted["available_games"])), "{hosted}");
    assert!(number(&hosted["verdict_probability"]) < 0.05);
    assert!((50.0..80.0).contains(&number(&hosted["smallest_loss_caught"])), "{hosted}");
    let large = plan("--cores 128 --stopping bounded");
    assert_eq!(large["verdict_probability"], 1.0);
    assert!((number(&large["smallest_loss_caught"]) - 10.0).abs() < 0.2, "{large}");
    let fitted = plan("--cores 2 --sprt fit");
    assert_eq!(fitted["verdict_probability"], 1.0);
    assert!(number(&fitted["largest_seconds"]) < 2700.0);
    assert!(number(&fitted["smallest_loss_caught"]) <= -number(&fitted["elo0"]));
    scratch.run("plan --games 10").exits(0).prints("too few to be sure");
    scratch.run("plan --max-time 1h").exits(2).says("add --tc or --rate");
    scratch.run("plan --tc inf").exits(2).says("give --rate");
}

#[test]
fn a_gate_that_is_unlikely_to_finish_says_so_before_it_plays() {
    let scratch = Scratch::new();
    let (broken, sound) = (scripted("new", "--fault illegal-move --after 1"), scripted("old", ""));
    // The first pair ends the gate, long before it could have measured a rate.
    let gate = |flags: &str| scratch.run(&format!("gate {broken} {sound} --concurrency 2 {flags}")).exits(1);
    gate("--tc 2+0.02 --max-time 45m").says("will probably not be enough").says("Give --sprt fit");
    gate("--tc 2+0.02 --games 1000").says("--games 1000 will probably not be enough");
    for enough in ["--tc 2+0.02 --max-time 40h", "--tc 2+0.02 --max-time 45m --sprt fit"] {
        assert!(!gate(enough).stderr.contains("not be enough"), "{enough}");
    }
}

#[test]
fn an_inconclusive_gate_passes_only_with_what_its_games_rule_out() {
    let scratch = Scratch::new();
    let gate = |flags: &str| {
        Ran::of(scratch.command(&format!("gate {flags} --allow-inconclusive")).env("GITHUB_ACTIONS", "true"))
    };
    gate("--engine random --engine v2 --nodes 200 --games 4")
        .exits(3)
        .prints("::error title=runner gate::Gate failed (inconclusive)")
        .prints("do not even rule out a loss of 100 Elo");
    // 20 drawn pairs leave a chance of 1 - exp(-2.04 / 20) of a lost one: a score of 45.15%.
    gate(&format!("{EVEN} --games 40"))
        .exits(0)
        .prints("::warning title=runner gate::Gate passed (inconclusive)")
        .prints("rule out only a loss of over 34 Elo");
}

#[test]
fn a_test_fitted_to_its_games_gives_a_verdict_and_says_what_it_could_have_missed() {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!("match {EVEN} --sprt fit --games 100 --out run"));
    ran.exits(0).says("fitted to 100 games: [-127.8, 0]").prints("Elo could have been missed");
    assert!(scratch.read("run/report.html").contains("Elo could have been missed"));
    assert_eq!(scratch.json("analyze run")["sprt"], scratch.read_json("run/summary.json")["sprt"]);
    for length in ["--games 200", "--max-time 1s"] {
        scratch.run(&format!("resume run {length}")).exits(2).says("start a new one");
    }
    scratch.write("fit.toml", "sprt = 'fit'\ngames = 100\n");
    scratch
        .run("gate --engine random --engine v2 --nodes 200 --config fit.toml")
        .exits(1)
        .prints("failed (H0)");
}

#[test]
fn a_fitted_gate_finds_identical_play_with_no_timing_and_is_reproduced_by_its_games() {
    let scratch = Scratch::new();
    let flags = "--max-moves 4 --identical-pairs 40 --sprt fit --max-time 10m --out run";
    let ran =
        scratch.run(&format!("gate --engine v2 --engine v2 {flags}")).exits(0).prints("passed (identical)");
    assert!(!ran.stderr.contains("timed first"));
    let markdown = scratch.read("run/gate.md");
    assert!(
        markdown.contains("--sprt fit") && markdown.contains("--games") && !markdown.contains("--max-time")
    );
}

#[test]
fn a_fitted_gate_warns_if_it_can_show_next_to_nothing() {
    let scratch = Scratch::new();
    let (broken, sound) = (scripted("new", "--fault illegal-move --after 1"), scripted("old", ""));
    let flags = "--tc 8+0.08 --concurrency 2 --sprt fit --max-time 5m";
    scratch.run(&format!("gate {broken} {sound} {flags}")).says("will probably have no verdict");
    for (games, is_weak) in [(40, true), (400, false)] {
        let mut gate = scratch.command(&format!("gate {EVEN} --sprt fit --games {games}"));
        let ran = Ran::of(gate.env("GITHUB_ACTIONS", "true")).exits(0);
        assert_eq!(ran.stdout.contains("::warning title=runner gate::Gate passed (H1)"), is_weak);
    }
}

#[test]
fn a_fitted_test_whose_games_run_out_is_widened_and_stays_decided() {
    let scratch = Scratch::new();
    scratch.run("book generate --count 20 --seed 1 --out small.epd").exits(0);
    // By the clock, thousands of games fit. The book ends the one test, and the slow engines the other.
    let slow = |name, seed| scripted(name, &format!("--seed {seed} --sleep 20"));
    let short_of_time =
        format!("{} {} --tc 0.001 --each timemargin=5000 --concurrency 4", slow("a", 1), slow("b", 2));
    for (run, flags) in [
        ("book", format!("{EVEN} --openings small.epd --games 100000")),
        ("time", format!("{short_of_time} --max-moves 2 --max-time 8s")),
    ] {
        let summary = scratch.json(&format!("match {flags} --sprt fit --out {run}"));
        let (test, stored) = (&summary["sprt"], scratch.read_json(&format!("{run}/run.json")));
        assert_eq!((&test["verdict"], &summary["status"]), (&"H1".into(), &"finished".into()));
        assert!(number(&test["elo0"]) < 2.0 * number(&stored["sprt"]["elo0"]), "{summary}");
        assert!(
            summary["warnings"]
                .to_string()
                .contains(&format!("in place of {}", number(&stored["sprt"]["elo0"])))
        );
        for again in ["analyze", "resume"].map(|command| scratch.json(&format!("{command} {run}"))) {
            assert_eq!((&again["sprt"], &again["games"]), (test, &summary["games"]), "{run}");
        }
    }
}

#[test]
fn what_cannot_be_fitted_is_refused() {
    let scratch = Scratch::new();
    for (line, cure) in [
        ("match --sprt fit", "add --max-time or --games"),
        ("plan --sprt fit", "add --max-time or --games"),
        ("match --sprt fit --games 38", "at least 40"),
        ("match --sprt fit --games 100 --model logistic", "leave out --stopping and --model"),
        ("match --sprt fit --games 100 --stopping bounded", "leave out --stopping and --model"),
        ("tune --only Lmr --sprt fit --games 100", "give --sprt ELO0,ELO1"),
        ("stats --counts 1,2,3 --sprt fit", "give --sprt ELO0,ELO1"),
    ] {
        scratch.run(line).exits(2).says(cure);
    }
}
