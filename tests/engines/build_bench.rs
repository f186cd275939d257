//! The check of a build against its commit's `Bench: N` line.

use rustix::process::Signal;

use crate::common::project::Project;
use crate::common::{Ran, Running, eventually};

const BUILD: &str = "--build true --bin serve.sh";

#[test]
#[ignore = "needs git"]
fn a_wrong_bench_stops_the_run_and_a_right_one_runs_once() {
    let project = Project::plain();
    let runs = project.0.path("runs");
    project
        .0
        .write("repo/bench.sh", format!("echo run >> '{}'; echo 1234567 nodes 9 nps >&2", runs.display()));
    project.commit("", "right\n\nbench 1,234,567");
    project.commit("touch more", "wrong\n\nBench: 42");
    for command in ["match", "gate"] {
        let ran = project.play(&format!("{command} --base HEAD^ {BUILD}")).exits(4).says("--no-bench-check");
        let ran = ran.says("the candidate's bench counts 1234567 nodes").says("Building the candidate");
        assert!(!ran.stderr.contains("base's bench counts"), "{ran:?}");
    }
    project.play(&format!("match --base HEAD^ {BUILD} --no-bench-check")).exits(0);

    assert_eq!(project.0.read("runs"), "run\nrun\nrun\n");

    // The message says nothing about a changed working tree, whose bench is only counted.
    project.shell("repo", "touch uncommitted");
    for _ in 0..2 {
        let ran = project.play(&format!("match --base HEAD^ {BUILD}")).exits(0).prints("bench 1234567");
        assert!(!ran.stderr.contains("bench"), "{ran:?}");
    }
    assert_eq!(project.0.read("runs"), "run\nrun\nrun\nrun\n");
}

#[test]
#[ignore = "needs git"]
fn a_side_whose_network_is_replaced_is_not_checked() {
    let project = Project::plain();
    project.0.write_engine("repo/serve.sh", "[ \"$1\" = bench ] && exec echo 7 nodes");
    project.commit("touch net", "Bench: 42");
    project.play(&format!("selfplay {BUILD}")).exits(4);
    project.play(&format!("selfplay {BUILD} --each option.EvalFile=net")).exits(0);
    let with_variable = |path| Ran::of(project.briefly(&format!("selfplay {BUILD}")).env("EVALFILE", path));
    with_variable("net").exits(2).says("neither the source nor the build command mentions it");
    project.commit("echo EVALFILE > source", "Bench: 42");
    with_variable("net").exits(0).says("Not checking the candidate's bench");
    with_variable("typo").exits(2).says("no such file");
    project.play("selfplay --bin serve.sh --build 'true EVALFILE=missing'").exits(4).says("bench counts 7");
}

#[test]
#[ignore = "needs git"]
fn a_bench_without_a_count_is_warned_of() {
    let project = Project::plain();
    project.commit("echo 'echo no network; exit 3' > bench.sh", "Bench: 42");
    let warning = "bench printed no node count and exited with code 3";
    project.play(&format!("selfplay {BUILD} --out ../run")).exits(0).says(warning);
    assert!(project.0.json("resume run --games 4")["warnings"].to_string().contains(warning));
}

#[test]
#[ignore = "needs git"]
fn both_benches_run_at_once_and_end_at_ctrl_c() {
    let project = Project::plain();
    let (pids, go) = (project.0.path("pids"), project.0.path("go"));
    let (pids, go) = (pids.display(), go.display());
    project.0.write(
        "repo/bench.sh",
        format!("[ -e '{go}' ] || {{ sleep 600 & echo $! >> '{pids}'; wait; }}; echo 7 nodes"),
    );
    project.0.write("pids", "");
    project.commit("", "Bench: 7");
    project.commit("touch more", "Bench: 7");
    let line = format!("match --base HEAD^ {BUILD}");
    let running = Running(project.briefly(&line).spawn().ok());
    eventually("both benches", || project.0.read("pids").lines().count() == 2);
    running.signal(Signal::INT);
    running.wait().exits(130);
    for pid in project.0.read("pids").lines() {
        let status = format!("/proc/{pid}/stat");
        eventually("its end", || std::fs::read_to_string(&status).map_or(true, |stat| stat.contains(") Z")));
    }

    project.0.write("go", "");
    let again = project.play(&line).exits(0).says("Checking the base's bench");
    assert!(!again.stderr.contains("'s bench printed"), "{again:?}");
}
