//! `runner gate` and `runner plan`, on engines and on revisions of a scratch repository.

use std::path::Path;
use std::process::Command;

use rustix::process::Signal;

use crate::common::audit::audit;
use crate::common::{RUNNER, Ran, Running, Scratch, eventually, in_repository, scripted};

const QUICK: &str = "--nodes 60 --max-moves 60 --sprt -100,0 --identical-pairs 5 --seed 1";
const REVISIONS: &str = "--build 'sh build.sh' --bin out/engine --cache ../cache";

#[test]
fn the_verdict_is_the_exit_code_and_a_rerun_repeats_it() {
    let scratch = Scratch::new();
    let stronger = "gate --engine v3 --engine random --nodes 60 --sprt -50,0";
    let first = scratch.json(stronger);
    assert_eq!((&first["gate"]["reason"], &first["gate"]["passed"]), (&"H1".into(), &true.into()));
    assert_eq!(first["fingerprint"], scratch.json(stronger)["fingerprint"]);
    scratch.run(&format!("gate --engine random --engine v3 {QUICK}")).exits(1).prints("failed (H0)");
    scratch.run("gate --engine v3 --engine v2 --depth 60 --max-time 0.01 --allow-inconclusive").exits(3);
    scratch.run("gate --engine v3 --engine v2 --games 2").exits(3).says("(5000 nodes)").prints("[-10, 0]");
    scratch
        .run("gate --engine v3 --engine v2 --games 2 --tc 1+0.01 --max-moves 2 --allow-inconclusive")
        .exits(0)
        .says("may give");
}

#[test]
fn unchanged_play_passes_early_and_can_be_resumed() {
    let scratch = Scratch::new();
    scratch.run(&format!("gate --engine v2 --engine v2 {QUICK} --games 4 --out run")).exits(3);
    scratch.run("resume run --games 100").exits(0).prints("passed (identical)");
    assert_eq!(audit(&scratch.path("run"))["games"], 10);
    assert!(scratch.read("run/junit.xml").contains(r#"tests="1" failures="0""#));
    scratch.run("gate --engine v2 --engine v2 --nodes 60 --identical-pairs 0 --games 20").exits(3);
}

#[test]
fn a_candidates_fault_fails_at_once_and_a_bases_only_warns() {
    let scratch = Scratch::new();
    let (broken, sound) =
        (scripted("engine", "--fault illegal-move --after 2"), scripted("engine", "--seed 1"));
    let mut command = scratch.command(&format!("gate {broken} 'name=<new>|x' {sound} {QUICK} --out run"));
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", scratch.path("step.md"));
    let ran = Ran::of(&mut command).exits(1).prints("::error title=runner gate::Gate failed (fault)");
    let fault = scratch.read("run/faults/game-1.txt");
    let position = fault.lines().find_map(|line| line.strip_prefix("Position: ")).unwrap();
    ran.prints(position);
    assert_eq!(audit(&scratch.path("run"))["games"], 2);
    assert_eq!(scratch.read("step.md").trim(), scratch.read("run/gate.md").trim());
    assert!(scratch.read("run/gate.md").contains(r"&lt;new>\|x vs"));
    assert!(
        scratch.read("run/junit.xml").contains(r#"<failure type="fault" message="game 1: &lt;new&gt;|x"#)
    );
    scratch.run("resume run").exits(1).prints(position);

    scratch.run(&format!("gate {sound} {broken} {QUICK}")).exits(0).prints("won by the base's faults");
}

#[test]
fn repeated_losses_on_time_are_a_fault() {
    let scratch = Scratch::new();
    let late = scripted("engine", "--sleep 60");
    let ran = scratch.run(&format!("gate {late} st=0.001 timemargin=0 --engine v1 nodes=1 --json")).exits(1);
    assert_eq!((&ran.json()["gate"]["reason"], &ran.json()["games"]), (&"fault".into(), &10.into()));
}

#[test]
fn a_slowdown_fails_only_when_asked_to() {
    let scratch = Scratch::new();
    let gate = format!(
        "gate {} {} --identical-pairs 8 --max-moves 2",
        scripted("engine", "--sleep 60"),
        scripted("engine", "--sleep 1")
    );
    let failed = scratch.run(&format!("{gate} --max-slowdown 10 --json")).exits(1).json();
    assert_eq!(failed["gate"]["reason"], "slowdown");
    assert_eq!(scratch.json(&gate)["gate"]["reason"], "identical");
}

#[test]
fn it_says_what_it_will_cost() {
    let scratch = Scratch::new();
    let gate = "gate --engine v2 --engine v1 --nodes 20 --sprt -0.1,0 --games 60 --max-time 60s";
    scratch.run(gate).exits(3).says("expected time").says("will probably not be enough");
    let plan = scratch.json("plan --sprt 0,5 --elo 2.5 --rate 10");
    let games = plan["expected_games"].as_f64().unwrap();
    assert!((games / (1_046_535.0 / 25.0) - 1.0).abs() < 0.02, "{plan}");
    assert!((plan["expected_seconds"].as_f64().unwrap() - games / 10.0).abs() < 1.0);
    assert!(scratch.json("plan --sprt -5,0 --elo -5")["pass_probability"].as_f64().unwrap() < 0.051);
}

/// A repository whose build makes a script that serves the built-in version named in a submodule.
struct Project(Scratch);

impl Project {
    fn new() -> Self {
        let project = Self(Scratch::new());
        let build = format!(
            "git rev-parse HEAD; mkdir out; printf '#!/bin/sh\\nexec \"{RUNNER}\" uci %s\\n' $(cat search/version) > out/engine\n\
             chmod +x out/engine\n"
        );
        project.0.write("build.sh", build);
        project.shell(
            ".",
            "git init -qb main search; git init -qb main repo; mv build.sh repo
             cd search; echo random > version; git add .; git commit -qm first; cd ../repo
             git -c protocol.file.allow=always submodule -q add ../search; git add .; git commit -qm first",
        );
        project
    }

    fn shell(&self, folder: &str, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.0.path(folder)).env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        Ran::of(&mut shell).exits(0).stdout
    }

    fn command(&self, folder: &str, flags: &str) -> Command {
        let mut command = self.0.command(&format!("gate {flags}"));
        command.current_dir(self.0.path(folder));
        command
    }

    fn state(&self) -> String {
        self.shell(
            "repo",
            "git status -s; git branch -a; git worktree list; git stash list; git diff; git ls-files -s",
        )
    }

    /// Runs a gate, which must leave the repository as it was.
    fn gate(&self, flags: &str) -> Ran {
        let before = self.state();
        let ran = Ran::of(&mut self.command("repo", flags));
        assert_eq!(self.state(), before);
        ran
    }
}

#[test]
#[ignore = "needs git"]
fn revisions_are_built_apart_and_cached() {
    let project = Project::new();
    let gate = format!("--base main {REVISIONS} {QUICK}");
    project
        .gate(&gate)
        .exits(0)
        .prints("identical")
        .says("Building the candidate")
        .says("cached build of the base");
    Ran::of(project.command("repo", &gate).env("CPPFLAGS", "-DOTHER"))
        .says("Building the candidate")
        .says("the same files");
    project.shell("repo", "echo v3 > search/version");
    project.gate(&gate).exits(0).prints("(H1)").says("Building the candidate, the working tree");
    project
        .shell("repo", "git checkout -qb better; git -C search commit -qam better; git commit -qam better");
    project
        .gate(&format!("--base better --candidate main {REVISIONS} {QUICK} --out ../run"))
        .exits(1)
        .prints("(H0)");

    let markdown = project.0.read("run/gate.md");
    let command = markdown.lines().find_map(|line| line.strip_prefix("runner gate ")).unwrap();
    assert!(command.contains(project.shell("repo", "git rev-parse better").trim()), "{command}");
    let again = project.gate(&format!("{command} --cache ../cache --json")).exits(1).json();
    assert_eq!(again["fingerprint"], audit(&project.0.path("run"))["fingerprint"]);
}

#[test]
#[ignore = "needs git"]
fn a_clone_without_its_submodule_or_its_base() {
    let project = Project::new();
    project.shell("repo", "git commit -q --allow-empty -m second");
    project.shell(".", "git clone -q --depth 1 \"file://$PWD/repo\" shallow");
    let gate = |base| Ran::of(&mut project.command("shallow", &format!("--base {base} {REVISIONS} {QUICK}")));
    gate("HEAD~1").exits(2).says("--unshallow");
    gate("HEAD").exits(0).prints("identical");
    project.gate(&format!("--base nonesuch {REVISIONS}")).exits(2).says("no revision");
}

#[test]
#[ignore = "needs git"]
fn a_broken_or_interrupted_build_leaves_nothing_behind() {
    let project = Project::new();
    project.gate("--base main --build true --bin engine --cache ../cache").exits(4).says("left no engine");
    project.gate("--base main --build true --bin /bin/sh --cache ../cache").exits(2).says("--bin");
    project.shell("repo", "echo 'echo missing semicolon >&2; exit 1' > build.sh");
    project.shell("repo", "git update-index --assume-unchanged build.sh");
    project.gate(&format!("--base main {REVISIONS} --out ../run")).exits(4).says("missing semicolon");
    assert!(project.0.read("run/junit.xml").contains(r#"errors="1""#));

    let pid_file = project.0.path("pid");
    project.0.write(
        "repo/build.sh",
        format!("echo $$ > '{0}.new'; mv '{0}.new' '{0}'; sleep 600", pid_file.display()),
    );
    let before = project.state();
    let running = Running(project.command("repo", &format!("--base main {REVISIONS}")).spawn().ok());
    eventually("the build", || pid_file.exists());
    running.signal(Signal::INT);
    running.wait().exits(130);
    let status = format!("/proc/{}/stat", project.0.read("pid").trim());
    eventually("its end", || {
        std::fs::read_to_string(Path::new(&status)).map_or(true, |stat| stat.contains(") Z"))
    });
    assert_eq!(project.state(), before);
}

/// actionlint reads an action only through a workflow, so the documented one is checked with it,
/// and the action's own steps as the steps of another.
#[test]
#[ignore = "needs git and actionlint"]
fn the_action_passes_actionlint() {
    let read = |name| std::fs::read_to_string(in_repository(name)).unwrap();
    let (action, manual) = (read("action.yml"), read("docs/gate.md"));
    let documented = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let steps = action.split_once("  steps:\n").unwrap().1;
    assert!(
        steps.lines().filter(|line| line.contains("${{")).all(|line| line.trim_start().starts_with("GATE_"))
    );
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
