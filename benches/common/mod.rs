//! What the benchmarks that time whole processes share.
#![allow(dead_code, reason = "no benchmark uses all of it")]

pub mod cost;

use std::path::PathBuf;

pub const RUNNER: &str = env!("CARGO_BIN_EXE_runner");

/// On `PATH`, or where Debian puts chess programs.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/games".into()]);
    folders.map(|folder| folder.join(name)).find(|file| file.is_file())
}
