//! Places and kinds of file that differ between systems.

use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// This user's cache for the runner. It may not exist yet.
pub(crate) fn cache_folder() -> PathBuf {
    user_folder("XDG_CACHE_HOME", ".cache").join("chess-runner")
}

/// Where this user's programs keep their settings.
pub(crate) fn config_home() -> PathBuf {
    user_folder("XDG_CONFIG_HOME", ".config")
}

fn user_folder(variable: &str, in_home: &str) -> PathBuf {
    let chosen = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    // With no home, the current folder is safer than a temporary one that others can write.
    chosen.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(in_home))
}

pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub(crate) fn shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script]);
    shell
}

/// Makes a folder that only this user can enter, or refuses one that is somebody else's.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let folder = path.metadata()?;
    if folder.uid() != rustix::process::geteuid().as_raw() || folder.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it"));
    }
    Ok(())
}

pub(crate) fn make_read_and_run_only(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o500))
}

/// Whether `path` still leads to this open file or folder.
pub(crate) fn is_same_file(file: &fs::File, path: &Path) -> bool {
    let identity = |file: io::Result<fs::Metadata>| file.ok().map(|file| (file.dev(), file.ino()));
    identity(file.metadata()) == identity(path.metadata())
}

/// The full path with links followed, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        // A link may lead to a file that is yet to be written.
        (Some(folder), Some(name)) => {
            let target = path.read_link().ok().filter(|target| !folder.join(target).is_symlink());
            target.map_or_else(|| real_path(folder).join(name), |target| real_path(&folder.join(target)))
        }
        (Some(folder), None) => real_path(folder).parent().unwrap_or(folder).to_owned(),
        (None, _) => path.clone(),
    })
}
