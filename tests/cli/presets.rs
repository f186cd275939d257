//! `--preset`, alone and in a chain.

use super::repository_file::run_in;
use crate::common::Scratch;
use crate::common::project::Project;

const PRESETS: &str = "seed = 1\nsprt = [0, 200]\n[presets.stc]\nnodes = 50\n[presets.ltc]\nnodes = 70\n";

#[test]
fn the_built_in_presets_are_clocks_that_another_limit_replaces() {
    let scratch = Scratch::new();
    scratch.write("own.toml", "nodes = 5\n[presets.ltc]\nseed = 8");
    let play = |flags| scratch.run(&format!("match --games 2 --max-moves 1 {flags}"));
    play("--preset stc").exits(0).says("From the preset stc: --tc 8+0.08").says("(8+0.08)");
    play("--preset ltc --config own.toml").exits(0).says("(40+0.4)").says("seed 8");
    play("--preset ltc --nodes 9").exits(0).says("(9 nodes)");
    play("--preset blitz").exits(2).says("no preset `blitz`; it has ltc, stc");
}

#[test]
fn a_chain_goes_on_only_after_a_pass_and_prints_the_last_runs_json() {
    let scratch = Scratch::new();
    scratch.write("chain.toml", PRESETS);
    let chain = |flags| scratch.run(&format!("match --config chain.toml --preset stc,ltc --json {flags}"));
    let last =
        chain("--engine v2 --engine random --out won").exits(0).says("(50 nodes)").says("(70 nodes)").json();
    assert_eq!(last["fingerprint"], scratch.read_json("won/ltc/summary.json")["fingerprint"]);
    assert_ne!(last["fingerprint"], scratch.read_json("won/stc/summary.json")["fingerprint"]);

    let last = chain("--engine random --engine v2 --out lost").exits(1).says("Not played").json();
    assert_eq!(last["fingerprint"], scratch.read_json("lost/stc/summary.json")["fingerprint"]);
    assert!(!scratch.path("lost/ltc").exists());
}

#[test]
fn a_chain_that_could_not_end_plays_nothing() {
    let scratch = Scratch::new();
    let more = "[presets.book]\nopenings = 'absent.epd'\n[presets.pair]\nengine = ['v1', 'v2']\n[presets.other]\nbin = 'b'\n";
    scratch.write("chain.toml", format!("{PRESETS}{more}"));
    for (flags, cause) in [
        ("stc,ltc --sprt off", "add --sprt"),
        ("stc,ltc --prepare", "one preset"),
        ("stc,xtc", "no preset `xtc`"),
        ("stc,book", "absent.epd"),
        ("stc,pair", "different engines"),
        ("stc,other --base main", "or builds"),
    ] {
        scratch.run(&format!("match --config chain.toml --preset {flags}")).exits(2).says(cause);
    }
    assert!(!scratch.path("results").exists());
}

#[test]
#[ignore = "needs git"]
fn an_edit_during_the_first_run_does_not_reach_the_second() {
    let project = Project::plain();
    project.commit("sed -i s/v1$/random/ serve.sh; touch edit.sh", "weak");
    // The build of the working tree's copy stands in for an author who goes on editing.
    let edit = format!("sed -i s/v2$/random/ '{}'", project.0.path("repo/serve.sh").display());
    project.0.write("repo/edit.sh", edit);
    project.0.write(
        "repo/runner.toml",
        format!("base = 'main'\nbuild = 'sh edit.sh'\nbin = 'serve.sh'\n{PRESETS}"),
    );
    project.shell("repo", "sed -i s/random$/v2/ serve.sh");
    run_in(&project, "repo", "match --preset stc,ltc", &[]).exits(0).says("(70 nodes)");
    assert!(project.0.read("repo/serve.sh").ends_with("random\n"));
}
