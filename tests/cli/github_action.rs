//! `action.yml` and `install/action.yml`, and the workflows that the manual gives for them.

use std::fs;
use std::process::Command;

use crate::common::project::Project;
use crate::common::service::Service;
use crate::common::{RUNNER, Ran, Scratch, in_repository};

fn read(name: &str) -> String {
    fs::read_to_string(in_repository(name)).unwrap()
}

fn steps_of(action: &str) -> String {
    read(action).split_once("  steps:\n").unwrap().1.into()
}

fn inputs_of(action: &str) -> Vec<String> {
    let action = read(action);
    let lines = action.split_once("\ninputs:\n").unwrap().1.split_once("\noutputs:").unwrap().0.lines();
    lines.filter_map(|line| Some(line.trim().strip_suffix(':')?.to_owned())).collect()
}

/// actionlint reads an action only through a workflow, so the documented ones are checked with it,
/// and each action's own steps as the steps of another.
#[test]
#[ignore = "needs git and actionlint"]
fn the_actions_pass_actionlint() {
    let project = Project::new();
    project.shell("repo", "mkdir -p .github/workflows install");
    let add =
        |name: String, text: String| project.0.write(&format!("repo/.github/workflows/{name}.yml"), text);
    let job = "jobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:\n";

    for (place, action) in ["action.yml", "install/action.yml"].into_iter().enumerate() {
        let steps = steps_of(action);
        for script in steps.split("run:").skip(1).map(|rest| rest.split("\n\n").next().unwrap()) {
            assert!(!script.contains("${{"), "an expression reaches this script: {script}");
        }
        let inputs: String =
            inputs_of(action).iter().map(|name| format!("      {name}: {{ type: string }}\n")).collect();
        project.0.write(&format!("repo/{action}"), read(action));
        add(format!("steps-{place}"), format!("on:\n  workflow_call:\n    inputs:\n{inputs}{job}{steps}"));
    }

    let manual = read("docs/gate.md") + &read("docs/platforms.md");
    let examples = manual.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned());
    let examples: Vec<_> = examples
        .chain([read("examples/starter/.github/workflows/gate.yml")])
        .filter(|text| text.contains("OWNER/REPOSITORY@") || text.contains("OWNER/REPOSITORY/install@"))
        .collect();
    assert!(examples.len() >= 4);
    for (place, text) in examples.iter().enumerate() {
        let text = text.replace("OWNER/REPOSITORY@COMMIT", "./");
        add(format!("use-{place}"), text.replace("OWNER/REPOSITORY/install@COMMIT", "./install"));
    }
    assert_eq!(project.shell("repo", "actionlint"), "");
}

#[test]
fn the_gate_action_installs_as_the_install_action_does() {
    let steps = steps_of("install/action.yml").replace("/install.sh", "/install/install.sh");
    assert!(steps_of("action.yml").contains(&steps.replace("inputs.repository || ", "")));
}

/// The step of `action.yml` with this id, as GitHub runs it. Each value is that of an expression in the step's `env`.
fn step(project: &Project, folder: &str, id: &str, values: &[(&str, &str)]) -> Command {
    let steps = steps_of("action.yml");
    let step = steps.split_once(&format!("id: {id}\n")).unwrap().1.split("\n\n").next().unwrap();
    let (head, script) = step.split_once("run: |\n").unwrap();
    project.0.write("step.sh", script);
    let mut bash = Command::new("bash");
    bash.args(["-eo", "pipefail"]).arg(project.0.path("step.sh")).current_dir(project.0.path(folder));
    bash.env("RUNNER_TEMP", project.0.path("")).env("XDG_CACHE_HOME", project.0.path("cache"));
    bash.env("GITHUB_OUTPUT", project.0.path("output")).env("GITHUB_STEP_SUMMARY", project.0.path("summary"));

    let value = |name: &str| values.iter().rfind(|(known, _)| *known == name).map_or("", |(_, value)| value);
    let all_of = |names: &str| names.split(" && ").map(value).reduce(|a, b| if a.is_empty() { a } else { b });
    for (variable, expression) in head.lines().filter_map(|line| line.trim().split_once(": ${{ ")) {
        let choices = expression.strip_suffix(" }}").unwrap().split(" || ");
        bash.env(variable, choices.filter_map(all_of).find(|value| !value.is_empty()).unwrap_or(""));
    }
    bash
}

const PROGRAM: &str = "steps.download.outputs.program";
const EVENT_BASE: &str = "github.event.pull_request.base.sha";

/// Runs the gate's step with a `runner` that prints its arguments but `--out`, each in brackets, and any token.
fn call(project: &Project, folder: &str, values: &[(&str, &str)]) -> Ran {
    let script = "for word; do case $word in --out=*) ;; *) printf '[%s]' \"$word\";; esac; done >&2
                  printf %s \"$CHESS_RUNNER_TOKEN\" >&2";
    project.0.write("runner", format!("#!/bin/sh\n{script}\n"));
    project.shell(".", "chmod +x runner");
    let values = [&[(PROGRAM, "../runner"), (EVENT_BASE, "old")], values].concat();
    Ran::of(&mut step(project, folder, "gate", &values))
}

#[test]
#[ignore = "needs git and bash"]
fn a_pull_request_is_compared_with_the_base_that_it_was_merged_into() {
    let project = Project::new();
    project.shell(
        "repo",
        "git checkout -qb pull; git commit -q --allow-empty -m change
         git checkout -q main; git commit -q --allow-empty -m newer
         git checkout -qb merge; git merge -q --no-ff -m 'parent of nothing' pull
         git clone -q --depth 1 \"file://$PWD\" ../shallow",
    );
    let commit = |name| project.shell("repo", &format!("git rev-parse {name}")).trim().to_owned();
    let [main, pull] = ["main", "pull"].map(commit);
    let flags = |folder, values: &[(&str, &str)]| call(&project, folder, values).exits(0).stderr;
    let request = ("github.event.pull_request.head.sha", pull.as_str());
    assert_eq!(flags("repo", &[request]), format!("[gate][--base={main}]"));
    assert_eq!(flags("shallow", &[request]), format!("[gate][--base={main}]"));
    assert_eq!(flags("repo", &[request, ("inputs.base", "v1")]), "[gate][--base=v1]");
    // A push of a merge, and a job that tests the pull request's own head.
    assert_eq!(flags("repo", &[]), "[gate][--base=old]");
    assert_eq!(
        flags("repo", &[request, ("inputs.candidate", "pull")]),
        "[gate][--base=old][--candidate=pull]"
    );
}

#[test]
#[ignore = "needs git and bash"]
fn each_input_reaches_the_gate_as_one_word_of_text() {
    let (project, text) = (Project::new(), "a \"b\" $(exit 1); *");
    let help = project.0.run("gate --help").exits(0).stdout;
    for input in inputs_of("action.yml") {
        let (value, word) = match input.as_str() {
            "service" | "service-token" => continue,
            "allow-inconclusive" => ("true", format!("[--{input}]")),
            _ => (text, format!("[--{input}={text}]")),
        };
        call(&project, "repo", &[(&format!("inputs.{input}"), value)]).exits(0).says(&word);
        assert!(help.split_whitespace().any(|word| word == format!("--{input}")), "{input}");
    }
}

#[test]
#[ignore = "needs git and bash"]
fn without_a_service_the_gate_gets_the_preset_and_the_token_is_left_out() {
    let project = Project::new();
    let flags = |values: &[(&str, &str)]| call(&project, "repo", values).exits(0).stderr;
    assert_eq!(flags(&[("inputs.preset", "stc,ltc")]), "[gate][--preset=stc,ltc][--base=old]");
    assert_eq!(flags(&[("inputs.service-token", "secret")]), "[gate][--base=old]");
}

#[test]
#[ignore = "needs git and bash"]
fn a_service_needs_a_token_and_gets_it_on_no_command_line() {
    let project = Project::new();
    let values = [("inputs.service", "http://127.0.0.1:1"), ("inputs.preset", "a,b"), ("inputs.depth", "3")];
    call(&project, "repo", &values).exits(2).prints("service-token is empty");
    let ran = call(&project, "repo", &[&values[..], &[("inputs.service-token", "secret")]].concat());
    assert_eq!(ran.exits(0).stderr, "[submit][--wait][--preset=a,b][gate][--base=old][--depth=3]secret");
}

#[test]
#[ignore = "needs git and bash"]
fn a_service_plays_the_gate_and_its_verdict_is_the_jobs() {
    let (project, service) = (Project::plain(), Service::start("--concurrency 1"));
    service.scratch.write("lab/runner.toml", "[presets.quick]\nmax-moves = 100\n");
    project.commit("sed -i s/v1$/v3/ serve.sh", "strong");
    project.commit("sed -i s/v3$/random/ serve.sh", "weak");
    let seen = project.0.path("seen");
    let build = format!("{{ echo \"built $CHESS_RUNNER_TOKEN\"; env; }} >> '{}'", seen.display());
    let values = [
        (PROGRAM, RUNNER),
        (EVENT_BASE, "HEAD^"),
        ("github.event.pull_request.title", "--Try `this`"),
        ("inputs.service", &service.url),
        ("inputs.service-token", &service.token),
        ("inputs.preset", "quick"),
        ("inputs.depth", "2"),
        ("inputs.sprt", "-100,0"),
        ("inputs.build", &build),
        ("inputs.bin", "serve.sh"),
    ];
    Ran::of(&mut step(&project, "repo", "gate", &values)).exits(1).says(&format!("{}/runs/1", service.url));
    let run = service.json("runs/1");
    assert_eq!([&run["note"], &run["preset"]], ["--Try `this`", "quick"]);
    let seen = project.0.read("seen");
    assert!(seen.contains("built") && !seen.contains(&service.token));

    let output = project.0.read("output");
    let values = [("steps.gate.outputs.folder", output.trim().strip_prefix("folder=").unwrap())];
    Ran::of(&mut step(&project, "repo", "show", &values)).exits(0).prints("failed (H0)");
    assert!(project.0.read("summary").contains("failed (H0)"));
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
