//! The GitHub workflow, the GitLab pipeline and the Slurm script, each under a tool that runs it for real.
//!
//! Those tools reach for the network or listen on every address, so each test makes a network namespace that has
//! only loopback. That takes root.

mod comment;
mod github;
mod gitlab;
mod slurm;
mod steps;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::thread::{UnshareFlags, unshare_unsafe};
use serde_json::{Value, json};

use crate::common::project::Project;
use crate::common::{RUNNER, Ran, Running, in_repository};

/// The settings of a gate that is soon decided.
const CONFIG: &str = "nodes = 60\nmax-moves = 60\nsprt = [-100, 0]\nidentical-pairs = 5\n";

/// Makes shard 1 die before it plays, the first time that it is started.
const LOSE_A_SHARD: &str = "case \"$*\" in shard*' 1/'*) mkdir \"$SITE/lost\" 2>/dev/null && exit 137; esac";

/// An engine's repository with a proposed change, and a GitHub that has a release of runner.
struct Site {
    project: Project,
    url: String,
    _server: Running,
}

impl Site {
    /// The branch `change` turns the built-in engine `base` into `candidate`. HEAD is its merge into `main`.
    fn new(base: &str, candidate: &str) -> Self {
        leave_the_network();
        let project = Project::plain();
        project.0.write("repo/Makefile", "EXE = mine\nall:\n\tcp serve.sh $(EXE)\n");
        project.0.write("repo/gate.toml", CONFIG);
        for (engine, first) in [(base, "true"), (candidate, "git checkout -qb change")] {
            project.0.write_script("repo/serve.sh", &format!("exec '{RUNNER}' uci {engine}"));
            project.commit(first, engine);
        }
        publish_runner(&project);

        let mut server = Command::new("python3");
        server.arg(in_repository("tests/python/fake_github.py")).arg("serve");
        server.env("FAKE_GITHUB", project.0.path("github")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = server.spawn().unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let site = Self { project, url: format!("http://127.0.0.1:{port}"), _server: Running(Some(server)) };
        site.project.0.write("github/comments.json", "[]");
        site.project.0.write("github/writes", "");
        site.before_runner("");
        site.merge_change();
        site
    }

    fn merge_change(&self) {
        self.project.shell("repo", "git checkout -qB merge main; git merge -q --no-ff -m Merge change");
    }

    fn push_empty_commit(&self) {
        self.project.shell("repo", "git checkout -q change; git commit -q --allow-empty -m Again");
        self.merge_change();
    }

    fn commit(&self, name: &str) -> String {
        self.project.shell("repo", &format!("git rev-parse {name}")).trim().to_owned()
    }

    /// Sets shell code that runs before each start of the released runner, with its arguments. Forgets the calls so far.
    fn before_runner(&self, script: &str) {
        self.project.0.write("before.sh", script);
        self.project.0.write("calls", "");
    }

    /// How often the released runner was started with this command.
    fn calls(&self, command: &str) -> usize {
        self.project.0.read("calls").lines().filter(|line| line.split(' ').next() == Some(command)).count()
    }

    /// A tool that sees none of the caller's settings or tokens, and finds the mock in place of GitHub.
    fn tool(&self, program: &str, folder: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.project.0.path(folder)).stdin(Stdio::null()).env_clear();
        let path = std::env::var("PATH").unwrap();
        command.env("PATH", format!("{}:{path}", self.project.0.path("compiler").display()));
        command.env("HOME", self.project.0.path("home")).env("TMPDIR", self.project.0.path("tmp"));
        command.env("FAKE_GITHUB", self.project.0.path("github")).env("GITHUB_REPOSITORY", "author/engine");
        command.env("GITHUB_SERVER_URL", &self.url).env("GITHUB_API_URL", format!("{}/api", self.url));
        command
    }

    /// Opens or updates pull request 7, whose branch is in `repository`, and gives its event.
    fn pull_request(&self, repository: &str) -> Value {
        let repo = json!({ "id": repository.len(), "full_name": repository });
        let head = json!({ "repo": repo, "ref": "change", "sha": self.commit("change") });
        // The base that an event names can be out of date, and so must not be used.
        let pull = json!({ "number": 7, "head": head, "base": { "ref": "main", "sha": "f".repeat(40) } });
        self.project.0.write("github/pull-7.json", pull.to_string());
        json!({ "number": 7, "pull_request": pull })
    }

    /// The event that follows a workflow run for this pull request's event.
    fn run_completed(pull_request: &Value) -> Value {
        let head = &pull_request["pull_request"]["head"];
        json!({ "workflow_run": {
            "id": 1, "event": "pull_request",
            "head_repository": head["repo"], "head_branch": head["ref"], "head_sha": head["sha"],
        } })
    }

    fn comments(&self) -> Vec<String> {
        let comments = self.project.0.read_json("github/comments.json");
        comments.as_array().unwrap().iter().map(|one| one["body"].as_str().unwrap().to_owned()).collect()
    }

    /// The run in this folder has the games and the verdict of the same gate on one machine.
    #[track_caller]
    fn assert_as_local(&self, folder: &str) {
        let mut local = self.project.command("repo", "--base main --config gate.toml --out ../local --json");
        let local = Ran::of(local.env("XDG_CACHE_HOME", self.project.0.path("cache"))).json();
        let sharded = self.project.0.read_json(&format!("{folder}/summary.json"));
        for field in ["/fingerprint", "/gate/reason"] {
            assert_eq!(sharded.pointer(field).unwrap(), local.pointer(field).unwrap());
        }
    }
}

/// Moves this thread, and so every process that it starts, to a network of its own.
fn leave_the_network() {
    // SAFETY: only unsharing the table of files can break other threads.
    unsafe { unshare_unsafe(UnshareFlags::NEWNET) }.expect("only root can make a network namespace");
    // With 127.0.0.1 alone, the C library tells Slurm that the machine has no IPv4.
    Ran::of(Command::new("sh").args(["-ec", "ip link set lo up; ip address add 127.0.0.2/8 dev lo"]))
        .exits(0);
}

/// The released program is a script around the real one. It records each call, and gives each an empty cache.
/// A stand-in for cargo installs the same script.
fn publish_runner(project: &Project) {
    let site = project.0.path("");
    project.shell(
        ".",
        "mkdir -p home tmp bin compiler github/release github/repositories/author github/repositories/OWNER",
    );
    project.0.write_script(
        "bin/runner",
        &format!(
            "SITE='{}'; echo \"$*\" >> \"$SITE/calls\"; export XDG_CACHE_HOME=$(mktemp -d \"$SITE/tmp/XXXXXX\")
             . \"$SITE/before.sh\"; exec '{RUNNER}' \"$@\"",
            site.display()
        ),
    );
    // The last argument of `cargo install` is its root.
    project.0.write_script(
        "compiler/cargo",
        &format!(
            "cd '{}'; echo cargo >> calls; for root; do :; done; cp bin/runner \"$root/bin\"",
            site.display()
        ),
    );
    let name = concat!("runner-v", env!("CARGO_PKG_VERSION"), "-linux-$(uname -m | sed s/aarch64/arm64/)");
    let copy = format!(
        "ln -s ../../../repo github/repositories/author/engine
         cd github/repositories/OWNER; git init -qb main REPOSITORY; cd REPOSITORY
         (cd '{}'; cp -R .github install Cargo.toml \"$OLDPWD\")
         mkdir benches examples openings src tests
         touch Cargo.lock README.md build.rs benches/a examples/a openings/a src/a tests/a
         git add .; git commit -qm Release; git tag COMMIT
         bash install/install.sh --source > ../../../release/SOURCE
         cd ../../../release; cp -R ../../bin {name}; tar -czf {name}.tar.gz {name}
         sha256sum SOURCE *.tar.gz > SHA256SUMS",
        in_repository("").display()
    );
    project.shell(".", &copy);
}

fn source(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

/// A file of this repository with some text replaced, which it must have.
#[track_caller]
fn edited(path: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(source(path), |text, (old, new)| {
        assert!(text.contains(old), "no {old:?} in {path}");
        text.replace(old, new)
    })
}
