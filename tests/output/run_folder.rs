//! The folder that a run writes: its records agree, and they stay whole.

use serde_json::json;

use crate::common::audit::{audit, read_pgn};
use crate::common::{Scratch, in_repository};

#[test]
fn the_main_job_leaves_a_folder_that_git_ignores() {
    let scratch = Scratch::new();
    scratch.run("match --games 19").exits(0).prints("v3 vs v2").prints("Elo").says("seed");
    let folder = std::fs::read_dir(scratch.path("results")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(audit(&folder)["games"], 20);
    assert_eq!(std::fs::read_to_string(folder.join(".gitignore")).unwrap(), "*\n");
}

#[test]
fn the_example_run_reads_back() {
    let summary = audit(&in_repository("results/example"));
    let again = Scratch::new().json("match --engine v2 --engine v1 --games 20 --nodes 1000 --seed 1");
    assert_eq!(summary["fingerprint"], again["fingerprint"]);
}

#[test]
fn a_folder_that_holds_a_run_is_never_overwritten() {
    let scratch = Scratch::new();
    scratch.json("match --games 2 --depth 1 --out run");
    let before = scratch.read("run/games.pgn");
    scratch.run("match --games 4 --depth 1 --out run").exits(2).says("already holds a run");
    assert_eq!(scratch.read("run/games.pgn"), before);
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    let summary =
        scratch.json(r#"match --engine v1 'name==1+1 <b>"x"' --engine v1 --games 2 --depth 1 --out run"#);
    assert_eq!(summary["engines"][0], r#"=1+1 <b>"x""#);
    assert_eq!(scratch.rows("run")[0]["white"], r#"'=1+1 <b>"x""#);
    assert_eq!(read_pgn(&scratch.path("run/games.pgn"))[0].tags["White"], r#"=1+1 <b>"x""#);
    assert_eq!(
        scratch.json("match --engine v1 --engine v1 --games 2 --depth 1")["engines"],
        json!(["v1", "v1-2"])
    );
}

#[test]
fn a_full_disk_leaves_whole_games() {
    let scratch = Scratch::new();
    scratch
        .shell(r#"ulimit -f 400; exec "$0" match --games 100000 --nodes 300 --out run"#)
        .exits(4)
        .says("cannot write");
    assert_eq!(read_pgn(&scratch.path("run/games.pgn")).len(), scratch.rows("run").len());
}
