//! The report that a run writes.

use crate::common::Scratch;

const MATCH: &str = "match --engine v2 --engine v1 --nodes 1000 --seed 1";

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<section id=\"{id}\">")).unwrap_or_else(|| panic!("no {id}"));
    rest.split_once("</section>").unwrap().0
}

#[test]
fn right_after_the_causes_it_says_that_v1_throws_wins_away_by_repetition() {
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
    assert!(
        page.split("<section id=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap())
            .take(2)
            .eq(["why", "alert"])
    );
    assert!(section(&page, "alert").contains("<h2>v1 throws wins away by repetition</h2>"));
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
fn the_cause_is_the_same_live_resumed_merged_and_analyzed() {
    let scratch = Scratch::new();
    let live = scratch.run(&format!("{MATCH} --games 120 --out live")).exits(0);
    let cause = live.stdout.lines().find(|line| line.starts_with("Cause")).unwrap();
    assert!(cause.contains("v1 loses half points to draws that it does not detect"), "{cause}");
    scratch.run(&format!("{MATCH} --games 100 --out resumed")).exits(0);
    scratch.run("resume resumed --games 120").exits(0).prints(cause);
    scratch.run(&format!("{MATCH} --games 120 --prepare --out merged"));
    for shard in [1, 2] {
        scratch.run(&format!("shard merged {shard}/2 --out {shard}.part")).exits(0);
    }
    scratch.run("merge merged 1.part 2.part").exits(0).prints(cause);
    scratch.run("analyze live --report folder.html").exits(0).prints(cause);
    scratch.run("analyze live/games.pgn --report pgn.html").exits(0).prints(cause);

    let page = scratch.read("live/report.html");
    assert!(section(&page, "why").contains("<a href=\"#games\" data-game="));
    for other in ["resumed/report.html", "merged/report.html", "folder.html", "pgn.html"] {
        for id in ["why", "points", "positions", "depth"] {
            assert_eq!(section(&scratch.read(other), id), section(&page, id), "{id} of {other}");
        }
    }
    let summary = scratch.read_json("live/summary.json");
    let by_phase = section(&page, "points").split_once("</table>").unwrap().0;
    for (column, field) in [(1, "wins"), (2, "losses")] {
        let cells =
            by_phase.split("<th scope=\"row\">").skip(1).map(|row| row.split("<td>").nth(column).unwrap());
        let games: u64 = cells.map(|cell| cell.trim_end_matches("</td>").parse::<u64>().unwrap()).sum();
        assert_eq!(games, summary[field]);
    }
}

#[test]
fn games_without_their_moves_are_not_put_in_a_phase() {
    let scratch = Scratch::new();
    scratch.run("match --engine v3 --engine v1 --nodes 300 --seed 1 --games 30 --out run").exits(0);
    let pgn = scratch.read("run/games.pgn");
    scratch.write("run/games.pgn", &pgn[..pgn.len() / 2]);
    scratch.run("analyze run --report half.html").exits(0);
    assert!(section(&scratch.read("half.html"), "points").contains("Without moves or scores"));
    scratch.run("analyze run/games.csv --report none.html").exits(0);
    let page = scratch.read("none.html");
    assert!(
        !page.contains("id=\"points\"")
            && section(&page, "why").contains("Phases and material were not looked at")
    );
}

#[test]
fn a_gate_gives_its_own_verdict() {
    let scratch = Scratch::new();
    let ran = scratch.run("gate --engine random --engine v3 --nodes 100 --out run").exits(1);
    assert!(!ran.stdout.contains("Wins thrown"));
    assert!(
        scratch.read("run/report.html").contains("<h1>random failed the gate against v3: it scored 0.0% in")
    );
}
