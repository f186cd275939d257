//! `examples/starter`, copied out as an author would, and taken through the manual's tutorial.

use std::fs;

use crate::common::project::Project;
use crate::common::{Ran, Scratch, in_repository};

#[test]
#[ignore = "needs git, and builds the starter three times"]
fn the_starter_is_a_working_engine_project() {
    let project = Project(Scratch::exclusive());
    let (starter, root) = (in_repository("examples/starter"), in_repository(""));
    let copy = format!(
        "mkdir repo; tar -c --exclude target -C '{}' . | tar -x -C repo; git init -qb main repo",
        starter.display()
    );
    project.shell(".", &copy);
    let manifest = project.0.read("repo/Cargo.toml");
    project.0.write("repo/Cargo.toml", manifest.replace("../..", root.to_str().unwrap()));
    project.commit("cargo build --quiet --offline --release --target-dir target", "Start");
    let run = |line: &str| {
        let mut command = project.0.command(line);
        Ran::of(command.current_dir(project.0.path("repo")).env("XDG_CACHE_HOME", project.0.path("cache")))
    };

    let ways = [
        "lib=target/release/libstarter.so",
        "lib=target/release/libstarter.so isolate=on",
        "target/release/starter",
    ];
    let fingerprints = ways.map(|engine| {
        run(&format!("match --engine {engine} --engine v2 --nodes 500 --games 20 --seed 1 --json"))
            .exits(0)
            .json()["fingerprint"]
            .clone()
    });
    assert!(fingerprints[0] == fingerprints[1] && fingerprints[0] == fingerprints[2]);
    for engine in [ways[0], ways[2]] {
        run(&format!("check {engine}")).exits(0).prints("0 failed");
    }

    let tutorial = fs::read_to_string(in_repository("docs/starter.md")).unwrap();
    let change = tutorial.split("```rust\n").nth(1).unwrap().split("```").next().unwrap();
    let (search, place) = (project.0.read("repo/src/search.rs"), "if ply > 0 && self.can_pass(");
    project.0.write("repo/src/search.rs", search.replace(place, &format!("{change}{place}")));
    project.commit("", "Prune");
    let test = tutorial.lines().find_map(|line| line.strip_prefix("runner match --base HEAD^ ")).unwrap();
    run(&format!("match --base HEAD^ {test} --seed 1")).exits(0).prints("H1");
    run("gate --base HEAD^ --games 2").exits(3).says("Using the cached build of the base");
}
