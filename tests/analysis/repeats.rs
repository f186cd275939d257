//! Openings that are played many times, and runs that are added up.

use serde_json::{Value, json};

use crate::common::{Scratch, flawed};

/// Pairs as their opening, the candidate's two scores, and a number that stands for their moves.
fn csv(pairs: impl Iterator<Item = (u64, [f64; 2], u64)>) -> String {
    let rows = pairs.zip(1..).map(|((opening, [first, second], moves), pair)| {
        format!(
            "{},{pair},{opening},dev,base,{first},h{moves:016x}\n{},{pair},{opening},base,dev,{},h{moves:016x}\n",
            2 * pair - 1,
            2 * pair,
            1.0 - second
        )
    });
    format!("game,pair,opening,white,black,result,moves_hash\n{}", rows.collect::<String>())
}

/// 20 passes through 40 openings that score 62.5%. One pair in 20 is lost by a crash, with new moves.
fn with_crashes(first_crash: u64) -> String {
    csv((0..800).map(|pair| match (pair % 40 + 1, pair / 40) {
        (opening, pass) if pass == (opening + first_crash) % 20 => {
            (opening, [0.0, 0.0], 1000 * (first_crash + 1) + pair)
        }
        (opening, _) => (opening, [[1.0, 0.5], [0.5, 0.5]][opening as usize % 2], opening),
    }))
}

fn number(summary: &Value, field: &str) -> f64 {
    summary[field].as_f64().unwrap()
}

#[test]
fn a_rare_crash_weighs_as_often_as_it_happened() {
    let scratch = Scratch::new();
    scratch.write("a.csv", with_crashes(0));
    scratch.write("copy.csv", with_crashes(0));
    scratch.write("b.csv", with_crashes(7));
    let score: f64 = 0.95 * 0.625;
    let alone = scratch.json("analyze a.csv --by colour");
    assert_eq!((&alone["pentanomial"], &alone["counted_games"]), (&json!([40, 0, 20, 20, 0]), &json!(160)));
    assert!((number(&alone["tables"][0]["groups"][0], "score") - 0.95 * 0.75).abs() < 1e-9);
    for inputs in ["a.csv", "a.csv b.csv"] {
        let elo = number(&scratch.json(&format!("analyze {inputs}")), "elo");
        assert!((elo - 400.0 * (score / (1.0 - score)).log10()).abs() < 1e-6, "{inputs}: {elo}");
    }
    let [once, twice] = ["a.csv b.csv", "a.csv b.csv copy.csv a.csv"]
        .map(|inputs| scratch.json(&format!("analyze {inputs} --sprt 0,5")));
    for field in ["elo", "elo_error", "pentanomial", "sprt"] {
        assert_eq!(once[field], twice[field], "{field}");
    }
}

#[test]
fn repeats_alone_move_no_test_and_unknown_openings_are_not_one() {
    let scratch = Scratch::new();
    let first = (0..80).map(|pair| (pair % 40 + 1, [[1.0, 0.5], [0.0, 0.0]][pair as usize / 40], pair));
    scratch.write("first.csv", csv(first.clone()));
    scratch.write("more.csv", csv(first.clone().chain(first.take(40).cycle().take(400))));
    let [first, more] = ["first", "more"].map(|file| scratch.json(&format!("analyze {file}.csv --sprt 0,5")));
    assert!(first["sprt"] == more["sprt"] && number(&more, "elo") > number(&first, "elo"));

    let pairs =
        |from: u64| csv((from..from + 30).map(|pair| (pair, [(pair / 35) as f64, (pair % 2) as f64], pair)));
    scratch.write("known.csv", pairs(1));
    scratch.write("unknown.csv", pairs(36).replace("opening", "note"));
    let plain = scratch.json("stats --counts 15,0,30,0,15");
    assert_eq!(scratch.json("analyze known.csv unknown.csv")["elo_error"], plain["elo_error"]);
}

#[test]
fn the_weighed_figures_are_the_same_live_resumed_and_analysed() {
    let scratch = Scratch::new();
    scratch.run("book generate --count 12 --seed 1 --out book.epd").exits(0);
    // Its node limit varies, but at so few nodes its games only seldom do.
    let engines = format!("{} --engine v1", flawed("dev", "--unrepeatable v2"));
    scratch.json(&format!("match {engines} --nodes 8 --max-moves 12 --resign movecount=1 score=100 --openings book.epd --games 60 --out run"));
    let live = scratch.json("resume run --games 240");
    assert!(
        live["duplicate_pairs"].as_u64() > Some(0) && live["counted_games"].as_u64() > Some(24),
        "{live}"
    );
    let unweighed =
        scratch.json(&format!("stats --counts {}", live["pentanomial"].to_string().trim_matches(['[', ']'])));
    assert_ne!(live["elo_error"], unweighed["elo_error"]);
    for again in ["resume run", "analyze run", "analyze run/games.csv", "analyze run/games.pgn"] {
        let found = scratch.json(again);
        for field in ["elo", "elo_error", "los", "pentanomial"] {
            assert_eq!(found[field], live[field], "{field} of {again}");
        }
    }
}

#[test]
fn a_small_book_is_warned_of_and_widens_the_error() {
    let scratch = Scratch::new();
    let scores = |pair: u64| [[1.0, 0.5], [0.0, 0.5], [1.0, 0.5], [0.5, 0.5]][pair as usize % 4];
    scratch.write("small.csv", csv((0..40).map(|pair| (pair % 2 + 1, scores(pair), pair))));
    scratch.write("large.csv", csv((0..40).map(|pair| (pair + 1, scores(pair), pair))));
    let small = scratch.run("analyze small.csv --json").says("40 pairs come from only 2 openings").json();
    let [large, plain] = ["analyze large.csv", "stats --counts 0,10,10,20,0"].map(|line| scratch.json(line));
    assert_eq!((&large["elo_error"], &large["warnings"]), (&plain["elo_error"], &json!([])));
    assert!(number(&small, "elo_error") > 3.0 * number(&large, "elo_error"));
}

#[test]
fn unlike_runs_are_named_and_can_be_told_apart() {
    let scratch = Scratch::new();
    let play = |out: &str, dev: &str| {
        scratch.json(&format!(
            "match --engine {dev} name=dev --engine v1 --nodes 50 --games 20 --seed {} --out {out}",
            out.len()
        ))
    };
    let runs = [play("a", "v2"), play("bb", "v2"), play("ccc", "v3"), play("dddd", "v2 nodes=9")];
    assert_eq!(scratch.json("analyze a bb")["warnings"], json!([]));
    let ran = scratch.run("analyze a bb ccc dddd --by run --json").says("dev differs in its binary: v2");
    let found = ran.says("dev differs in its limits: 50 nodes in a, but 9 nodes in dddd").json();
    for (group, run) in found["tables"][0]["groups"].as_array().unwrap().iter().zip(runs) {
        assert_eq!((&group["wins"], &group["losses"]), (&run["wins"], &run["losses"]));
    }
    assert_eq!(found["tables"][0]["groups"][3]["name"], "dddd");
}

#[test]
fn results_that_are_all_alike_give_no_corrected_elo() {
    assert_eq!(
        Scratch::new().run("stats --counts 0,0,7,0,0 --sprt 0,5 --json").json()["sprt"].get("corrected"),
        Some(&Value::Null)
    );
}
