use std::fs;

use crate::architecture::rust_files;
use crate::common::project::Project;
use crate::common::{RUNNER, Ran, in_repository};

/// The `runner` lines of a page's shell blocks, without that word.
fn commands(page: &str) -> Vec<String> {
    let text = fs::read_to_string(in_repository(page)).unwrap();
    let lines = text.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    lines
        .filter_map(|line| Some(line.strip_prefix("runner ")?.split(['#', '&']).next()?.trim().to_owned()))
        .collect()
}

/// An engine with a release, a later commit, and uncommitted work, each of which plays differently.
fn project() -> Project {
    let project = Project::plain();
    project.0.write_script("repo/serve.sh", &format!("exec '{RUNNER}' uci VERSION"));
    project.0.write(
        "repo/Makefile",
        "EXE = mine\nall:\n\tsed s/VERSION/$$(cat version)/ serve.sh > $(EXE)\n\tchmod +x $(EXE)\n",
    );
    project.commit("echo v1 > version; printf 'dev\\nbase\\n' > .gitignore", "First");
    project.commit("git tag v2.0; echo v2 > version", "Second");
    project.shell("repo", "echo v3 > version");
    for (program, version) in [("dev", "v3"), ("base", "v2")] {
        project.0.write_script(&format!("repo/{program}"), &format!("exec '{RUNNER}' uci {version}"));
    }
    project
}

/// Each plays a few moves in place of hours. Those that need a service only have their flags read.
fn follow(page: &str, least_commands: usize) {
    let (project, commands) = (project(), commands(page));
    assert!(commands.len() >= least_commands, "{commands:?}");
    for line in commands {
        let (more, codes): (_, &[_]) = match line.split(' ').next().unwrap() {
            "tune" => ("--games 2 --max-moves 2 --max-time 3s", &[0, 3]),
            "match" | "bisect" | "tournament" | "selfplay" => ("--games 2 --max-moves 2", &[0, 3]),
            "gate" => ("--games 100 --max-moves 1 --nodes 100", &[0, 1, 3]),
            "speed" => ("--max-time 2s", &[0, 3]),
            "init" => ("--no-check", &[0]),
            "serve" | "submit" | "queue" | "worker" => ("--help", &[0]),
            _ => ("", &[0]),
        };
        let runs = fs::read_dir(project.0.path("repo/results")).into_iter().flatten().flatten();
        let runs: Vec<_> = runs
            .map(|run| format!("results/{}", run.file_name().display()))
            .filter(|run| !run.contains("/."))
            .collect();
        let mut command = project
            .0
            .command(&format!("{} {more}", line.replace("45m", "8s").replace("results/*", &runs.join(" "))));
        let ran = Ran::of(
            command.current_dir(project.0.path("repo")).env("XDG_CACHE_HOME", project.0.path("cache")),
        );
        assert!(codes.iter().any(|&code| ran.code == Some(code)), "runner {line}\n{}", ran.stderr);
    }
}

#[test]
fn the_guides_commands_run() {
    follow("docs/guides.md", 14);
}

#[test]
fn the_readmes_commands_run() {
    follow("README.md", 5);
}

#[test]
fn each_common_message_is_one_that_the_program_has() {
    let source: String =
        rust_files(&in_repository("src")).iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let page = fs::read_to_string(in_repository("docs/messages.md")).unwrap();
    let messages: Vec<_> =
        page.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let unknown: Vec<_> = messages.iter().filter(|&message| !source.contains(message)).collect();
    assert!(unknown.is_empty() && messages.len() > 10, "{unknown:?}");
}
