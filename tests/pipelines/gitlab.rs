//! The GitLab pipeline under `gitlab-ci-local`, with each job in a folder of its own.

use super::{LOSE_A_SHARD, Site, edited};
use crate::common::Ran;

fn pipeline(site: &Site) -> Ran {
    let mut tool = site.tool("gitlab-ci-local", "repo");
    tool.args(["--file", "../pipeline.yml", "--force-shell-executor", "--shell-isolation", "--no-color"]);
    tool.arg("--no-artifacts-to-source");
    for (name, value) in [
        ("CI_PIPELINE_SOURCE", "merge_request_event"),
        ("CI_MERGE_REQUEST_IID", "7"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &site.commit("main")),
        ("GATE_FLAGS", "--config gate.toml"),
    ] {
        tool.args(["--variable", &format!("{name}={value}")]);
    }
    Ran::of(&mut tool)
}

fn site(base: &str, candidate: &str) -> Site {
    let site = Site::new(base, candidate);
    let scratch = &site.project.0;
    scratch.write("pipeline.yml", edited("examples/ci/gitlab-ci.yml", &[("parallel: 10", "parallel: 2")]));
    let repositories = scratch.path("github/repositories/");
    scratch.write(
        "home/.gitconfig",
        format!("[url \"{}\"]\ninsteadOf = https://github.com/\n", repositories.display()),
    );
    site
}

#[test]
#[ignore = "needs root and gitlab-ci-local"]
fn a_gain_passes_despite_a_lost_shard() {
    let site = site("random", "v1");
    site.before_runner(LOSE_A_SHARD);
    pipeline(&site).exits(0).prints("PASS  gate-verdict");
    assert!((4..8).contains(&site.calls("shard")), "{}", site.project.0.read("calls"));
    site.assert_as_local("repo/.gitlab-ci-local/artifacts/gate-verdict/gate/run");
}

#[test]
#[ignore = "needs root and gitlab-ci-local"]
fn a_loss_ends_the_pipeline_and_fails_again_without_a_game() {
    let site = site("v1", "random");
    pipeline(&site).exits(1).prints("failed (H0)").prints("FAIL  gate-merge-1");
    site.push_empty_commit();
    site.before_runner("");
    pipeline(&site).exits(1).prints("Gate failed: H0");
    assert_eq!((site.calls("gate"), site.calls("shard")), (0, 0));
}
