//! The report that a run writes.

use crate::common::Scratch;

const MATCH: &str = "match --engine v2 --engine v1 --nodes 1000 --seed 1";

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<section id=\"{id}\">")).unwrap_or_else(|| panic!("no {id}"));
    rest.split_once("</section>").unwrap().0
}

#[test]
fn it_says_first_that_v1_throws_wins_away_by_repetition() {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!("{MATCH} --games 100 --out run")).exits(0);
    let mut winning = scratch.rows("run");
    winning.retain(|row| {
        let peak = &row[if row["white"] == "v1" { "white_peak" } else { "black_peak" }];
        peak.parse::<i32>().unwrap() >= 300
    });
    let endings = ["threefold", "fifty_move", "insufficient_material"];
    let thrown = winning.iter().filter(|row| endings.contains(&&*row["termination"])).count();
    ran.prints(&format!("v1: {thrown} of {} that it was winning (threefold", winning.len()));

    let page = scratch.read("run/report.html");
    assert!(page.contains("<main>\n<section id=\"alert\">\n<h2>v1 throws wins away by repetition</h2>"));
    assert!(section(&page, "alert").contains(&format!("It drew {thrown} of the {} games", winning.len())));
}

#[test]
fn a_resumed_run_reports_all_its_games() {
    let scratch = Scratch::new();
    scratch.run(&format!("{MATCH} --games 30 --out whole")).exits(0);
    scratch.run(&format!("{MATCH} --games 20 --out parts")).exits(0);
    scratch.run("resume parts --games 30").exits(0);
    let [whole, parts] = ["whole", "parts"].map(|run| scratch.read(&format!("{run}/report.html")));
    for id in ["elo", "results", "endings", "lengths", "thrown", "book"] {
        assert_eq!(section(&whole, id), section(&parts, id));
    }
}

#[test]
fn a_gate_gives_its_own_verdict() {
    let scratch = Scratch::new();
    let ran = scratch.run("gate --engine random --engine v3 --nodes 100 --out run").exits(1);
    assert!(!ran.stdout.contains("Wins thrown"));
    assert!(scratch.read("run/report.html").contains("<h1>random failed the gate against v3: "));
}
