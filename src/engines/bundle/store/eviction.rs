//! What a store forgets: whatever has long been unused, and the least used once it is full.

use std::cmp::Reverse;
use std::fs::{self, DirEntry, FileTimes};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{LIBRARY_HOME, Slot, Store, TEMPORARY};
use crate::base::os;

pub(super) const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const FULL_BYTES: u64 = 8 << 30;
/// What a build is taken to weigh, since measuring a tree is slow.
const BUILD_BYTES: u64 = FULL_BYTES / 16;
/// A file has no lock, so it counts as in use for this long: time enough to lay it out or to load it.
const IN_USE_FOR: Duration = Duration::from_secs(3600);

struct Entry {
    path: PathBuf,
    used: SystemTime,
    bytes: u64,
    is_build: bool,
}

impl Entry {
    /// `None` for anything that a store did not put there.
    fn of(entry: DirEntry) -> Option<Self> {
        let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
        if let Some(used) = Slot::last_use(&path) {
            return Some(Self { path, used, bytes: BUILD_BYTES, is_build: true });
        }
        let file = entry.metadata().ok()?;
        let used = file.accessed().or(file.modified()).ok()?;
        let is_ours = Store::is_hash(&name) && file.is_file() || name.starts_with(TEMPORARY);
        is_ours.then_some(Self { path, used, bytes: file.len(), is_build: false })
    }
}

impl Store {
    /// Makes every build private, whichever release made it.
    pub(crate) fn close_slots(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        entries.filter(|path| Slot::last_use(path).is_some()).for_each(|slot| os::make_private(&slot));
    }

    /// Nothing that is in use goes, nor a build that an unfinished run needs.
    pub(crate) fn evict(&self) {
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let (mut entries, mut newer_bytes): (Vec<_>, _) = (listing.filter_map(Entry::of).collect(), 0);
        entries.retain(|entry| self.holds_files || entry.path.is_dir());
        // Failed builds go first, so that they never push a good one out.
        entries.sort_by_cached_key(|entry| {
            (entry.is_build && !Slot::is_built(&entry.path), Reverse(entry.used))
        });
        for Entry { path, used, bytes, is_build } in entries {
            let (age, is_full) = (used.elapsed().unwrap_or_default(), newer_bytes >= FULL_BYTES);
            let is_library =
                path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(LIBRARY_HOME));
            newer_bytes += bytes;
            if is_build && (is_full || age > UNUSED_FOR) {
                Slot::remove_unless_needed(&path);
            } else if age > UNUSED_FOR || (is_library && age > IN_USE_FOR) {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            } else if is_full && age > IN_USE_FOR {
                // Not a folder, in which an engine may be playing.
                let _ = fs::remove_file(&path);
            }
        }
    }
}

pub(super) fn mark_used(path: &Path) {
    let _ = os::open_entry(path)
        .and_then(|file| file.set_times(FileTimes::new().set_accessed(SystemTime::now())));
}
