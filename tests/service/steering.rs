//! Changing a run, and what is believed of its end.

use super::{ENDLESS, SHORT};
use crate::common::service::Service;
use crate::common::{Running, Scratch, examples, scripted};

fn with_presets(ltc: &str) -> Service {
    let service = Service::start("--concurrency 1");
    write_presets(&service.scratch, ltc);
    service
}

fn write_presets(scratch: &Scratch, ltc: &str) {
    scratch.write("lab/runner.toml", format!("[presets.stc]\nnodes = 50\n[presets.ltc]\n{ltc}"));
}

#[test]
fn an_engine_that_exits_with_success_passes_no_test() {
    let service = with_presets("nodes = 60");
    let library = examples().join("libfaulty_library.so");
    let engine =
        format!("--engine '{}' isolate=off option.Fault=exit_at_once option.Game=1", library.display());
    service.run(&format!("submit --wait --preset stc,ltc match {engine} --engine v1 --sprt 0,5")).exits(4);
    assert!(service.json("runs/1")["state"] == "failed" && service.json("runs")["runs"][1].is_null());
}

#[test]
fn waiting_prints_the_runs_warnings() {
    let line =
        format!("submit --wait match {} --engine v1 --nodes 9 --games 2", scripted("bad", "--fault crash"));
    Service::start("").run(&line).exits(0).says("warning: bad ");
}

#[test]
fn a_typo_in_the_config_fails_only_the_next_preset_and_only_until_it_is_mended() {
    for typo in ["nodez = 60", "nodes = "] {
        let service = with_presets("nodes = 60");
        service.submit(&format!("--priority 1 {ENDLESS}"));
        service.submit("--preset stc,ltc match --engine v2 --engine random --sprt 0,100 --seed 1");
        write_presets(&service.scratch, typo);
        service.run("queue cancel 1").exits(0);
        let first = service.await_state(2, "finished");
        assert_eq!((&first["exit_code"], &first["next"]), (&0.into(), &3.into()));
        assert!(service.await_state(3, "failed")["log"].as_str().unwrap().contains("runner.toml, line 4"));
        write_presets(&service.scratch, "nodes = 70");
        service.run("queue resume 3").exits(0);
        assert_eq!(service.await_state(3, "finished")["figures"]["limit"], "70 nodes");
    }
}

#[test]
fn a_run_is_extended_to_the_games_of_a_longer_one() {
    let service = Service::start("");
    service.await_state(service.submit(SHORT), "finished");
    service.run("queue extend 1 --games 20").exits(2).says("more than 20 games");
    assert!(service.post("/runs/1/extend", "games=few").text.contains("Give the games as a whole number"));
    service.run("queue extend 1 --games 40").exits(0);
    let alone = service.scratch.json(&SHORT.replace("20", "40"));
    assert_eq!(service.await_state(1, "finished")["summary"]["fingerprint"], alone["fingerprint"]);

    service.await_games(service.submit(ENDLESS), 2);
    service.run("queue extend 2 --games 20000000").exits(0);
    service.await_run(2, |run| run["figures"]["planned_games"] == 20_000_000 && run["extension"].is_null());
    service
        .run("submit --wait --priority 1 match --engine v2 --engine random --nodes 50 --sprt 0,100")
        .exits(0);
    service.run("queue extend 3 --games 9999").exits(2).says("has its verdict");
}

#[test]
fn an_extension_that_waits_is_shown_and_outlasts_another() {
    let service = Service::start("--concurrency 1");
    service.await_state(service.submit(SHORT), "finished");
    service.await_games(service.submit(&format!("--priority 1 {ENDLESS}")), 2);
    service.run("queue extend 1 --games 40").exits(0);
    service.run("queue extend 1 --max-time 1h").exits(0);
    assert!(service.page("/runs/1").contains("20 of 40 games"));
    service.run("queue cancel 2").exits(0);
    assert_eq!(service.await_state(1, "finished")["summary"]["games"], 40);
}

#[test]
fn a_run_that_ended_at_its_time_limit_says_so_and_can_go_on() {
    let service = Service::start("");
    let games = |run: serde_json::Value| run["summary"]["games"].as_u64().unwrap();
    let first = games(service.await_state(service.submit("match --nodes 20 --max-time 2"), "finished"));
    assert!(
        service.page("/").contains(">Time limit<") && service.page("/runs/1").contains("id=\"resume-1\"")
    );
    service.run("queue note 1 late").exits(0).prints("time limit");
    service.run("queue resume 1").exits(0);
    let second = games(service.await_state(1, "finished"));
    service.run("queue extend 1 --max-time soon").exits(2).says("is not a time");
    service.run("queue extend 1 --max-time 100h").exits(0);
    assert!(second > first);
    service.await_games(1, 2 * second);
}

#[test]
fn a_cancelled_run_ends_for_good_and_keeps_its_games() {
    let mut service = Service::start("--concurrency 1");
    let [playing, queued] = [(); 2].map(|()| service.submit(ENDLESS));
    service.await_games(playing, 2);
    for id in [queued, playing] {
        service.run(&format!("queue cancel {id}")).exits(0);
        assert_eq!(service.await_state(id, "finished")["exit_code"], 130);
        service.run(&format!("queue resume {id}")).exits(2).says("was cancelled");
    }
    assert_eq!(service.json("runs/1")["summary"]["games"], service.scratch.rows("lab/runs/1").len());
    service.restart();
    assert!(service.page("/?state=cancelled").contains("2 runs found"));
}

#[test]
fn a_note_is_edited_and_then_found() {
    let service = Service::start("");
    service.await_state(service.submit(&format!("--note frist {SHORT}")), "finished");
    service.run("queue note 1 first").exits(0);
    assert!(
        service.page("/runs/1").contains("<dd>first</dd>")
            && service.page("/?q=frist").contains("0 runs found")
    );
    service.scratch.run("list lab --find first").exits(0).prints("runs/1");
    assert_eq!(service.ask("POST", "/api/v1/runs/1/note", "{}").status, 400);
}

#[test]
fn an_emptied_record_is_written_again_from_the_index() {
    let mut service = Service::start("");
    service.await_games(service.submit(&format!("--note kept --priority 3 {ENDLESS}")), 2);
    service.process = Running(None);
    service.scratch.write("lab/runs/1/service.json", "");
    service.restart();
    service.scratch.await_text("lab/runs/1/service.json", "kept");
    let run = service.await_state(1, "playing");
    assert_eq!((&run["note"], &run["priority"]), (&"kept".into(), &3.into()));
}

fn plays_on_after_a_move(mut service: Service, submit: impl Fn(&Service)) {
    submit(&service);
    service.await_games(1, 2);
    service.process = Running(None);
    service.scratch.shell("mv lab moved").exits(0);
    service.folder = "moved";
    service.restart();
    service.await_games(1, service.scratch.rows("moved/runs/1").len() as u64 + 10);
    assert!(!service.scratch.read("moved/runs/1/run.json").contains("/lab/"));
}

#[test]
fn a_started_run_follows_its_inputs_when_the_folder_is_moved() {
    plays_on_after_a_move(Service::start(""), |service| {
        service.scratch.write_engine("dev", r#"set -- --seed $(cat "${1#*=}")"#);
        service.scratch.write("net", "7");
        service.scratch.write("book.epd", service.scratch.run("book generate --count 500 --seed 1").stdout);
        let net = service.scratch.path("net").display().to_string();
        service.submit(&format!(
            "match --engine ./dev args=--net={net} --engine v1 --nodes 9 --openings book.epd --games 999999"
        ));
    });
}

#[test]
#[ignore = "needs git"]
fn a_started_run_follows_its_builds_too() {
    plays_on_after_a_move(Service::start(""), |service| {
        let project = super::project_of(service, "");
        let mut submit = service.command("submit match --base main --nodes 9 --games 999999");
        crate::common::Ran::of(submit.current_dir(project.0.path("repo"))).exits(0);
    });
}

#[test]
#[ignore = "takes a minute"]
fn a_submission_is_answered_though_its_engine_is_slow_to_start_and_is_still_checked() {
    let service = Service::start("");
    let slow = service.scratch.path("slow").display().to_string();
    // It is slow once on the service, and there it searches otherwise.
    let prelude =
        format!("case $PWD in */inputs/*) [ -e {slow} ] && rm {slow} && sleep 70; set -- --seed 5;; esac");
    service.scratch.write_engine("dev", &prelude);
    service.scratch.write("slow", "");
    let id = service.submit("match --engine ./dev --engine v1 --nodes 9 --games 2 --startup-timeout 100");
    assert!(service.await_state(id, "failed")["log"].as_str().unwrap().contains("search"));
}
