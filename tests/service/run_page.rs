//! A run's page shows what its report shows, and is never made from that HTML.

use regex::Regex;

use super::{ENDLESS, SHORT};
use crate::common::service::Service;
use crate::common::{Ran, Scratch, eventually, flawed, in_repository, scripted};

/// The header and the sections, but for those in which the service links each game to its own page. `games.csv` rounds
/// times, so that section is only `with_times`.
fn parts(report: &str, with_times: bool) -> Vec<&str> {
    let part = Regex::new(r"(?s)<header>\s*(.*?)\s*</header>|(<section .*?</section>)").unwrap();
    let parts = part.captures_iter(report).map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
    let differs = Regex::new(r#"^<section id="(games|result)"|data-game="#).unwrap();
    parts
        .filter(|part| !differs.is_match(part) && (with_times || !part.starts_with("<section id=\"time\"")))
        .collect()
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
fn a_playing_run_has_its_result_first_and_then_charts_and_every_game() {
    let service = Service::start("");
    service.await_games(service.submit(ENDLESS), 60);
    let page =
        service.await_page("/runs/1", &["href=\"#elo\"", "href=\"/runs/1/games/20\"", "from=21#every-game"]);
    let places = ["verdict", "copy-result", "record", "contents", "elo", "every-game"];
    assert!(places.map(|id| page.find(&format!("id=\"{id}\"")).unwrap()).is_sorted());
    assert!(page.contains(" games: +") && page.contains("<g class=\"value\">"));
    let game = service.await_page("/runs/1/games/41", &["Game 41: v2 ", "id=\"replays\"", "Next game"]);
    assert!(game.contains("[GameNumber &quot;41&quot;]"), "{game}");
    for missing in ["0", "99999999", "x"] {
        assert_eq!(service.ask("GET", &format!("/runs/1/games/{missing}"), "").status, 404);
    }
}

#[test]
fn the_games_are_filtered_and_each_fault_has_its_page_and_its_log() {
    let service = Service::start("--public");
    let line = format!(
        "match {} --engine v1 --nodes 9 --games 80 --max-faults 99 --seed 1",
        scripted("bad", "--fault crash")
    );
    service.await_state(service.submit(&line), "finished");
    let listed = |query: &str| {
        let (page, row) =
            (service.page(&format!("/runs/1?{query}")), Regex::new(r#"<tr id="game-(\d+)""#).unwrap());
        Vec::from_iter(row.captures_iter(&page).map(|found| found[1].parse::<u64>().unwrap()))
    };
    for first in [1, 2, 9, 10, 61, 80, 81] {
        assert_eq!(
            listed(&format!("ending=fault&result=lost&from={first}")),
            Vec::from_iter((first..=80).take(20))
        );
    }
    assert!(listed("ending=checkmate").is_empty() && listed("result=won").is_empty());
    assert!(service.page("/runs/1?from=77").contains("/runs/1/games/77#fault"));
    assert!(service.page("/runs/1/games/77").contains("Position: "));
    let public = service.request("GET", "/runs/1/games/77", &[], "").text;
    assert!(public.contains("bad forfeits by") && !public.contains("Position: "));
}

#[test]
fn a_gate_has_no_verdict_while_it_plays_or_is_stopped() {
    let service = Service::start("");
    let id = service.submit(
        "gate --engine v2 --engine v2 nodes=61 --nodes 60 --sprt -0.1,0 --identical-pairs 999999 --seed 1",
    );
    service.await_games(id, 2);
    assert!(service.json("runs/1")["summary"]["gate"].is_null());
    for state in ["playing", "paused"] {
        service.await_state(id, state);
        let page = service.page("/runs/1");
        assert!(
            page.contains("is undecided") && !page.contains("Gate failed") && !page.contains("cut short"),
            "{page}"
        );
        service.run("queue stop 1").exits(0);
    }
}

#[test]
#[ignore = "needs git"]
fn a_builds_log_streams_and_its_failure_shows_the_first_error() {
    let service = Service::start("");
    let (project, go_on) = (super::project_of(&service, ""), service.scratch.path("go-on"));
    let build = format!(
        "echo Compiling search; until [ -e '{}' ]; do sleep .1; done; echo 'error: the first'; seq 20000; echo 'error: the last'; exit 1",
        go_on.display()
    );
    project.0.write("repo/build.sh", build);
    let mut submit = service.command("submit match --base main --build 'sh build.sh' --bin engine");
    Ran::of(submit.current_dir(project.0.path("repo"))).exits(0);
    service.await_page("/runs/1", &["id=\"building\"", "Compiling search"]);
    service.scratch.write("go-on", "");
    let page = service.await_page("/runs/1", &["Why it failed"]);
    let why = page.split("Why it failed").nth(1).unwrap().split("</section>").next().unwrap();
    assert!(
        why.contains("did not build") && why.contains("error: the first") && !why.contains("the last"),
        "{why}"
    );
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
        ("old/bounded", ["at the upper curve", "Games to look at", "/games/1\""]),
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
