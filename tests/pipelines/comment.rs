//! The script that writes the comment, given results that a fork's run could have made up.

use std::fs;

use serde_json::{Value, json};

use super::Site;
use crate::common::{Ran, in_repository};

/// Runs the script as it runs after a workflow run that left `state` as its result.
fn comment(site: &Site, event: &Value, state: &Value) -> Ran {
    let scratch = &site.project.0;
    fs::create_dir_all(scratch.path("github/artifacts/gate-comment")).unwrap();
    scratch.write("github/artifacts/gate-comment/state.json", state.to_string());
    scratch.write("event.json", Site::run_completed(event).to_string());
    let mut script = site.tool("python3", ".");
    script.arg("-B").arg(in_repository(".github/scripts/comment.py"));
    Ran::of(script.envs([("NAME", "gate"), ("GITHUB_TOKEN", "writer"), ("GITHUB_EVENT_PATH", "event.json")]))
}

#[test]
#[ignore = "needs root and Python"]
fn only_its_own_comment_is_updated_and_the_text_stays_quoted() {
    let site = Site::new("v1", "v2");
    let event = site.pull_request("stranger/engine");
    let lookalike = "<!-- runner gate -->\nMine";
    let others: Vec<_> =
        (1..=120).map(|id| json!({ "id": id, "user": { "login": "a" }, "body": lookalike })).collect();
    site.project.0.write("github/comments.json", json!(others).to_string());

    comment(&site, &event, &json!({ "pull": 7, "status": "passed", "text": "long ".repeat(20_000) }))
        .exits(0);
    assert!(site.comments()[120].len() < 7000);
    comment(&site, &event, &json!({ "pull": 7, "status": "failed", "text": "````\n@all" })).exits(0);
    let comments = site.comments();
    assert_eq!(comments[..comments.len() - 1], [lookalike; 120]);
    assert!(comments[120].contains(": failed\n\n`````text\n````\n@all\n`````\n"), "{}", comments[120]);
}

#[test]
#[ignore = "needs root and Python"]
fn a_result_that_is_malformed_out_of_date_or_for_another_pull_request_is_not_written() {
    let site = Site::new("v1", "v2");
    // The same commit and branch, in the repository itself.
    let other = site.pull_request("author/engine");
    site.project.0.write("github/pull-8.json", other["pull_request"].to_string());
    let event = site.pull_request("stranger/engine");
    for (state, reason) in [
        (json!({ "pull": 8, "status": "passed" }), "pull request 8 does not belong to the run"),
        (json!({ "pull": "7/files", "status": "passed" }), "pull is not a whole number"),
        (json!({ "pull": 7, "status": "passed", "report": "1) @all" }), "report is not a whole number"),
        (json!({ "pull": 7, "status": "@all" }), "no known status"),
        (json!([7]), "not a JSON object"),
    ] {
        comment(&site, &event, &state).exits(1).says(reason);
    }
    site.push_empty_commit();
    site.pull_request("stranger/engine");
    comment(&site, &event, &json!({ "pull": 7, "status": "passed" })).exits(0).prints("a newer commit");
    assert_eq!(site.project.0.read("github/writes"), "");
}
