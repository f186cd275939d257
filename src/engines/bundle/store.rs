//! A private folder of engines' files, each under its SHA-256.

use std::cmp::Reverse;
use std::fs::{self, File, FileTimes};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::{NamedTempFile, TempDir};

use super::HashedFile;
use crate::base::os;

const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const LARGEST_COPY_GIB: u64 = 2;
const ALL_COPIES_GIB: u64 = 8;
const TEMPORARY: &str = ".runner-";
/// Holds a library while it is loaded. On Windows it outlasts a process that never unloads it.
const LIBRARY_HOME: &str = ".runner-library-";
const LOADING_TIME: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(crate) struct Store {
    folder: PathBuf,
}

impl Store {
    /// Also clears out what has long been unused.
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        os::create_private_folder(folder)?;
        let cache = Self { folder: std::path::absolute(folder)? };
        for (path, used, _) in cache.entries()? {
            let is_library =
                path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(LIBRARY_HOME));
            if used.elapsed().is_ok_and(|age| age > if is_library { LOADING_TIME } else { UNUSED_FOR }) {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
        Ok(cache)
    }

    /// The copies that let a run go on after its engine has been rebuilt.
    pub(crate) fn of_copies() -> io::Result<Self> {
        Self::open(&os::cache_folder().join("copies"))
    }

    /// Each with its last use and its size.
    fn entries(&self) -> io::Result<Vec<(PathBuf, SystemTime, u64)>> {
        let describe = |entry: fs::DirEntry| {
            entry.file_name().to_str().filter(|name| Self::is_hash(name) || name.starts_with(TEMPORARY))?;
            let file = entry.metadata().ok()?;
            Some((entry.path(), file.accessed().or(file.modified()).ok()?, file.len()))
        };
        Ok(fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect())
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
        if HashedFile::read(&path).ok()?.sha256 != sha256 {
            // Or `keep` would take it for sound.
            let _ = fs::remove_file(path);
            return None;
        }
        mark_used(&path);
        Some(path)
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
        Ok(true)
    }

    /// Copies a file that is not here yet, unless it has changed since it was hashed.
    pub(crate) fn keep(&self, file: &HashedFile) -> io::Result<()> {
        let Ok(mut original) = File::open(&file.path) else { return Ok(()) };
        let (size, copy) = (original.metadata()?.len(), self.path(&file.sha256)?);
        // Hashing it again would slow every start. `find` does that if it is ever needed.
        if copy.metadata().is_ok_and(|copy| copy.len() == size) {
            mark_used(&copy);
            return Ok(());
        }
        if size > LARGEST_COPY_GIB << 30 {
            return Err(io::Error::other(format!("it is over {LARGEST_COPY_GIB} GiB")));
        }
        let mut draft = self.draft()?;
        io::copy(&mut original, draft.as_file_mut())?;
        self.add(draft, &file.sha256)?;
        self.trim(ALL_COPIES_GIB << 30)
    }

    /// Keeps the files that were used last.
    fn trim(&self, most_bytes: u64) -> io::Result<()> {
        let (mut entries, mut bytes) = (self.entries()?, 0);
        entries.sort_by_key(|&(_, used, _)| Reverse(used));
        for (path, _, size) in entries {
            bytes += size;
            if bytes > most_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// A folder in which to lay an engine out.
    pub(crate) fn new_home(&self) -> io::Result<TempDir> {
        TempDir::with_prefix_in(TEMPORARY, &self.folder)
    }

    pub(crate) fn new_library_home(&self) -> io::Result<TempDir> {
        TempDir::with_prefix_in(LIBRARY_HOME, &self.folder)
    }

    pub(crate) fn place(&self, sha256: &str, at: &Path) -> io::Result<()> {
        let cached = self.path(sha256)?;
        at.parent().map(fs::create_dir_all).transpose()?;
        fs::hard_link(&cached, at).or_else(|_| fs::copy(&cached, at).map(drop))
    }
}

fn mark_used(path: &Path) {
    let _ = os::open_entry(path)
        .and_then(|file| file.set_times(FileTimes::new().set_accessed(SystemTime::now())));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_go_by_age_and_by_size_and_the_least_used_first() {
        let scratch = TempDir::new().unwrap();
        let open = || Store::open(&scratch.path().join("copies")).unwrap();
        let copies = [0u64, 10, 20, 31].map(|days| {
            let path = scratch.path().join("engine");
            fs::write(&path, days.to_le_bytes()).unwrap();
            let file = HashedFile::read(&path).unwrap();
            open().keep(&file).unwrap();
            let copy = open().find(&file.sha256).unwrap();
            let used = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
            os::open_entry(&copy).unwrap().set_times(FileTimes::new().set_accessed(used)).unwrap();
            copy
        });
        let cache = open();
        assert_eq!(copies.each_ref().map(|copy| copy.exists()), [true, true, true, false]);
        cache.trim(16).unwrap();
        assert_eq!(copies.each_ref().map(|copy| copy.exists()), [true, true, false, false]);
    }
}
