//! The index, and the folders that it is made from.

use serde_json::Value;

use super::{ENDLESS, SHORT};
use crate::common::service::Service;
use crate::common::{Running, Scratch, eventually, in_repository};

fn ids(service: &Service, query: &str) -> Vec<u64> {
    service.json(&format!("runs?{query}"))["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run["id"].as_u64().unwrap())
        .collect()
}

#[test]
fn with_the_database_deleted_the_runs_come_back_from_their_folders() {
    let mut service = Service::start("");
    let finished = service.await_state(service.submit(&format!("--note kept {SHORT}")), "finished");
    let playing = service.submit(ENDLESS);
    let games = service.await_games(playing, 2);
    service.process = Running(None);
    service.scratch.shell("rm lab/runner.db*").exits(0);
    service.token = service.add_token("tester");
    service.restart();
    eventually("the index", || ids(&service, "") == [2, 1]);
    assert_eq!(service.json("runs/1"), finished);
    service.await_games(playing, games + 200);
}

#[test]
fn folders_that_are_copied_in_appear_and_can_be_searched() {
    let service = Service::start("");
    let stored = in_repository("tests/stored/format-1");
    let copy = format!(
        "mkdir old; for n in $(seq 30); do cp -r '{0}/match' old/m$n; done; cp -r '{0}/tournament' old; mv old lab",
        stored.display()
    );
    service.scratch.shell(&copy).exits(0);
    eventually("the index", || ids(&service, "page=2").len() == 6);
    assert_eq!(ids(&service, "").len(), 25);
    for (query, found) in [
        ("q=OLD%2Fm3+match", 2),
        ("q=%25", 0),
        ("kind=tournament", 1),
        ("state=passed", 0),
        ("user=x", 0),
        ("page=99", 0),
    ] {
        assert_eq!(ids(&service, query).len(), found, "{query}");
        service.page(&format!("/?{query}"));
    }
    service.page(&format!("/runs/{}", ids(&service, "kind=tournament")[0]));
    service.scratch.shell("rm -r lab/old/m*").exits(0);
    eventually("the index", || ids(&service, "").len() == 1);
}

#[test]
fn a_folder_may_arrive_slowly_and_a_deleted_runs_id_is_not_used_again() {
    let service = Service::start("");
    service.await_state(service.submit(SHORT), "finished");
    service.scratch.shell("mkdir lab/slow; cp lab/runs/1/run.json lab/slow").exits(0);
    eventually("the index", || ids(&service, "state=paused") == [2]);
    service.scratch.shell("cp -r lab/runs/1/. lab/slow").exits(0);
    assert_eq!(service.await_state(2, "finished")["figures"]["games"], 20);
    service.await_state(service.submit(SHORT), "finished");
    service.scratch.shell("rm -r lab/runs/3").exits(0);
    eventually("the index", || ids(&service, "").len() == 2);
    assert_eq!(service.submit(SHORT), 4);
}

#[test]
fn list_needs_no_service() {
    let scratch = Scratch::new();
    let summary = scratch.json(&format!("{SHORT} --out deep/down/run"));
    scratch.run("list .").exits(0).prints("deep/down/run").prints("match v2 vs v1");
    for folder in ["deep", "deep/down/run"] {
        let listed = scratch.run(&format!("list {folder} --json")).exits(0).json();
        assert_eq!(
            (&listed[0]["summary"], &listed[0]["folder"], &listed[1]),
            (&summary, &"deep/down/run".into(), &Value::Null)
        );
    }
    scratch.run("list nowhere").exits(2).says("nowhere");
}

#[test]
fn a_stored_service_opens_whole_and_plays_its_queue() {
    let scratch = Scratch::new();
    scratch.shell(&format!("cp -r '{}' lab", in_repository("tests/stored/service-1").display())).exits(0);
    let service = Service::within(scratch, "");
    assert_eq!(service.scratch.run("token list --dir lab").stdout, "sample\ntester\n");
    let finished = service.json("runs/1");
    assert_eq!(
        (&finished["note"], &finished["state"], &finished["user"]),
        (&"Played".into(), &"finished".into(), &"sample".into())
    );
    service.run("queue resume 2").exits(0);
    assert_eq!(
        service.await_state(2, "finished")["summary"]["fingerprint"],
        finished["summary"]["fingerprint"]
    );
}
