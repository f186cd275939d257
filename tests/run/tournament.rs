//! `runner tournament`: a balanced schedule, and ratings that follow from its games.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Row, Scratch, figures, scripted};

const FOUR: &str =
    "tournament --engine v3 --engine v2 --engine v1 --engine v1 name=weak nodes=30 --nodes 100 --seed 1";

fn pairing(row: &Row) -> BTreeSet<&str> {
    [&*row["white"], &*row["black"]].into()
}

fn rating<'a>(summary: &'a Value, name: &str) -> &'a Value {
    summary["ratings"].as_array().unwrap().iter().find(|line| line["name"] == name).unwrap()
}

fn elo(summary: &Value, name: &str) -> f64 {
    rating(summary, name)["elo"].as_f64().unwrap()
}

/// Each round is one opening, on which each of this many pairings plays one pair.
fn assert_rounds(rows: &[Row], pairings: usize, rounds: usize) {
    assert_eq!(rows.len(), 2 * pairings * rounds);
    assert_eq!(rows.iter().map(|row| &row["opening"]).collect::<BTreeSet<_>>().len(), rounds);
    for round in rows.chunks(2 * pairings) {
        assert!(round.iter().all(|row| row["opening"] == round[0]["opening"]));
        assert_eq!(round.iter().map(pairing).collect::<BTreeSet<_>>().len(), pairings);
        assert!(
            round
                .chunks(2)
                .all(|pair| pair[0]["white"] == pair[1]["black"] && pair[0]["black"] == pair[1]["white"])
        );
    }
}

#[test]
fn a_round_robin_is_interleaved_and_its_ratings_fit_its_games() {
    let scratch = Scratch::new();
    let summary = scratch.json(&format!("{FOUR} --rounds 8 --out run"));
    let rows = scratch.rows("run");
    assert_rounds(&rows, 6, 8);
    assert!(summary["elo"].is_null() && summary["warnings"].as_array().unwrap().is_empty(), "{summary}");

    // At the likeliest ratings, each engine is expected to score what it did.
    let names = ["v3", "v2", "v1", "weak"];
    for name in names {
        let (mut points, mut expected) = (0.0, 0.0);
        for row in rows.iter().filter(|row| pairing(row).contains(name)) {
            let white: f64 = row["white_score"].parse().unwrap();
            let (score, other) = if row["white"] == name { (white, "black") } else { (1.0 - white, "white") };
            points += score;
            expected += 1.0 / (1.0 + 10f64.powf((elo(&summary, &row[other]) - elo(&summary, name)) / 400.0));
        }
        assert!((points - expected).abs() < 1e-6, "{name}: {points} and {expected}");
        assert_eq!(rating(&summary, name)["points"], points);
    }
    assert!(names.iter().map(|name| elo(&summary, name)).sum::<f64>().abs() < 1e-6);

    for input in ["run", "run/games.csv", "run/games.pgn"] {
        let analysis = scratch.json(&format!("analyze {input}"));
        assert_eq!(analysis["warnings"], summary["warnings"], "{input}");
        for (name, field) in names.into_iter().flat_map(|name| [(name, "elo"), (name, "elo_error")]) {
            let [live, read] =
                [&summary, &analysis].map(|figures| rating(figures, name)[field].as_f64().unwrap());
            assert!((live - read).abs() < 1e-6, "{input}: {name} {field}");
        }
    }
    let (page, best) = (scratch.read("run/report.html"), &summary["ratings"][0]);
    let [best_elo, error] = ["elo", "elo_error"].map(|field| best[field].as_f64().unwrap());
    assert!(page.contains(&format!("{best_elo:.1} <small>± {error:.1}</small>")));
    assert!(
        page.contains("id=\"cross\"") && page.contains("id=\"superiority\"") && !page.contains("Pentanomial")
    );
}

#[test]
fn a_gauntlet_has_the_first_engine_in_every_game() {
    let scratch = Scratch::new();
    scratch.run(&format!("{FOUR} --gauntlet --rounds 3 --out run")).exits(0).prints("Cross table");
    let rows = scratch.rows("run");
    assert_rounds(&rows, 3, 3);
    assert!(rows.iter().all(|row| pairing(row).contains("v3")));
}

#[test]
fn anchors_fix_the_scale() {
    let scratch = Scratch::new();
    let anchored = scratch.json(&format!("{FOUR} --rounds 3 --anchor v1=1500 --out run"));
    let floating = scratch.json("analyze run/games.csv");
    let shifted = elo(&floating, "v3") - elo(&floating, "v1") + 1500.0;
    for summary in [&anchored, &scratch.json("analyze run")] {
        assert!((elo(summary, "v1") - 1500.0).abs() < 1e-6 && (elo(summary, "v3") - shifted).abs() < 1e-6);
    }
    let both = scratch.json("analyze run --anchor v2=2000 --anchor weak=1800");
    assert_eq!([elo(&both, "v2").round(), elo(&both, "weak").round()], [2000.0, 1800.0]);
    let loose = scratch.json("analyze run --anchor v1=1500+-31");
    let error = |summary: &Value, name| rating(summary, name)["elo_error"].as_f64().unwrap();
    assert!((error(&loose, "v1") - 31.0).abs() < 1e-6);
    assert!((error(&loose, "v3") - error(&anchored, "v3").hypot(31.0)).abs() < 1e-6);
    scratch.run(&format!("{FOUR} --anchor v9=0")).exits(2).says("choose from v3, v2, v1, weak");
    scratch.run("analyze run --anchor v1=0 --anchor v1=5").exits(2).says("twice");
    scratch.run("analyze run --anchor v1=nan").exits(2).says("NAME=ELO");
}

#[test]
fn a_tournament_resumes_in_the_middle_of_a_round() {
    let scratch = Scratch::new();
    let expected = scratch.json(&format!("{FOUR} --rounds 5 --concurrency 1"));
    let running = scratch.spawn(&format!("{FOUR} --games 34 --concurrency 3 --out run"));
    scratch.await_games("run", 2);
    drop(running);
    assert_eq!(scratch.json("resume run")["games"], 34);
    scratch.run("resume run --positions 9").exits(2).says("--games");
    assert_eq!(figures(scratch.json("resume run --games 60")), figures(expected));
}

#[test]
#[cfg(target_os = "linux")]
fn only_the_engines_in_play_are_alive() {
    let scratch = Scratch::new();
    let engines = ["a", "b", "c"].map(|name| scripted(name, "")).join(" ");
    let last = scripted("d", "--wait-for go --log d.log");
    let running = scratch.spawn(&format!(
        "tournament {engines} {last} --gauntlet --nodes 1 --max-moves 2 --rounds 1 --concurrency 1 --out run"
    ));
    scratch.await_text("d.log", "go nodes");
    assert_eq!(scratch.processes(), 3, "the runner, a and d");
    scratch.write("go", "");
    running.wait().exits(0);
    scratch.await_no_processes();
}
