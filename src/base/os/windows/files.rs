//! Programs, links and the identity of a file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, Prefix};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES,
    FILE_WRITE_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandle, GetFileInformationByHandleEx,
};

use crate::base::os::is_library_name;

/// Below the home folder.
pub(crate) const CACHE_HOME: &str = r"AppData\Local";
pub(crate) const CONFIG_HOME: &str = CACHE_HOME;
/// What may be left off the name of a program.
pub(crate) const PROGRAM_EXTENSIONS: [&str; 3] = ["exe", "bat", "cmd"];
pub(crate) const NOT_EXECUTABLE: &str = "it is not a Windows program that can be read; for a script, give its interpreter's own file as cmd= and the \
     script in args=";

pub(crate) fn is_executable(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    // A makefile may leave a program with no extension.
    let has_magic = |mut file: File| {
        let mut magic = [0; 2];
        file.read_exact(&mut magic).is_ok() && magic == *b"MZ"
    };
    let is_known = PROGRAM_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    // The Store's aliases, such as its `python.exe`, cannot be opened, and so not hashed.
    path.is_file() && !is_library_name(path) && File::open(path).is_ok_and(|file| is_known || has_magic(file))
}

/// Such as `NUL`, `CON` or a named pipe.
pub(crate) fn is_device(path: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(_))
}

/// The permissions for a file in an archive that another system may unpack. Any file may be a script there.
pub(crate) fn unix_mode(_: &Path) -> u32 {
    0o755
}

/// Whether another program that has a file open may be the reason.
pub(crate) fn is_held(cause: &io::Error) -> bool {
    let held = [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION];
    cause.raw_os_error().is_some_and(|code| held.contains(&(code as u32)))
}

fn open_attributes(path: &Path, access: u32) -> io::Result<File> {
    File::options().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// Opens a file or a folder, to set its times or to tell later whether it is still in its place.
pub(crate) fn open_entry(path: &Path) -> io::Result<File> {
    open_attributes(path, FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES)
}

/// Opens what stands for a folder in a lock. Windows locks only files.
pub(crate) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(folder.join("lock"))
}

/// Puts a file that has been closed on the disk. A program that is running cannot be opened for that.
pub(crate) fn sync_file(path: &Path) -> io::Result<()> {
    match File::options().write(true).open(path) {
        Err(cause) if is_held(&cause) => Ok(()),
        opened => opened?.sync_all(),
    }
}

/// Makes a file or a folder appear in a second place, in a way that needs no privilege.
/// A file must be on the same drive.
pub(crate) fn alias(target: &Path, link: &Path) -> io::Result<()> {
    if target.is_dir() { junction::create(target, link) } else { fs::hard_link(target, link) }
}

/// Needs Developer Mode, as does the checkout that holds such a link.
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// The folder takes its parent's permissions, which in the user's profile keep others out.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// As above.
pub(crate) fn make_private(_: &Path) {}

/// Differs once a file has been written or replaced, even by a program that puts its size and time back.
pub(crate) fn change_mark(path: &Path, _: &fs::Metadata) -> io::Result<[i64; 3]> {
    let (file, mut times) = (open_attributes(path, FILE_READ_ATTRIBUTES)?, FILE_BASIC_INFO::default());
    let size = size_of_val(&times) as u32;
    // SAFETY: the handle is open, and the record has that size and outlives the call.
    unsafe {
        GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size)
    };
    let (_, high, low) = identity(&file).unwrap_or_default();
    Ok([high.into(), low.into(), times.ChangeTime])
}

fn identity(file: &File) -> Option<(u32, u32, u32)> {
    let mut facts = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the record outlives the call.
    let is_known = unsafe { GetFileInformationByHandle(file.as_raw_handle(), &raw mut facts) } != 0;
    is_known.then_some((facts.dwVolumeSerialNumber, facts.nFileIndexHigh, facts.nFileIndexLow))
}

/// Windows's read-only mark would also keep the file from being replaced or removed, so it is not set.
pub(crate) fn make_read_and_run_only(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether `path` still leads to this open file or folder.
pub(crate) fn is_same_file(file: &File, path: &Path) -> bool {
    open_attributes(path, FILE_READ_ATTRIBUTES).is_ok_and(|named| identity(&named) == identity(file))
}
