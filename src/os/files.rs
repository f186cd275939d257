//! Places and kinds of file that differ between systems.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// This user's cache for the runner. It may not exist yet.
pub(crate) fn cache_folder() -> PathBuf {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    // With no home, the current folder is safer than a temporary one that others can write.
    chosen.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache")).join("chess-runner")
}

pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub(crate) fn shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script]);
    shell
}
