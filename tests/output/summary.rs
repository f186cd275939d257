//! `summary.json` can be read back.

use std::fs;

use chess_runner::Summary;
use serde_json::Value;

use crate::common::{Scratch, in_repository};

fn read_back(json: &str) -> Summary {
    let summary: Summary = serde_json::from_str(json).unwrap();
    assert_eq!(summary.to_json(), json.trim_end());
    summary
}

#[test]
fn each_kind_of_run_is_read_back_to_the_same_json_and_words() {
    let scratch = Scratch::new();
    for (place, line) in [
        "match --engine v2 --engine v1 --games 20",
        "match --engine v3 --engine random --sprt 0,100",
        "match --engine random --engine v3 --sprt 0,100 --stopping bounded",
        "gate --engine v1 --engine v1 --identical-pairs 3",
        "gate --engine random --engine v3",
        "tournament --rounds 2 --anchor v1=0",
        "selfplay --games 4",
        "tune --only Tempo --games 20",
    ]
    .iter()
    .enumerate()
    {
        for seed in 1..=3 {
            let folder = format!("run-{place}-{seed}");
            let ran = scratch.run(&format!("{line} --nodes 50 --seed {seed} --out {folder}"));
            let summary = read_back(&scratch.read(&format!("{folder}/summary.json")));
            // That finding comes from the games, and is no part of the JSON.
            let printed = ran.stdout.split_inclusive('\n').filter(|line| !line.starts_with("Wins thrown"));
            assert_eq!(summary.to_string(), printed.collect::<String>(), "{line}, seed {seed}");
            assert_eq!(summary.counts().elo(), summary.elo(), "{line}, seed {seed}");
            assert!(summary.tuned_options().iter().all(|&(_, value)| value > 0.0));
        }
    }
}

#[test]
fn unpaired_counts_are_read_back() {
    let summary = read_back(&Scratch::new().run("stats --counts 10,20,30 --json").exits(0).stdout);
    assert_eq!((summary.counts().is_paired(), summary.counts().elo()), (false, summary.elo()));
    assert_eq!(summary.counts().game_count(), 60);
}

#[test]
fn every_stored_summary_is_read_back() {
    let folders =
        fs::read_dir(in_repository("tests/stored/format-1")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["tests/stored/service-1/runs/1", "results/example"].map(in_repository);
    let texts =
        folders.chain(others).filter_map(|folder| fs::read_to_string(folder.join("summary.json")).ok());
    let summaries: Vec<_> = texts.map(|text| read_back(&text)).collect();
    assert!(summaries.len() >= 10);
}

#[test]
fn the_figures_of_repeated_openings_are_the_stored_ones() {
    let scratch = Scratch::new();
    // Ten openings, each played ten times to the same result, though by other moves.
    let rows = (1..=100).map(|pair| {
        let (opening, result) = (pair % 10 + 1, ["1", "0.5", "0", "1", "1"][pair % 5]);
        format!("{},{pair},{opening},a,b,{result}\n{},{pair},{opening},b,a,0.5\n", 2 * pair - 1, 2 * pair)
    });
    scratch.write("games.csv", format!("game,pair,opening,white,black,result\n{}", rows.collect::<String>()));
    let ran = scratch.run("analyze games.csv").prints("weighed by opening");
    let summary: Summary = serde_json::from_value(scratch.json("analyze games.csv")).unwrap();
    assert_ne!(summary.counts().elo_error(), summary.elo_error());
    let elo = ran.stdout.lines().find(|line| line.starts_with("Elo")).unwrap();
    assert!(summary.to_string().contains(elo) && summary.to_string().contains("weighed by opening\n"));
}

#[test]
fn a_later_format_is_refused() {
    let mut fields: Value = Scratch::new().json("match --nodes 9 --games 2");
    fields["format"] = 2.into();
    assert!(serde_json::from_value::<Summary>(fields).unwrap_err().to_string().contains("upgrade runner"));
}
