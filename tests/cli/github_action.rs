//! `action.yml`, and the workflow that the manual gives for it.

use crate::common::in_repository;
use crate::common::project::Project;
use crate::common::{Ran, Scratch};

/// actionlint reads an action only through a workflow, so the documented one is checked with it,
/// and the action's own steps as the steps of another.
#[test]
#[ignore = "needs git and actionlint"]
fn the_action_passes_actionlint() {
    let read = |name| std::fs::read_to_string(in_repository(name)).unwrap();
    let (action, manual) = (read("action.yml"), read("docs/gate.md"));
    let documented = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let steps = action.split_once("  steps:\n").unwrap().1;
    // No expression may reach a script.
    let cache = ["path: ${{ runner.temp }}/chess-runner", "key: ${{ steps.source.outputs.key }}"];
    for line in steps.lines().map(str::trim_start).filter(|line| line.contains("${{")) {
        assert!(line.starts_with("GATE_") || cache.contains(&line), "{line}");
    }
    let inputs = action.split_once("\ninputs:\n").unwrap().1.split_once("\noutputs:").unwrap().0.lines();
    let inputs: String = inputs
        .filter(|line| line.ends_with(':'))
        .map(|name| format!("    {name} {{ type: string }}\n"))
        .collect();

    let project = Project::new();
    project.shell("repo", "mkdir -p .github/workflows");
    project.0.write("repo/action.yml", &action);
    project.0.write("repo/.github/workflows/use.yml", documented.replace("OWNER/REPOSITORY@COMMIT", "./"));
    let job = "jobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:\n";
    project.0.write(
        "repo/.github/workflows/steps.yml",
        format!("on:\n  workflow_call:\n    inputs:\n{inputs}{job}{steps}"),
    );
    assert_eq!(project.shell("repo", "actionlint"), "");
}

/// Runs the script of the step with this id as GitHub does, with these variables, and returns what it prints.
fn run_step(project: &Project, folder: &str, id: &str, variables: &str) -> String {
    let action = std::fs::read_to_string(in_repository("action.yml")).unwrap();
    let step = action.split_once(&format!("id: {id}\n")).unwrap().1;
    project.0.write("step.sh", step.split_once("run: |\n").unwrap().1.split("\n\n").next().unwrap());
    let script =
        format!("RUNNER_TEMP=$PWD/.. GITHUB_OUTPUT=$PWD/../output {variables} bash -eo pipefail ../step.sh");
    project.shell(folder, &script)
}

#[test]
#[ignore = "needs git and bash"]
fn a_pull_request_is_compared_with_the_base_that_it_was_merged_into() {
    let project = Project::new();
    project.shell(
        ".",
        "mkdir -p chess-runner/bin; ln -s \"$(which echo)\" chess-runner/bin/runner; cd repo
         git tag event; git checkout -qb pull; git commit -q --allow-empty -m change
         git checkout -q main; git commit -q --allow-empty -m newer
         git checkout -qb merge; git merge -q --no-ff -m 'parent of nothing' pull
         git clone -q --depth 1 \"file://$PWD\" ../shallow",
    );
    let commit = |name| project.shell("repo", &format!("git rev-parse {name}")).trim().to_owned();
    let [event, main, pull] = ["event", "main", "pull"].map(commit);
    let flags = |folder, more: &str| {
        let line = run_step(&project, folder, "gate", &format!("GATE_EVENT_BASE={event} {more}"));
        line.trim().splitn(3, ' ').nth(2).unwrap().to_owned()
    };
    let request = format!("GATE_PULL_HEAD={pull}");
    assert_eq!(flags("repo", &request), format!("--base={main}"));
    assert_eq!(flags("shallow", &request), format!("--base={main}"));
    assert_eq!(flags("repo", &format!("{request} GATE_BASE=v1 GATE_BIN=a")), "--bin=a --base=v1");
    // A push of a merge, and a job that tests the pull request's own head.
    assert_eq!(flags("repo", ""), format!("--base={event}"));
    assert_eq!(
        flags("repo", &format!("{request} GATE_CANDIDATE=pull")),
        format!("--base={event} --candidate=pull")
    );
}

#[test]
#[ignore = "needs git and bash"]
fn the_key_of_the_cached_runner_follows_its_source() {
    let project = Project::new();
    project.shell(
        ".",
        "mkdir -p action/src action/openings; cd action; touch Cargo.toml Cargo.lock build.rs src/lib.rs",
    );
    for change in ["true", "echo more > README.md", "echo more > src/lib.rs"] {
        project.shell("action", change);
        run_step(&project, "repo", "source", "GITHUB_ACTION_PATH=../action");
    }
    let output = project.0.read("output");
    let keys: Vec<_> = output.lines().collect();
    assert!(keys[0] == keys[1] && keys[1] != keys[2], "{output}");
}

#[test]
fn an_engines_output_is_never_a_workflow_command() {
    let scratch = Scratch::new();
    scratch.write_engine(
        "engine",
        "printf '::error::one\\n  ::stop-commands::two\\nsee ##[error]three\\n' >&2; exit 1",
    );
    for command in ["match", "gate"] {
        let mut command = scratch.command(&format!("{command} --engine ./engine --engine v1 --nodes 1"));
        let ran = Ran::of(command.env("GITHUB_ACTIONS", "true")).exits(4).says("::stop-commands::two");
        for line in ran.stderr.lines().filter(|line| !line.starts_with("::error title=runner gate::")) {
            assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{line}");
        }
    }
}

#[test]
fn the_gitlab_example_compares_a_merged_result_with_the_branch_that_it_was_merged_into() {
    let manual = std::fs::read_to_string(in_repository("docs/gate.md")).unwrap();
    let line = manual.lines().find_map(|line| line.trim().strip_prefix("- runner gate ")).unwrap();
    for (target, base) in [("tip", "tip"), ("", "fork")] {
        let variables =
            format!("CI_MERGE_REQUEST_DIFF_BASE_SHA=fork CI_MERGE_REQUEST_TARGET_BRANCH_SHA={target}");
        Scratch::new().shell(&format!("{variables}; echo {line}")).prints(&format!("--base {base} "));
    }
}
