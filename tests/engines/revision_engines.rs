//! `--engine rev=`.

use serde_json::json;

use crate::common::Scratch;
use crate::common::project::{Project, networks};

#[test]
#[ignore = "needs git"]
fn each_revision_has_its_own_options_limits_and_network() {
    let project = Project::with_network();
    project.shell("repo", "git tag old; echo v3 > ../own.net");
    project.commit("echo v2 > default.net", "Bench: 1002");
    project.0.write_script("given", &format!("exec '{}' uci v1", crate::common::RUNNER));
    let engines = "--engine rev=main option.Hash=2 nodes=30 --engine ../given --engine rev=old --engine rev=old network=../own.net";
    project.play(&format!("tournament {engines} --each option.Hash=1 --out ../run")).exits(0);
    assert_eq!(networks(&project.0.path("run")), ["v2", "v1", "v1", "v3"]);
    let manifest = project.0.read_json("run/run.json");
    let each = |pointer: &str, list: &serde_json::Value| {
        json!(Vec::from_iter(list.as_array().unwrap().iter().map(|it| it.pointer(pointer))))
    };
    assert_eq!(each("/name", &manifest["engines"]), json!(["main", "given", "old", "old-2"]));
    assert_eq!(each("/options/0/1", &manifest["engines"]), json!(["2", "1", "1", "1"]));
    assert_eq!(each("/limits/nodes", &manifest["engines"]), json!([30, 20, 20, 20]));
    assert_eq!(each("/engine", &manifest["record"]["revisions"]), json!(["main", "old", "old-2"]));
    project
        .play("match --engine v1 --engine rev=old --out ../second")
        .exits(0)
        .says("v1 (20 nodes) vs old (20 nodes)");
}

#[test]
#[ignore = "needs git"]
fn a_range_is_each_commit_that_builds() {
    let project = Project::with_network();
    project.commit("echo v2 > default.net", "second");
    project.commit("git mv default.net away", "broken");
    project.shell("repo", "git mv away default.net; echo 'all: default.net' >> Makefile");
    project.commit("echo v3 > default.net", "fourth");
    project.commit("git rm -q default.net", "does not build");
    project.commit("echo random > default.net", "sixth");
    let hash = |name: &str| project.shell("repo", &format!("git rev-parse {name}"));
    let ran = project.play("tournament --engine rev=HEAD~3..HEAD --engine rev=HEAD~4 --out ../run").exits(0);
    ran.says(&format!("warning: {:.8}", hash("HEAD^")));
    assert_eq!(networks(&project.0.path("run")), ["v3", "random", "v2"]);
    let history = project.0.read_json("run/summary.json")["record"]["history"].clone();
    let [older, newer]: [String; 2] = serde_json::from_value(history).unwrap();
    assert!(hash("HEAD~2").starts_with(&older) && hash("HEAD").starts_with(&newer) && newer.len() >= 8);

    project
        .play("tournament --engine rev=HEAD..HEAD~2 --engine v1")
        .exits(2)
        .says("give the older revision first");
    project.play("tournament --engine rev=HEAD~2...HEAD").exits(2).says("is not a range of commits");
    project
        .play("tournament --engine rev=HEAD~2..HEAD^ --engine v1")
        .exits(4)
        .says("no commit of HEAD~2..HEAD^ builds");
    project.play("match --engine rev=HEAD~3..HEAD").exits(2).says("two engines");
}

#[test]
#[ignore = "needs git and make"]
fn a_commit_of_a_range_that_does_not_start_or_has_a_wrong_bench_is_passed_over() {
    let project = Project::with_network();
    for (network, message) in
        [("v2", "Bench: 1002"), ("nonsense", "Dies"), ("v3", "Bench: 1002"), ("v1", "Last")]
    {
        project.commit(&format!("echo {network} > default.net"), message);
    }
    project
        .play("tournament --engine rev=HEAD~4..HEAD --out ../run")
        .exits(0)
        .says("did not start")
        .says("counts 1003 nodes");
    assert_eq!(networks(&project.0.path("run")), ["v2", "v1"]);
}

#[test]
fn words_that_would_be_ignored_are_refused() {
    let scratch = Scratch::new();
    for (line, cause) in [
        ("match --each rev=main", "give it with --engine"),
        ("match --engine v1 rev=main --engine v2", "once for each engine"),
        ("match --engine rev=main rev=old --engine v2", "once for each engine"),
        ("match --engine v1 network=a.nnue --engine rev=main", "option.EvalFile"),
        ("match --each network=a.nnue", "option.EvalFile"),
        ("match --engine rev= --engine v1", "needs a revision"),
        ("match --base v1..v2", "--engine rev=A..B"),
        ("match --each Hash=16", "write option.Hash=16"),
        ("bisect", "--good"),
        ("bisect --good v1 --engine v2", "--each"),
    ] {
        scratch.run(line).exits(2).says(cause);
    }
}
