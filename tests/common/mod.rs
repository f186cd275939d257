//! Runs the real binary in a scratch folder, and reads back what it wrote.

pub mod audit;
mod cargo;
pub mod chromium;
mod exclusion;
pub mod firefox;
pub mod nats;
mod processes;
pub mod project;
pub mod samples;
mod scripted;
pub mod service;
pub mod tables;
#[allow(dead_code, reason = "the cluster benchmark uses the rest")]
pub mod tap;

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use exclusion::Permit;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::TempDir;

pub use scripted::{examples, first_game, flawed, scripted, scripted_engine, scripted_pair};

pub const RUNNER: &str = env!("CARGO_BIN_EXE_runner");
pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
/// The flags of a gate that is soon decided.
pub const QUICK_GATE: &str = "--nodes 60 --max-moves 60 --sprt -100,0 --identical-pairs 5 --seed 1";

pub type Row = BTreeMap<String, String>;

pub struct Scratch {
    folder: TempDir,
    permit: Arc<Permit>,
}

impl Scratch {
    pub fn new() -> Self {
        Self { permit: Permit::shared().into(), folder: TempDir::new().unwrap() }
    }

    /// Waits until no other test has a scratch folder, and keeps it so.
    pub fn exclusive() -> Self {
        Self { permit: Permit::exclusive().into(), folder: TempDir::new().unwrap() }
    }

    /// Another folder, which even an exclusive one allows.
    pub fn sibling(&self) -> Self {
        Self { permit: Arc::clone(&self.permit), folder: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// Writes a program that runs `prelude` in a shell, and then the scripted engine with its arguments.
    pub fn write_engine(&self, name: &str, prelude: &str) {
        self.write_script(name, &format!("{prelude}\nexec '{}' \"$@\"", scripted_engine().display()));
    }

    pub fn write_script(&self, name: &str, script: &str) {
        self.write(name, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.path(name), Permissions::from_mode(0o755)).unwrap();
    }

    /// Runs a shell script in which `$0` is `runner`.
    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(Command::new("sh").args(["-c", script, RUNNER]).current_dir(self.folder.path()))
    }

    /// `runner` with these arguments, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(RUNNER);
        command.args(shlex::split(line).unwrap()).current_dir(self.folder.path());
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
        command.env_remove("CI").env_remove("GITLAB_CI").env_remove("GITHUB_BASE_REF");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    pub fn spawn(&self, line: &str) -> Running {
        Running(Some(self.command(line).spawn().unwrap()))
    }

    /// The JSON output of a command that must succeed.
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).exits(0).json()
    }

    pub fn rows(&self, folder: &str) -> Vec<Row> {
        read_rows(&self.path(folder))
    }

    /// Waits until the run in `folder` has written this many games.
    pub fn await_games(&self, folder: &str, games: usize) {
        let path = self.path(folder).join("games.csv");
        eventually("games in games.csv", || {
            fs::read_to_string(&path).is_ok_and(|text| text.lines().count() > games)
        });
    }
}

pub fn read_rows(folder: &Path) -> Vec<Row> {
    csv::Reader::from_path(folder.join("games.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

/// A summary without its record, which tells any two runs apart.
pub fn figures(mut summary: Value) -> Value {
    summary.as_object_mut().unwrap().remove("record").unwrap();
    summary
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What a script of `tests/python` prints about this file or folder. It must succeed.
pub fn python(script: &str, input: &Path) -> String {
    Ran::of(Command::new("python3").arg(in_repository("tests/python").join(script)).arg(input))
        .exits(0)
        .stdout
}

/// The same cases every time, and no file of failures.
pub fn proptest_config(cases: u32, seed: u64) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

/// For cases that mostly wait. Each gets a thread and a folder.
pub fn side_by_side<T: Copy + Send>(cases: &[T], test: impl Fn(&Scratch, T) + Sync) {
    std::thread::scope(|scope| {
        for &case in cases {
            let test = &test;
            scope.spawn(move || test(&Scratch::new(), case));
        }
    });
}

/// The limit only keeps a failing test from hanging.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A process that does not outlive its test.
pub struct Running(pub Option<Child>);

impl Running {
    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(self.0.as_ref().unwrap()), signal)
            .unwrap();
    }

    pub fn wait(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}")).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard error holds this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    /// Standard output holds this text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}
