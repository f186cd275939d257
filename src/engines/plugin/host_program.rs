//! The program that holds a library in a child process: `runner` itself.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Any other program that links this crate finds `runner` on `PATH`.
pub(crate) fn host_in_this_program() {
    let _ = std::env::current_exe().map(|path| PROGRAM.set(path));
}

pub(crate) fn own_command() -> Command {
    Command::new(PROGRAM.get().map_or(Path::new("runner"), PathBuf::as_path))
}

/// `runner SUBCOMMAND --lib LIBRARY`
pub(crate) fn host_command(subcommand: &str, library: &Path) -> Command {
    let mut command = own_command();
    command.args([subcommand, "--lib"]).arg(library);
    command
}
