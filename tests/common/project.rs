//! A scratch git repository with an engine in it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{RUNNER, Ran, Scratch};

/// A repository whose build makes a script that serves the built-in version named in a submodule.
pub struct Project(pub Scratch);

impl Project {
    pub fn new() -> Self {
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

    /// A repository with no commit yet. Its `serve.sh` is an engine, which runs `bench.sh` for its bench.
    pub fn plain() -> Self {
        let project = Self(Scratch::new());
        project.shell(".", "git init -qb main repo");
        let serve = format!("#!/bin/sh\n[ \"$1\" = bench ] && exec sh bench.sh\nexec '{RUNNER}' uci v1\n");
        project.0.write("repo/serve.sh", serve);
        project.shell("repo", "chmod +x serve.sh");
        project
    }

    /// A repository whose makefile builds a "network" into its engine: a file that names a built-in version. The
    /// engine's bench counts 100 and that version's number.
    pub fn with_network() -> Self {
        let project = Self::plain();
        let engine = format!(
            "[ \"$1\" = bench ] && exec echo 100$(echo NET | tr -d v) nodes\nexec '{RUNNER}' uci NET"
        );
        project.0.write_script("repo/serve.sh", &engine);
        project.0.write(
            "repo/Makefile",
            "EXE = mine\nEVALFILE = default.net\nall:\n\tsed \"s/NET/$$(cat '$(EVALFILE)')/\" serve.sh > $(EXE)\n\tchmod +x $(EXE)\n",
        );
        project.commit("echo v1 > default.net", "Bench: 1001");
        project
    }

    /// Runs a script in the repository, and commits all that it leaves.
    pub fn commit(&self, script: &str, message: &str) {
        self.shell("repo", &format!("{script}\ngit add -A; git commit -q --allow-empty -m '{message}'"));
    }

    /// Any command in the repository, with two short games and a cache of its own.
    pub fn briefly(&self, line: &str) -> Command {
        let mut command = self.0.command(&format!("{line} --games 2 --nodes 20 --max-moves 5"));
        command.current_dir(self.0.path("repo")).env("XDG_CACHE_HOME", self.0.path("cache"));
        command
    }

    pub fn play(&self, line: &str) -> Ran {
        Ran::of(&mut self.briefly(line))
    }

    pub fn shell(&self, folder: &str, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.0.path(folder)).env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        Ran::of(&mut shell).exits(0).stdout
    }

    pub fn command(&self, folder: &str, flags: &str) -> Command {
        let mut command = self.0.command(&format!("gate {flags}"));
        command.current_dir(self.0.path(folder));
        command
    }

    pub fn state(&self) -> String {
        self.shell(
            "repo",
            "git status -s; git branch -a; git worktree list; git stash list; git diff; git ls-files -s",
        )
    }

    /// Runs a gate, which must leave the repository as it was.
    pub fn gate(&self, flags: &str) -> Ran {
        let before = self.state();
        let ran = Ran::of(&mut self.command("repo", flags));
        assert_eq!(self.state(), before);
        ran
    }
}

/// The built-in version that each engine of a run from [`Project::with_network`] serves.
pub fn networks(run: &Path) -> Vec<String> {
    let manifest: Value = serde_json::from_slice(&fs::read(run.join("run.json")).unwrap()).unwrap();
    let network = |engine: &Value| {
        let script = fs::read_to_string(engine["source"]["uci"]["binary"]["path"].as_str().unwrap()).unwrap();
        script.split_whitespace().last().unwrap().to_owned()
    };
    manifest["engines"].as_array().unwrap().iter().map(network).collect()
}
