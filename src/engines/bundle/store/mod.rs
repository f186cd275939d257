//! A private folder of files, each under its SHA-256, and of builds, each under its key.

mod eviction;
mod inventory;
mod slot;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

pub(crate) use slot::{Claim, Slot, mark_needed};

use super::HashedFile;
use crate::base::os;

const LARGEST_COPY_GIB: u64 = 2;
const TEMPORARY: &str = ".runner-";
/// Holds a library while it is loaded. On Windows it outlasts a process that never unloads it.
const LIBRARY_HOME: &str = ".runner-library-";

#[derive(Clone)]
pub(crate) struct Store {
    folder: PathBuf,
    /// Otherwise any file in the folder is the user's own.
    holds_files: bool,
}

impl Store {
    /// Refuses a folder that other users can write to, and clears out what has long been unused.
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        os::create_private_folder(folder)?;
        let store = Self { folder: std::path::absolute(folder)?, holds_files: true };
        store.evict();
        Ok(store)
    }

    /// The copies that let a run go on after its engine has been rebuilt.
    pub(crate) fn of_copies() -> io::Result<Self> {
        Self::open(&os::cache_folder().join("copies"))
    }

    /// Where a worker or a shard keeps a run's engines, unless it is told another place.
    pub(crate) fn downloads_folder() -> PathBuf {
        os::cache_folder().join("engines")
    }

    /// The folder of builds may be anybody's, since CI systems restore it under another user.
    pub(crate) fn of_builds(folder: &Path) -> io::Result<Self> {
        os::create_private_folder(folder).or_else(|_| fs::create_dir_all(folder))?;
        let store = Self { folder: folder.into(), holds_files: false };
        store.close_slots();
        Ok(store)
    }

    pub(crate) fn is_hash(text: &str) -> bool {
        text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, sha256: &str) -> io::Result<PathBuf> {
        Self::is_hash(sha256)
            .then(|| self.folder.join(sha256))
            .ok_or_else(|| io::Error::other("the hash is malformed"))
    }

    /// The file with this hash, if it is here and sound. That counts as a use.
    pub(crate) fn find(&self, sha256: &str) -> Option<PathBuf> {
        let path = self.path(sha256).ok()?;
        (HashedFile::read(&path).ok()?.sha256 == sha256)
            .then_some(path)
            .inspect(|path| eviction::mark_used(path))
    }

    pub(crate) fn draft(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::with_prefix_in(TEMPORARY, &self.folder)
    }

    /// False if the draft has another hash.
    pub(crate) fn add(&self, draft: NamedTempFile, sha256: &str) -> io::Result<bool> {
        if !HashedFile::read(draft.path()).is_ok_and(|file| file.sha256 == sha256) {
            return Ok(false);
        }
        os::make_read_and_run_only(draft.path())?;
        os::persist(draft.into_temp_path(), &self.path(sha256)?)?;
        self.evict();
        Ok(true)
    }

    /// Copies a file that has no sound copy yet, unless it has changed since it was hashed.
    pub(crate) fn keep(&self, file: &HashedFile) -> io::Result<()> {
        let Ok(mut original) = File::open(&file.path) else { return Ok(()) };
        let copy = self.path(&file.sha256)?;
        // Every start comes here, and comparing is several times as fast as hashing.
        if have_same_bytes(&file.path, &copy).unwrap_or(false) {
            eviction::mark_used(&copy);
        } else if self.find(&file.sha256).is_none() {
            if original.metadata()?.len() > LARGEST_COPY_GIB << 30 {
                return Err(io::Error::other(format!("it is over {LARGEST_COPY_GIB} GiB")));
            }
            let mut draft = self.draft()?;
            io::copy(&mut original, draft.as_file_mut())?;
            self.add(draft, &file.sha256)?;
        }
        Ok(())
    }

    /// The file as it was when it was hashed, if a sound copy has been kept.
    pub(crate) fn copy_of(file: &HashedFile) -> Option<PathBuf> {
        Self::of_copies().ok()?.find(&file.sha256)
    }

    /// A folder in which to lay an engine or a revision out.
    pub(crate) fn new_home(&self) -> io::Result<TempDir> {
        os::private_folder_in(&self.folder, TEMPORARY)
    }

    pub(crate) fn new_library_home(&self) -> io::Result<TempDir> {
        os::private_folder_in(&self.folder, LIBRARY_HOME)
    }

    /// Checks the file with this hash, and puts it at `path` below `root`. The error names that path.
    pub(crate) fn place(&self, sha256: &str, path: &Path, root: &Path, access: Access) -> io::Result<()> {
        let place = || {
            if !os::stays_inside(path) {
                return Err(io::Error::other("it lies outside the folder"));
            }
            let stored = self
                .find(sha256)
                .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "no sound copy of it is stored"))?;
            let at = root.join(path);
            fs::create_dir_all(at.parent().unwrap_or(root))?;
            if access == Access::None && fs::hard_link(&stored, &at).is_ok() {
                return Ok(());
            }
            // Never over another file, which may be a link to a stored one.
            io::copy(&mut File::open(stored)?, &mut File::create_new(&at)?)?;
            if access == Access::Writes { Ok(()) } else { os::make_read_and_run_only(&at) }
        };
        place().map_err(|cause| io::Error::new(cause.kind(), format!("{}: {cause}", path.display())))
    }
}

/// What an engine does with a file. It gets a copy of its own of any that it knows of, since even one that
/// it is only to read may be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    None,
    Reads,
    Writes,
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let open = |path| File::open(path).map(|file| BufReader::with_capacity(1 << 16, file));
    let (mut one, mut other) = (open(one)?, open(other)?);
    while let size @ 1.. = one.fill_buf()?.len() {
        if one.buffer() != other.fill_buf()? {
            return Ok(false);
        }
        one.consume(size);
        other.consume(size);
    }
    Ok(other.fill_buf()?.is_empty())
}
