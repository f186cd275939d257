//! A run's page shows what its report shows, and is never made from that HTML.

use regex::Regex;

use super::{ENDLESS, SHORT};
use crate::common::service::Service;
use crate::common::{Scratch, eventually, flawed, in_repository};

/// The header and the sections. `games.csv` rounds times, so that section is only `with_times`.
fn parts(report: &str, with_times: bool) -> Vec<&str> {
    let part = Regex::new(r"(?s)<header>\s*(.*?)\s*</header>|(<section .*?</section>)").unwrap();
    let parts = part.captures_iter(report).map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
    parts.filter(|part| with_times || !part.starts_with("<section id=\"time\"")).collect()
}

#[test]
fn the_page_has_the_reports_parts_from_what_the_run_handed_over_or_from_its_games() {
    let service = Service::start("");
    service.scratch.write("book.epd", service.scratch.run("book generate --count 12 --seed 1").stdout);
    let weighed = format!(
        "match {} --engine v1 --nodes 8 --max-moves 12 --resign movecount=1 score=100 --openings book.epd --games 240",
        flawed("dev", "--unrepeatable v2")
    );
    for line in [
        "match --engine v2 --engine v1 --nodes 50 --sprt 0,5 --games 40",
        &weighed,
        "gate --engine random --engine v3 --nodes 50",
        "tournament --nodes 50 --rounds 2",
        "selfplay --nodes 50 --games 4",
        "tune --only Tempo --nodes 50 --games 20",
    ] {
        let run = service.run(&format!("submit --wait --json {line} --seed 1")).json();
        assert_eq!(run["result"].as_str().unwrap().contains("they are worth"), line == weighed, "{run}");
        let (id, folder) = (&run["id"], format!("lab/runs/{}", run["id"]));
        let report = service.scratch.read(&format!("{folder}/report.html"));
        service.scratch.write(&format!("{folder}/report.html"), "<header>forged</header><main>forged</main>");
        for is_handed_over in [true, false] {
            let (page, parts) = (service.page(&format!("/runs/{id}")), parts(&report, is_handed_over));
            assert!(parts.len() >= 4 && !page.contains("forged"), "{line}");
            for part in parts {
                assert!(page.contains(part), "{line}, {is_handed_over}: {part} is not in {page}");
            }
            assert_eq!(service.json(&format!("runs/{id}"))["result"], run["result"], "{line}");
            service.scratch.write(&format!("{folder}/.report.json"), "of another release");
        }
    }
}

#[test]
fn a_playing_run_has_charts_but_no_board() {
    let service = Service::start("");
    service.await_games(service.submit(ENDLESS), 40);
    let page = service.page("/runs/1");
    assert!(page.contains("Elo over the run") && !page.contains("id=\"replays\""));
}

#[test]
fn a_run_that_has_played_elsewhere_since_shows_its_new_games() {
    let service = Service::start("");
    service.await_state(service.submit(SHORT), "finished");
    service.scratch.run("resume lab/runs/1 --games 30").exits(0);
    assert!(service.page("/runs/1").contains("loss on time in 30 games"));
    assert!(service.scratch.read("lab/runs/1/.report.json").contains("\"games\":30"));
}

#[test]
fn the_runs_of_earlier_releases_show_their_figures_and_charts() {
    let (scratch, stored) = (Scratch::new(), in_repository("tests/stored"));
    let copy = format!("cp -r '{0}/service-1' lab; cp -r '{0}/format-1' lab/old", stored.display());
    scratch.shell(&format!("{copy}; cp -r lab/old/gate lab/bare; rm lab/bare/games.*")).exits(0);
    let service = Service::within(scratch, "");
    for (folder, texts) in [
        ("runs/1", ["Pentanomial", "Game lengths", "How the games ended"]),
        ("old/match", ["is undecided after 4 games", "Log-likelihood ratio", "Game lengths"]),
        ("old/bounded", ["at the upper curve", "id=\"replays\"", "/scripts/viewer.js"]),
        ("old/gate", ["has not passed the gate", "0.988×", "Log-likelihood ratio"]),
        ("old/small-book", ["Warnings", "Log-likelihood ratio", "The book"]),
        ("old/tournament", ["Tournament", "Ratings", "Game lengths"]),
        ("old/selfplay", ["Self-play", "Positions", "Game lengths"]),
        ("old/tuning", ["Not verified", "The path of Tempo", "How the games ended"]),
        ("bare", ["has not passed the gate", "0.988×", "Pentanomial"]),
    ] {
        let find = || {
            let runs = service.json("runs")["runs"].as_array().unwrap().clone();
            runs.into_iter().find(|run| run["folder"] == folder)
        };
        eventually("the index", || find().is_some());
        let page = service.page(&format!("/runs/{}", find().unwrap()["id"]));
        for text in texts {
            assert!(page.contains(text), "{folder} lacks {text}: {page}");
        }
    }
    assert_eq!(service.json("runs/1")["result"], service.scratch.read_json("lab/runs/1/.live.json")["text"]);
}
