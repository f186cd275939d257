//! Permissions, links and the identity of a file.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
// Any user may make a symbolic link here, so it also serves as an alias.
pub(crate) use std::os::unix::fs::{symlink, symlink as alias};
use std::path::Path;

/// Below the home folder.
pub(crate) const CACHE_HOME: &str = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
pub(crate) const CONFIG_HOME: &str =
    if cfg!(target_os = "macos") { "Library/Preferences" } else { ".config" };
/// What may be left off the name of a program.
pub(crate) const PROGRAM_EXTENSIONS: [&str; 0] = [];
pub(crate) const NOT_EXECUTABLE: &str = "it is not executable; run chmod +x on it";

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Such as `/dev/null` or a named pipe.
pub(crate) fn is_device(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with("/dev/shm")
        || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// The permissions for this file in an archive that another system may unpack.
pub(crate) fn unix_mode(path: &Path) -> u32 {
    if is_executable(path) { 0o755 } else { 0o644 }
}

/// Whether another program that has a file open is the reason.
pub(crate) fn is_held(_: &io::Error) -> bool {
    false
}

/// Opens a file or a folder, to set its times or to tell later whether it is still in its place.
pub(crate) fn open_entry(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Opens what stands for a folder in a lock.
pub(crate) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Puts a file that has been closed on the disk.
pub(crate) fn sync_file(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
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

/// Takes all rights to a file or a folder from other users, unless it is theirs.
pub(crate) fn make_private(path: &Path) {
    let is_ours = |entry: &fs::Metadata| entry.uid() == rustix::process::geteuid().as_raw();
    if let Some(entry) = path.metadata().ok().filter(|entry| is_ours(entry) && entry.mode() & 0o077 != 0) {
        let _ = fs::set_permissions(path, fs::Permissions::from_mode(entry.mode() & !0o077));
    }
}

/// Differs once a file has been written or replaced, even by a program that puts its size and time back.
pub(crate) fn change_mark(_: &Path, file: &fs::Metadata) -> io::Result<[i64; 3]> {
    Ok([file.ino().cast_signed(), file.ctime(), file.ctime_nsec()])
}

pub(crate) fn make_read_and_run_only(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o500))
}

/// Whether `path` still leads to this open file or folder.
pub(crate) fn is_same_file(file: &File, path: &Path) -> bool {
    let identity = |file: io::Result<fs::Metadata>| file.ok().map(|file| (file.dev(), file.ino()));
    identity(file.metadata()) == identity(path.metadata())
}
