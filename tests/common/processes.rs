//! Watching the processes of a run from outside.

use std::fs;

use super::{Scratch, eventually};

impl Scratch {
    /// How many live processes work in this folder, as a runner and its engines do. Linux only.
    pub fn processes(&self) -> usize {
        let here = self.path("").canonicalize().unwrap();
        let all = fs::read_dir("/proc").into_iter().flatten().flatten();
        all.filter(|process| fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == here)).count()
    }

    pub fn await_no_processes(&self) {
        eventually("every engine to end", || self.processes() == 0);
    }

    pub fn await_text(&self, file: &str, text: &str) {
        eventually(text, || fs::read_to_string(self.path(file)).is_ok_and(|all| all.contains(text)));
    }
}
