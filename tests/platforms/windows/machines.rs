//! Windows and Linux together: in a cluster, and on either side of the service.

use std::fs::{self, File};

use super::Wine;
use crate::common::nats::Cluster;
use crate::common::project::Project;
use crate::common::service::Service;
use crate::common::{Ran, Running, Scratch, scripted};

const MATCH: &str = "--engine v3 --engine v2 --nodes 100 --games 20 --seed 1";

#[test]
#[ignore = "needs Wine, runner.exe and nats-server"]
fn a_worker_plays_for_a_coordinator_on_linux_and_takes_programs_from_one_on_windows() {
    let cluster = Cluster::start();
    let (scratch, wine) = (&cluster.scratch, Wine::new(&cluster.scratch));
    let line = format!(
        "worker --cluster {} --name windows --concurrency 1 --allow-engines --cache cache",
        cluster.url
    );
    let _worker = cluster.spawn("windows", &mut wine.command(&line));
    let summary = cluster.finish("run", cluster.play("run", MATCH));
    assert_eq!(summary["fingerprint"], scratch.json(&format!("match {MATCH}"))["fingerprint"]);
    assert!(scratch.rows("run").iter().all(|row| row["worker"] == "windows"));

    let line = "match --engine scripted_engine --engine starter_library.dll --depth 1 --games 4 --seed 1";
    assert_eq!(
        wine.json(&format!("{line} --cluster {}", cluster.url))["fingerprint"],
        wine.json(line)["fingerprint"]
    );
    let _run = cluster.play("foreign", &format!("{} --engine v1 --depth 1", scripted("a", "")));
    cluster.await_words("windows", "this worker is x86_64-windows");
}

#[test]
#[ignore = "needs Wine, runner.exe and git"]
fn the_service_plays_programs_from_windows_and_builds_revisions_from_linux() {
    let project = Project::new();
    let (scratch, wine) = (&project.0, Wine::new(&project.0));
    let token = wine.run("token add me --dir lab").exits(0).stdout;
    let log = File::create(scratch.path("serve.log")).unwrap();
    let mut serve = wine.command("serve --dir lab --listen 127.0.0.1:0");
    let _service = Running(Some(serve.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()));
    scratch.await_text("serve.log", "Listening on");
    let said = scratch.read("serve.log");
    let url = said.split_once("Listening on ").unwrap().1.lines().next().unwrap();
    let access = [("CHESS_RUNNER_SERVER", url), ("CHESS_RUNNER_TOKEN", token.trim())];
    let summary = |id: u32| scratch.read_json(&wine.name(&format!("lab/runs/{id}/summary.json")));

    scratch.write(&wine.name("net 1.bin"), "weights");
    let line = r"match --engine '{home}\scripted_engine' 'args=--parameters 1' 'option.F=.\net 1.bin' --engine tiny.dll --depth 1 --games 6 --seed 1";
    Ran::of(wine.command(&format!("submit --wait {line}")).envs(access)).exits(0);
    assert_eq!(summary(1)["fingerprint"], wine.json(line)["fingerprint"]);

    fs::copy(wine.path("scripted_engine.exe"), scratch.path("repo/engine.bin")).unwrap();
    project.shell("repo", "git add engine.bin; git commit -qm engine");
    let line = r#"submit --wait match --base HEAD --build 'mkdir out && copy /b "engine.bin" out\engine.exe' --bin out/engine --depth 1 --games 4"#;
    Ran::of(scratch.command(line).current_dir(scratch.path("repo")).envs(access)).exits(0);
    assert_eq!(summary(2)["games"], 4);
    wine.await_no_engines();
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn a_book_is_submitted_to_a_service_on_linux() {
    let service = Service::within(Scratch::new(), "");
    let wine = Wine::new(&service.scratch);
    service.scratch.write(&wine.name("book.epd"), crate::platforms::ENDGAMES);
    let line = r"match --engine v2 --engine v1 --nodes 50 --games 8 --seed 1 --openings '{home}\book.epd'";
    let access = [("CHESS_RUNNER_SERVER", &service.url), ("CHESS_RUNNER_TOKEN", &service.token)];
    Ran::of(wine.command(&format!("submit --wait {line}")).envs(access)).exits(0);
    assert_eq!(service.json("runs/1")["summary"]["fingerprint"], wine.json(line)["fingerprint"]);
}
