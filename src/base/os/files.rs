//! Places, paths and kinds of file that differ between systems.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, Prefix};
use std::time::{Duration, Instant};
use std::{env, io};

// Windows's own form of a full path is one that `cmd` and many compilers refuse.
pub(crate) use dunce::canonicalize;
use tempfile::{TempDir, TempPath};

use super::system::files::{CACHE_HOME, CONFIG_HOME, PROGRAM_EXTENSIONS, is_held};
pub(crate) use super::system::files::{
    NOT_EXECUTABLE, alias, change_mark, create_private_folder, is_device, is_executable, is_same_file,
    make_private, make_read_and_run_only, open_entry, open_folder_lock, symlink, sync_file, unix_mode,
};

/// Longer than a virus scanner usually keeps a new file open.
const HELD_FOR: Duration = Duration::from_secs(2);

/// This user's cache for the runner. It may not exist yet.
pub(crate) fn cache_folder() -> PathBuf {
    user_folder("XDG_CACHE_HOME", CACHE_HOME).join("chess-runner")
}

/// Where this user's programs keep their settings.
pub(crate) fn config_home() -> PathBuf {
    user_folder("XDG_CONFIG_HOME", CONFIG_HOME)
}

fn user_folder(variable: &str, in_home: &str) -> PathBuf {
    let chosen = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    // With no home, the current folder is safer than a temporary one that others can write.
    chosen.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(in_home))
}

/// A temporary folder that only this user can enter.
pub(crate) fn private_folder_in(parent: &Path, prefix: &str) -> io::Result<TempDir> {
    TempDir::with_prefix_in(prefix, parent).inspect(|folder| make_private(folder.path()))
}

/// A folder that only this user can enter, among the system's temporary files.
pub(crate) fn private_folder() -> io::Result<TempDir> {
    private_folder_in(&env::temp_dir(), "runner-")
}

/// The files that a program's path may mean here, the likeliest first.
pub(crate) fn program_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    [path.to_owned()]
        .into_iter()
        .chain(PROGRAM_EXTENSIONS.map(|extension| path.with_added_extension(extension)))
}

/// A program's path as any system would name it.
pub(crate) fn without_exe(path: &Path) -> PathBuf {
    let is_exe =
        cfg!(windows) && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
    if is_exe { path.with_extension("") } else { path.to_owned() }
}

/// A relative path in the form that every system reads.
pub(crate) fn with_slashes(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if path.is_relative() => text.replace(MAIN_SEPARATOR, "/").into(),
        _ => path.to_owned(),
    }
}

/// A full path as a relative one, with its drive or its share as folders.
pub(crate) fn below_root(path: &Path) -> PathBuf {
    let below = path.components().filter_map(|part| match part {
        Component::Normal(name) => Some(PathBuf::from(name)),
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
                Some(char::from(letter).to_string().into())
            }
            Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                Some(Path::new(server).join(share))
            }
            _ => None,
        },
        _ => None,
    });
    with_slashes(&below.collect::<PathBuf>())
}

/// Whether a path stays inside whichever folder it is joined to.
pub(crate) fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Tries again for a moment while another program has the file open, which stops a change on Windows.
pub(crate) fn retry_while_held<T>(mut change: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let began = Instant::now();
    loop {
        match change() {
            Err(cause) if is_held(&cause) && began.elapsed() < HELD_FOR => std::thread::sleep(HELD_FOR / 100),
            Err(cause) if is_held(&cause) => {
                return Err(io::Error::new(
                    cause.kind(),
                    format!("{cause}; close any program that has it open"),
                ));
            }
            changed => return changed,
        }
    }
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_while_held(|| std::fs::rename(from, to))
}

/// Puts a finished draft in the place of `path`, or removes it.
pub(crate) fn persist(draft: TempPath, path: &Path) -> io::Result<()> {
    let draft = draft.keep()?;
    rename(&draft, path).inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

/// The full path with links followed, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    canonicalize(&path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        // A link may lead to a file that is yet to be written.
        (Some(folder), Some(name)) => {
            let target = path.read_link().ok().filter(|target| !folder.join(target).is_symlink());
            target.map_or_else(|| real_path(folder).join(name), |target| real_path(&folder.join(target)))
        }
        (Some(folder), None) => real_path(folder).parent().unwrap_or(folder).to_owned(),
        (None, _) => path.clone(),
    })
}
