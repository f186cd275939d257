//! The reusable workflow under `act`, called as the examples call it.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;
use serde_json::{Value, json};

use super::{LOSE_A_SHARD, Site, edited, source};
use crate::common::{Ran, in_repository};

/// GitHub's own actions, with the inputs that their stand-ins read.
const ACTIONS: [(&str, &str, &str); 5] = [
    ("checkout", "v7", "repository path persist-credentials"),
    ("upload-artifact", "v7", "name path overwrite include-hidden-files"),
    ("download-artifact", "v8", "name pattern path merge-multiple"),
    ("cache/restore", "v6", "path key restore-keys"),
    ("cache/save", "v6", "path key"),
];
const WORKFLOWS: [&str; 3] = ["gate.yml", "gate-wave.yml", "gate-comment.yml"];

/// What one run of `act` did.
struct Played {
    /// The result of each job by its id. A later job replaces an earlier one of the same id.
    results: BTreeMap<String, String>,
    log: String,
}

impl Played {
    #[track_caller]
    fn job(self, id: &str, result: &str) -> Self {
        assert_eq!(self.results.get(id).map(String::as_str), Some(result), "{id}:\n{}", self.log);
        self
    }

    #[track_caller]
    fn logs(self, text: &str) -> Self {
        assert!(self.log.contains(text), "no {text:?} in:\n{}", self.log);
        self
    }
}

/// Lays out the workflows for `act`, with these lines in place of the example's inputs.
fn install_workflows(site: &Site, inputs: &[&str]) {
    let scratch = &site.project.0;
    site.project.shell(
        ".",
        "mkdir -p act/.github/workflows; cd act; git init -q; git commit -q --allow-empty -m First",
    );
    for name in WORKFLOWS {
        // act looks for nested workflows beside the caller, and does not know where a called one came from. If a job
        // in a nested one fails, it drops all later jobs, even those that are to run always.
        let text = source(&format!(".github/workflows/{name}"))
            .replace("job.workflow_repository", "'OWNER/REPOSITORY'")
            .replace("job.workflow_sha", "'COMMIT'")
            .replace("name: Merge\n", "name: Merge\n        continue-on-error: true\n");
        scratch.write(&format!("act/.github/workflows/{name}"), text);
    }
    let inputs = inputs.join("\n      ");
    scratch.write(
        "act/pull_request.yml",
        edited("examples/ci/gate.yml", &[("shards: 10\n      max-time: 60m", &inputs)]),
    );
    scratch.write("act/workflow_run.yml", source("examples/ci/gate-forks.yml"));

    for (action, _, inputs) in ACTIONS {
        let names = || inputs.split(' ');
        let step = json!({
            "shell": "sh",
            "run": format!("python3 '{}' {action}", in_repository("tests/python/fake_github.py").display()),
            "env": { "WITH": "${{ toJSON(inputs) }}" },
            "id": "stand-in",
        });
        let definition = json!({
            "name": action,
            "description": action,
            "inputs": names().map(|name| (name, json!({ "default": "" }))).collect::<BTreeMap<_, _>>(),
            "outputs": { "artifact-id": { "value": "${{ steps.stand-in.outputs.artifact-id }}" } },
            "runs": { "using": "composite", "steps": [step] },
        });
        fs::create_dir_all(scratch.path(&format!("actions/{action}"))).unwrap();
        scratch.write(&format!("actions/{action}/action.yml"), definition.to_string());
    }
}

/// `token` is `writer` or `reader`, and `run` is the run's id and its attempt.
fn act(site: &Site, event: &Value, token: &str, run: (u32, u32)) -> Played {
    let scratch = &site.project.0;
    let kind = if event.get("workflow_run").is_some() { "workflow_run" } else { "pull_request" };
    scratch.write("event.json", event.to_string());
    let mut act = site.tool("act", "act");
    act.env("ACT_DISABLE_VERSION_CHECK", "1");
    act.args([kind, "--workflows", &format!("{kind}.yml"), "--eventpath", "../event.json", "--json"]);
    act.args(["--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"]);
    act.args(["--no-cache-server", "--action-offline-mode", "--no-skip-checkout"]);
    act.arg(format!("--secret=GITHUB_TOKEN={token}"));
    act.arg(format!("--local-repository=OWNER/REPOSITORY@COMMIT={}", scratch.path("act").display()));
    for (action, version, _) in ACTIONS {
        let name = format!("actions/{}", action.split('/').next().unwrap());
        act.arg(format!("--local-repository={name}@{version}={}", scratch.path(&name).display()));
    }
    act.args([
        format!("--env=GITHUB_SERVER_URL={}", site.url),
        format!("--env=GITHUB_API_URL={}/api", site.url),
        format!("--env=GITHUB_RUN_ID={}", run.0),
        format!("--env=GITHUB_RUN_ATTEMPT={}", run.1),
        "--env=GITHUB_REPOSITORY=author/engine".to_owned(),
    ]);

    let ran = Ran::of(&mut act);
    let mut played = Played { results: BTreeMap::new(), log: ran.stderr };
    for line in ran.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let field = |name: &str| line[name].as_str().unwrap_or_default().trim_end().to_owned();
        played.log += &format!("[{}] {}\n", field("job"), field("msg"));
        if line.get("jobResult").is_some() {
            played.results.insert(field("jobID"), field("jobResult"));
        }
    }
    played
}

/// A new run has no artifacts, and "Re-run all jobs" deletes them.
fn delete_artifacts(site: &Site) {
    fs::remove_dir_all(site.project.0.path("github/artifacts")).unwrap();
}

#[test]
#[ignore = "needs root and act"]
fn a_gain_passes_despite_a_lost_and_a_damaged_shard_and_is_not_played_again() {
    let site = Site::new("random", "v1");
    install_workflows(&site, &["shards: 3", "config: gate.toml"]);
    let damage = "case \"$*\" in merge*-1-2*) for file in parts/*-1-2/*; do echo rubbish > $file; done; esac";
    site.before_runner(&format!("{LOSE_A_SHARD}\n{damage}"));
    // With no release, runner is built.
    site.project.shell("github", "mv release unreleased");
    act(&site, &site.pull_request("author/engine"), "writer", (1, 1))
        .job("verdict", "success")
        .logs("part-1-1-1-2 was refused");
    assert!(site.calls("shard") >= 6);
    assert_eq!(site.calls("cargo"), 1);
    site.assert_as_local("github/artifacts/gate-run");
    assert!(site.project.0.read("github/artifacts/gate-report.html/gate-report.html").contains("<html"));
    let writes = site.project.0.read("github/writes");
    assert!(writes.starts_with("POST") && writes.matches("still playing").count() >= 2, "{writes}");

    site.push_empty_commit();
    site.project.shell("github", "mv unreleased release");
    site.before_runner("");
    delete_artifacts(&site);
    act(&site, &site.pull_request("author/engine"), "writer", (2, 1)).job("verdict", "success");
    assert_eq!(["cargo", "gate", "shard"].map(|command| site.calls(command)), [0; 3]);
    let [comment] = &site.comments()[..] else { panic!("{:?}", site.comments()) };
    for text in ["runner gate: passed", "passed (H1)", "/runs/2/artifacts/77", &site.commit("change")] {
        assert!(comment.contains(text), "no {text:?} in {comment}");
    }
}

#[test]
#[ignore = "needs root and act"]
fn a_fork_s_loss_runs_out_of_time_then_fails_in_a_rerun_and_gets_its_comment() {
    let site = Site::new("v1", "random");
    install_workflows(&site, &["shards: 2", "config: gate.toml", "max-time: 20s"]);
    let event = site.pull_request("stranger/engine");
    site.before_runner(LOSE_A_SHARD);
    act(&site, &event, "reader", (1, 1)).job("verdict", "failure").logs("### runner gate: no verdict");

    site.before_runner("");
    delete_artifacts(&site);
    act(&site, &event, "reader", (1, 2)).job("verdict", "failure").logs("### runner gate: failed");
    assert_eq!(site.calls("gate"), 0);
    site.assert_as_local("github/artifacts/gate-run");
    assert_eq!(site.project.0.read("github/writes"), "");

    act(&site, &Site::run_completed(&event), "writer", (9, 1)).job("write", "success");
    let [comment] = &site.comments()[..] else { panic!("{:?}", site.comments()) };
    assert!(comment.contains("failed (H0)") && comment.contains("/runs/1/artifacts/77"), "{comment}");
    assert!(!comment.contains("::error"), "{comment}");
}

#[test]
#[ignore = "needs root and act"]
fn a_broken_build_fails_the_verdict_and_the_comment_says_why() {
    let site = Site::new("v1", "v2");
    install_workflows(&site, &["build: echo 'no \"such\" $(header)' >&2; false", "bin: mine"]);
    act(&site, &site.pull_request("author/engine"), "writer", (1, 1))
        .job("prepare", "failure")
        .job("verdict", "failure");
    let [comment] = &site.comments()[..] else { panic!("{:?}", site.comments()) };
    assert!(comment.contains("did not finish") && comment.contains("no \"such\" $(header)"), "{comment}");
    assert!(!site.project.0.path("github/caches").exists());
}

/// act enforces no permissions, so they are checked in the text.
#[test]
fn only_the_comment_s_job_can_write_and_no_expression_reaches_a_shell() {
    let job_start = Regex::new(r"(?m)^  [\w-]+:\n").unwrap();
    let mut playing_jobs = 0;
    for name in WORKFLOWS {
        let text = source(&format!(".github/workflows/{name}"));
        for line in text.lines().filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("run:")) {
            // A script of several lines would escape this check.
            assert!(!line.contains("${{") && !line.trim().starts_with(['|', '>']), "{line}");
        }
        assert_eq!(
            text.matches("actions/checkout@").count(),
            text.matches("persist-credentials: false").count()
        );
        let jobs = text.split_once("\njobs:\n").unwrap().1;
        if name == "gate-comment.yml" {
            assert_eq!(jobs.matches("uses:").count(), 1);
            assert!(jobs.contains("repository: ${{ job.workflow_repository || 'unknown' }}"));
            continue;
        }
        for job in job_start.split(jobs).filter(|job| job.contains("    steps:\n")) {
            assert!(
                job.contains("permissions: {}\n") || job.contains("permissions: { contents: read }\n"),
                "{job}"
            );
            playing_jobs += 1;
        }
    }
    assert_eq!(playing_jobs, 4);
}

#[test]
fn the_waves_form_the_chain_that_the_script_expects() {
    let workflow = source(".github/workflows/gate.yml");
    let waves = workflow.matches("gate-wave.yml").count();
    assert!(source(".github/scripts/gate.py").contains(&format!("\nWAVES = {waves}\n")));
    let names: Vec<_> =
        ["prepare".to_owned()].into_iter().chain((1..=waves).map(|n| format!("wave-{n}"))).collect();
    assert!(workflow.contains(&format!("needs: [{}]\n    if: always()\n", names.join(", "))));
    assert!(source(".github/workflows/gate-wave.yml").contains("needs: shard\n    if: always()\n"));
    for pair in names.windows(2) {
        let job: Vec<_> =
            workflow.split_once(&format!("\n  {}:\n", pair[1])).unwrap().1.lines().take(5).collect();
        assert_eq!(job[0].trim(), format!("needs: {}", pair[0]));
        assert_eq!(job.concat().matches(&format!("needs.{}.outputs.state", pair[0])).count(), 2);
    }
}

#[test]
fn the_manual_shows_the_example_and_every_input() {
    let (manual, workflow) = (source("docs/ci.md"), source(".github/workflows/gate.yml"));
    assert!(manual.contains(source("examples/ci/gate.yml").split_once('\n').unwrap().1));
    let inputs = Regex::new(r"(?m)^      ([\w-]+):\n        description").unwrap();
    let inputs: Vec<_> = inputs.captures_iter(&workflow).map(|found| format!("`{}`", &found[1])).collect();
    assert!(inputs.len() > 5);
    for input in inputs {
        assert!(manual.contains(&input), "{input}");
    }
}
