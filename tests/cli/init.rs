//! `runner init`, and `check` and `bench` of a revision.

use super::repository_file::run_in;
use crate::common::project::Project;

const WORKFLOW: &str = "repo/.github/workflows/gate.yml";

fn project() -> Project {
    let project = Project::plain();
    project.0.write("repo/Makefile", "EXE = mine\nall:\n\tcp serve.sh $(EXE)\n");
    project.commit("mkdir src; echo 'echo 1234 nodes 56 nps' > bench.sh", "first");
    project
}

#[test]
#[ignore = "needs git and make"]
fn init_an_edit_and_a_match_give_a_verdict() {
    let project = project();
    project.shell(
        ".",
        "git -C repo branch -m develop; mv repo origin; git clone -q origin repo; mkdir repo/src",
    );
    project.shell("repo", "git branch main; git checkout -qb change");
    run_in(&project, "repo/src", "init", &[]).exits(0).prints("is fit for").prints("Wrote runner.toml");
    assert!(project.0.read("repo/runner.toml").contains("\nbase = \"develop\"\n"));
    project.shell("repo", "sed -i s/v1$/random/ serve.sh");
    run_in(&project, "repo/src", "match --nodes 50", &[]).exits(1).says("--sprt 0,5").says("(50 nodes)");
}

#[test]
#[ignore = "needs git and make"]
fn init_replaces_a_file_only_by_force_and_keeps_its_build() {
    let project = project();
    let init = |flags| run_in(&project, "repo", &format!("init --no-check {flags}"), &[]);
    init(r#"--build 'cp "serve.sh" a\ b # $x' --bin 'a b'"#).exits(0);
    let first = project.0.read("repo/runner.toml");
    init("").exits(0).prints("runner.toml is up to date");
    project.0.write("repo/runner.toml", format!("{first}# mine\n"));
    project.0.write(WORKFLOW, "mine");
    init("").exits(0).prints("Kept your runner.toml").prints("Kept your .github").prints("[match]");
    assert!(project.0.read("repo/runner.toml").ends_with("# mine\n") && project.0.read(WORKFLOW) == "mine");
    init("--force").exits(0).prints("Replaced runner.toml");
    assert_eq!(project.0.read("repo/runner.toml"), first);
    project.play("match --sprt off").exits(0).says("for a b, from runner.toml");
}

#[test]
#[ignore = "needs git and make"]
fn init_writes_nothing_for_an_engine_that_cannot_play() {
    let project = project();
    let init = |flags| run_in(&project, "repo", &format!("init {flags}"), &[]);
    init("--build false").exits(4).says("did not build");
    init("--base absent").exits(2).says("no revision `absent`");
    init("--runner-from 'a/b@c #'").exits(2);
    let crash = "while read -r line; do case $line in uci) echo uciok;; isready) echo readyok;; go*) exit 1;; esac; done";
    project.0.write_script("repo/serve.sh", crash);
    init("").exits(1).says("Nothing was written");
    assert_eq!(project.shell("repo", "git status -s"), " M serve.sh\n");
    run_in(&project, ".", "init", &[]).exits(2).says("not a git repository");
}

#[test]
#[ignore = "needs git, make and actionlint"]
fn init_writes_the_ci_file_of_the_repositorys_host() {
    let project = project();
    let init = |flags| run_in(&project, "repo", &format!("init --no-check --force {flags}"), &[]).exits(0);
    init("--runner-from me/runner@1e10");
    assert!(project.0.read(WORKFLOW).contains("uses: me/runner/.github/workflows/gate.yml@1e10\n"));
    assert_eq!(project.shell("repo", "actionlint"), "");

    project.0.write("repo/.gitlab-ci.yml", "mine");
    init("--runner-from me/runner@1e10").prints("`include`");
    assert_eq!(project.0.read("repo/.gitlab-ci.yml"), "mine");
    assert!(project.0.read("repo/.gitlab-gate.yml").contains("GATE_RUNNER_COMMIT: \"1e10\"\n"));
}

#[test]
#[ignore = "needs git and make"]
fn bench_and_check_take_a_program_or_a_revision() {
    let project = project();
    project.commit("git tag v1.0; echo 'echo 2345 nodes 67 nps' > bench.sh", "Bench: 9999");
    project.shell("repo", "echo 'echo 3456 nodes 78 nps' > bench.sh");
    let run = |line| run_in(&project, "repo", line, &[]);
    for (line, count) in [
        ("bench v1.0", "1234 nodes 56 nps\n"),
        ("bench rev=main", "2345 nodes 67 nps\n"),
        ("bench .", "3456 nodes 78 nps\n"),
        ("bench ./serve.sh", "3456 nodes 78 nps\n"),
    ] {
        assert_eq!(run(line).exits(0).stdout, count);
    }
    run("bench main option.Hash=2").exits(2).says("leave out option.Hash=2");
    run("bench rev=v1.0..main").exits(2).says("not a range");
    run("bench true").exits(4).says("no node count");
    run("check main").exits(4).says("9999");
    run("check v1.0").exits(0).prints("v1.0 is fit for");
}
