//! A repository's `runner.toml`, in a terminal and in CI.

use std::fs;

use crate::common::project::Project;
use crate::common::{Ran, START, in_repository};

const BUILD: &str = "build = 'cp serve.sh engine'\nbin = 'engine'\n";
const SHORT: &str = "games = 2\nnodes = 20\nmax-moves = 5\n";

fn project_with(settings: &str) -> Project {
    let project = Project::plain();
    project.0.write("repo/runner.toml", format!("{BUILD}{settings}"));
    project.commit("mkdir src; touch src/search.c", "first");
    project
}

pub(super) fn run_in(project: &Project, folder: &str, line: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = project.0.command(line);
    command.current_dir(project.0.path(folder)).env("XDG_CACHE_HOME", project.0.path("cache"));
    Ran::of(command.envs(variables.iter().copied()))
}

#[test]
#[ignore = "needs git"]
fn the_stored_sample_means_what_its_flags_mean() {
    let project = Project::plain();
    fs::copy(in_repository("tests/stored/format-1/runner.toml"), project.0.path("repo/runner.toml")).unwrap();
    project.commit("", "first");
    let shared = "--base main --seed 1 --max-moves 6 --each option.Hash=2";
    for (line, flags) in [
        ("match", "--games 4 --nodes 30"),
        ("match --preset deep", "--games 4 --depth 2 --sprt 0,5"),
        ("match --preset deep --sprt off --nodes 9", "--games 4 --nodes 9"),
    ] {
        let [by_file, by_flags] = [line.into(), format!("match --no-config {shared} {flags}")]
            .map(|line| run_in(&project, "repo", &format!("{line} --json"), &[]).json());
        assert_eq!(by_file["games"], 4);
        for field in ["engines", "fingerprint", "sprt"] {
            assert_eq!(by_file[field], by_flags[field], "{field} of {line}");
        }
    }
}

#[test]
#[ignore = "needs git"]
fn it_applies_from_any_folder_and_the_run_says_what_it_took() {
    let project = project_with(&format!("base = 'main'\nopenings = 'book.epd'\nsprt = [0, 5]\n{SHORT}"));
    project.commit(&format!("echo '{START}' > book.epd; echo broken > src/book.epd"), "book");
    let ran = run_in(&project, "repo/src", "match --games 4 --seed 3", &[]).says("1 opening");
    let line = ran.stderr.lines().find(|line| line.starts_with("From runner.toml: ")).unwrap().to_owned();
    assert!(line.contains("--base main") && line.contains("--nodes 20"), "{line}");
    assert!(!line.contains("--games") && !line.contains("--build"), "{line}");
    ran.exits(3).prints("candidate vs base");

    // Neither has --base or --sprt, and both mean this engine.
    run_in(&project, "repo/src", "selfplay", &[]).exits(0).says("the candidate");
    let named = run_in(&project, "repo/src", "tournament --engine v1 --engine v2", &[]).exits(0);
    assert!(!named.stderr.contains("base"), "{}", named.stderr);
}

#[test]
#[ignore = "needs git"]
fn its_engines_and_their_files_are_found_from_the_root() {
    let project =
        project_with(&format!("engine = ['./wrapper', 'v1']\neach = 'options=options.txt'\n{SHORT}"));
    project.0.write_script("repo/wrapper", "exec ./serve.sh");
    project.0.write_script("repo/src/wrapper", "exit 1");
    project.0.write("repo/options.txt", "Hash, 2\n");
    run_in(&project, "repo/src", "match", &[]).exits(0).prints("wrapper vs v1");
    run_in(&project, "repo/src", "match --base HEAD", &[]).exits(0).prints("candidate vs base");
}

#[test]
#[ignore = "needs git"]
fn a_mistake_for_any_command_is_named_with_its_line_and_cure() {
    let project = project_with("");
    for (lines, line, cure) in [
        ("bsae = 'main'", 3, "did you mean base?"),
        ("[mach]\ngames = 2", 3, "did you mean [match]?"),
        ("[preset.quick]\ngames = 2", 3, "write [presets.NAME]"),
        ("[presets]\ngames = 2", 4, "under a line [presets.NAME]"),
        ("[presets.quick]\nnodse = 2", 4, "did you mean nodes?"),
        ("[presets.quick]\npreset = 'stc'", 4, "cannot name another"),
        ("[gate]\nmax-slowdwn = 2", 4, "did you mean max-slowdown?"),
        ("[selfplay]\nbase = 'main'", 4, "it is for match, gate"),
        ("[[gate]]\nnodes = 2", 3, "under a line [gate]"),
        ("rounds = 'many'", 3, "rounds"),
        ("hash = 16", 3, "each = \"option.Hash=N\""),
    ] {
        project.0.write("repo/runner.toml", format!("{BUILD}{lines}\n"));
        project.play("match").exits(2).says("runner.toml").says(&format!("line {line}: ")).says(cure);
    }
    project.play("match --no-config").exits(0);
}

#[test]
#[ignore = "needs git"]
fn in_ci_only_the_build_comes_from_the_change() {
    let project = project_with(&format!("base = 'main'\nseed = 11\n{SHORT}[presets.own]\nseed = 12\n"));
    let loose =
        "build = 'cp serve.sh other'\nbin = 'other'\nbase = 'HEAD'\nseed = 21\nshort-history = true\n";
    project.0.write("repo/runner.toml", format!("{loose}{SHORT}[presets.own]\nseed = 22\n[presets.new]\n"));
    project.commit("git checkout -qb change", "loosen");
    let in_ci = |line| run_in(&project, "repo", line, &[("CI", "true")]);
    let ran = in_ci("match --base main").exits(0).says("From the base's runner.toml").says("seed 11");
    assert!(!ran.says("for other, from").says("for engine, from").stderr.contains("--short-history"));
    in_ci("match --base main --preset own").exits(0).says("seed 12");
    in_ci("match --base main --preset new").exits(2).says("no preset `new`");
    let pull_request = |target| [("GITHUB_ACTIONS", "true"), ("GITHUB_BASE_REF", target)];
    run_in(&project, "repo", "match", &pull_request("main")).exits(0).says("--base main").says("seed 11");
    run_in(&project, "repo", "match", &pull_request("absent")).exits(2).says("--no-config");
    run_in(&project, "repo", "match --base main", &[("CI", "false")]).exits(0).says("seed 21");

    project.commit("git rm -q runner.toml", "remove");
    in_ci("match --base main --build true --bin serve.sh").exits(0).says("seed 11");
    project.commit("git checkout -q HEAD^ runner.toml", "add");
    let ran = in_ci("match --base HEAD^ --games 2 --nodes 9").exits(0).says("do not apply yet");
    assert!(!ran.stderr.contains("seed 21"));
}

#[test]
#[ignore = "needs git"]
fn speed_takes_the_engines_and_no_limit() {
    let project = project_with("base = 'main'\ntc = '1+0'\neach = 'nodes=5'\n[speed]\nmax-time = '0.001s'\n");
    let ran = run_in(&project, "repo", "speed --preset stc", &[]).exits(3);
    ran.says("From runner.toml: --base main --max-time").prints("candidate vs base");
    run_in(&project, "repo", "speed --preset stc,ltc", &[]).exits(2).says("one preset");
}
