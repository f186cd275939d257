//! `runner repeat`.

use std::fs;

use rustix::process::Signal;

use crate::common::project::{Project, networks};
use crate::common::service::Service;
use crate::common::{Ran, Scratch, side_by_side};

const SAME: &str = "These are the same games as in";

#[test]
fn every_kind_of_run_repeats_to_its_fingerprint() {
    let runs = [
        "match --games 20 --nodes 50",
        "match --engine v2 --engine v1 --nodes 50 --sprt 0,200",
        "gate --engine v2 --engine v1 --nodes 60 --max-moves 60 --sprt -100,0",
        "tournament --rounds 2 --nodes 50",
        "selfplay --games 6 --nodes 50",
        "tune --only . --games 40 --nodes 20 --max-moves 20",
    ];
    side_by_side(&runs, |scratch, line| {
        let first = scratch.run(&format!("{line} --note why --out first"));
        scratch.run("repeat first --out again --concurrency 3").exits(first.code.unwrap()).says(SAME);
        let [first, again] = ["first", "again"].map(|run| scratch.read_json(&format!("{run}/summary.json")));
        assert_eq!(again["fingerprint"].as_str().unwrap(), first["fingerprint"], "{line}");
        assert_eq!([&again["record"]["note"], &again["record"]["repeats"]], ["why", "first"]);
    });
}

#[test]
fn a_run_that_was_cut_short_repeats_to_the_same_game() {
    let scratch = Scratch::new();
    let running = scratch.spawn("match --games 1000000 --nodes 20 --out stopped");
    scratch.await_games("stopped", 10);
    running.signal(Signal::INT);
    running.wait().exits(130);
    scratch.run("repeat stopped").exits(0).says(SAME);
    scratch.run("match --max-time 0.5 --nodes 20 --out timed").exits(0);
    scratch.run("repeat timed").exits(0).says(SAME);
}

#[test]
fn a_repeat_plays_the_old_program_and_refuses_another_book() {
    let scratch = Scratch::new();
    let serve =
        |version| scratch.write_script("engine", &format!("exec '{}' uci {version}", crate::common::RUNNER));
    serve("v2");
    scratch.write("book.epd", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -\n");
    scratch
        .run("match --engine ./engine --engine v1 --nodes 50 --games 2 --openings book.epd --out first")
        .exits(0);
    serve("random");
    scratch.run("repeat first").exits(0).says(SAME);
    scratch.write("book.epd", "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq -\n");
    scratch.run("repeat first --out never").exits(2).says("book.epd has changed");
    assert!(!scratch.path("never").exists());
    scratch.run("repeat .").exits(2).says("holds no run.json");
}

fn repeat_in(project: &Project, folder: &str, flags: &str) -> Ran {
    let mut command = project.0.command(&format!("repeat {flags}"));
    Ran::of(command.current_dir(project.0.path(folder)).env("XDG_CACHE_HOME", project.0.path("cache")))
}

#[test]
#[ignore = "needs git"]
fn uncommitted_work_is_repeated_after_further_edits_and_in_another_clone() {
    let project = Project::with_network();
    project.commit("echo old > gone; echo 'kept' > .gitignore", "More");
    let edits = r"echo v3 > 'new é.net'; ln -sf 'new é.net' default.net; rm gone; printf '\0\377\r\n' > blob; echo no > kept";
    project.shell("repo", edits);
    let state = || project.state() + &project.shell("repo", "find .git -type f | sort");
    let before = state();
    project.play("match --base HEAD --out ../first").exits(0);
    assert_eq!(state(), before);

    project.commit("rm default.net blob; echo v2 > default.net", "Later");
    fs::remove_dir_all(project.0.path("cache")).unwrap();
    repeat_in(&project, ".", "first --out again").exits(0).says(SAME);
    assert_eq!(networks(&project.0.path("again")), ["v3", "v1"]);
    let manifest = project.0.read_json("again/run.json");
    let tree =
        std::path::PathBuf::from(manifest["record"]["revisions"][0]["build"]["tree"].as_str().unwrap());
    assert_eq!(fs::read(tree.join("blob")).unwrap(), b"\0\xff\r\n");
    assert!(!tree.join("gone").exists() && !tree.join("kept").exists());

    project.shell(".", "git clone -q repo clone; rm -rf repo cache first");
    repeat_in(&project, ".", "again").exits(2).says("repeat it in a clone that has that commit");
    repeat_in(&project, "clone", "../again").exits(0).says(SAME);
    let mut with_network = project.0.command("repeat ../again");
    Ran::of(with_network.current_dir(project.0.path("clone")).env("EVALFILE", "default.net"))
        .exits(2)
        .says("EVALFILE is set");
    project.shell(".", "sed -i s/+v3/+v2/ again/uncommitted.patch");
    repeat_in(&project, "clone", "../again").exits(2).says("uncommitted.patch: it has been changed");
}

#[test]
#[ignore = "needs git"]
fn work_in_a_submodule_is_repeated() {
    let project = Project::new();
    project.shell("repo", "echo v2 > search/version");
    project.play("match --base HEAD --build 'sh build.sh' --bin out/engine --out ../first").exits(0);
    project.shell("repo", "git -C search checkout -q .; rm -r ../cache");
    repeat_in(&project, "repo", "../first --out ../again").exits(0).says(SAME);
    assert_eq!(networks(&project.0.path("again")), ["v2", "random"]);
}

#[test]
#[ignore = "needs git"]
fn a_services_run_has_the_same_record_and_repeats_without_the_repository() {
    let (project, service) = (Project::with_network(), Service::start("--concurrency 1"));
    project.shell("repo", "echo v2 > default.net; echo v3 > ../own.net");
    let line = "submit --note why --wait tournament --engine rev=. --engine v1 --engine rev=main network=../own.net \
                --rounds 1 --nodes 20 --max-moves 5";
    Ran::of(service.command(line).current_dir(project.0.path("repo"))).exits(0);
    let record = &service.await_state(1, "finished")["summary"]["record"];
    assert_eq!([&record["note"], &record["repeat"]], ["why", "runner repeat runs/1"]);
    assert_eq!([&record["revisions"][0]["bench"], &record["revisions"][1]["bench"]], [1002, 1003]);
    assert!(!record.to_string().contains(service.scratch.path("").to_str().unwrap()), "{record}");
    assert!(service.page("/runs/1").contains("runner repeat runs/1"));
    assert!(service.page("/runs/1/files/uncommitted.patch").contains("-v1\n+v2\n"));
    fs::remove_dir_all(project.0.path("repo")).unwrap();
    service.scratch.run("repeat lab/runs/1").exits(0).says(SAME);
}
