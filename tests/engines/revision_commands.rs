//! Revisions in each command that plays.

use std::fs::{self, File};

use rustix::process::Signal;

use crate::common::project::Project;
use crate::common::{Running, Scratch, eventually};

const BUILD: &str = "--build true --bin serve.sh";

#[test]
#[ignore = "needs git"]
fn revisions_join_a_tournament_and_play_themselves() {
    let project = Project::plain();
    project.commit("", "first");
    project.commit("touch more", "second");
    let rounds = format!("tournament --base HEAD^ {BUILD} --engine random --anchor base=100 --rounds 1");
    let rest = "--nodes 20 --max-moves 5 --cache ../cache --out ../rounds";
    project.0.shell(&format!("cd repo; \"$0\" {rounds} {rest}")).exits(0).says("candidate (");
    assert_eq!(project.0.rows("rounds").len(), 6);
    project.play(&format!("tournament {BUILD} --engine random")).exits(0).says(") vs random");
    project.play(&format!("selfplay --candidate HEAD^ {BUILD} --out ../data")).exits(0).says("candidate (");
    project.0.run("resume data --games 4").exits(0);
}

/// There is no repository here, so a command that went on to build would fail in other words.
#[test]
fn bad_usage_is_refused_before_any_build() {
    let scratch = Scratch::new();
    scratch.run("match --games 2 --nodes 20 --out used").exits(0);
    scratch.write("bad.epd", "8/8/8 w - -\n");
    for (line, cause) in [
        ("match --candidate HEAD", "give --base"),
        ("match --base HEAD --engine v1", "--engine rev=REV"),
        ("match --base HEAD --out used", "already holds a run"),
        ("match --base HEAD --each nodes=0", "at least 1"),
        ("match --base HEAD --alpha 0.1", "--sprt"),
        ("match --base HEAD --nodes 5 --soft-nodes 5", "one node limit"),
        ("match --base HEAD --syzygy nowhere", "yzygy"),
        ("gate", "give either --base"),
        ("gate --base HEAD --each colour=red", "colour="),
        ("gate --base HEAD --openings bad.epd", "bad.epd, line 1"),
        ("tournament --candidate HEAD", "two or more engines"),
        ("tournament --base HEAD --engine v1 --anchor nobody=0", "nobody"),
        ("selfplay --base HEAD", "--base"),
        ("selfplay --candidate HEAD --engine v1", "give either --engine"),
    ] {
        scratch.run(line).exits(2).says(cause);
    }
}

#[test]
#[ignore = "needs git"]
fn a_match_can_be_interrupted_in_its_build_and_holds_its_builds() {
    let project = Project::plain();
    project.commit("", "first");
    let start = |flags: &str| {
        let mut command = project.0.command(&format!("match --base HEAD --bin serve.sh --nodes 20 {flags}"));
        Running(command.current_dir(project.0.path("repo")).spawn().ok())
    };
    let began = project.0.path("began");
    let running = start(&format!("--cache ../other --build 'touch {}; sleep 600'", began.display()));
    eventually("the build", || began.exists());
    running.signal(Signal::INT);
    running.wait().exits(130);

    let running = start("--cache ../cache --build true --games 1000000 --concurrency 1 --out ../run");
    project.0.await_games("run", 2);
    let slot = fs::read_dir(project.0.path("cache")).unwrap().next().unwrap().unwrap().path();
    assert!(File::open(slot).unwrap().try_lock().is_err());
    running.signal(Signal::INT);
    running.wait().exits(130);
}
