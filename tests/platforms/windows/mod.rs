//! `runner.exe` under Wine. `.ci/windows` builds it, starts Wine's server and runs these.

mod faults;
mod libraries;
mod machines;
mod runs;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::built_for;
use crate::common::{Ran, Running, Scratch, eventually};

/// The folder in which every command runs, with copies of the programs.
const HOME: &str = "my échecs";

struct Wine<'a>(&'a Scratch);

/// Wine's drive Z is this machine's root.
fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', r"\")
}

impl<'a> Wine<'a> {
    fn new(scratch: &'a Scratch) -> Self {
        fs::create_dir(scratch.path(HOME)).unwrap();
        let wine = Self(scratch);
        for file in ["scripted_engine.exe", "faulty_library.dll", "starter_library.dll", "tiny.dll"] {
            fs::copy(built_for("x86_64-pc-windows-gnu/release/examples").join(file), wine.path(file))
                .unwrap();
        }
        wine
    }

    fn name(&self, file: &str) -> String {
        format!("{HOME}/{file}")
    }

    fn path(&self, file: &str) -> std::path::PathBuf {
        self.0.path(&self.name(file))
    }

    /// Split as a POSIX shell would. `{home}` stands for the folder's full path on Windows.
    fn command(&self, line: &str) -> Command {
        let (built, mut wine) = (built_for("x86_64-pc-windows-gnu/release"), Command::new("wine"));
        let home = windows_path(&self.0.path(HOME));
        wine.arg(built.join("runner.exe"))
            .current_dir(self.0.path(HOME))
            .env("WINEPATH", windows_path(&built));
        wine.args(shlex::split(line).unwrap().iter().map(|word| word.replace("{home}", &home)));
        wine.env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
        wine.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        wine
    }

    fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).exits(0).json()
    }

    fn spawn(&self, line: &str) -> Running {
        Running(Some(self.command(line).spawn().unwrap()))
    }

    /// How many scripted engines from this folder are alive.
    fn engines(&self) -> usize {
        let folder =
            self.0.path("").components().next_back().unwrap().as_os_str().to_str().unwrap().to_owned();
        let is_engine = |line: &String| {
            line.split('\0')
                .next()
                .is_some_and(|program| program.contains(&folder) && program.contains("scripted_engine"))
        };
        let processes = fs::read_dir("/proc").unwrap().flatten();
        processes
            .filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok())
            .filter(is_engine)
            .count()
    }

    fn await_no_engines(&self) {
        eventually("every engine to end", || self.engines() == 0);
    }
}
