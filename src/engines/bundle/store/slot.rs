//! Built revisions, one folder each, shared safely between processes.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::eviction::UNUSED_FOR;
use super::{Store, inventory};
use crate::base::os;

const KEY_LENGTH: usize = 32;
const LOG: &str = "build.log";
/// Marks a finished build; its time is when the build was last used.
const BUILT: &str = "built";
const INVENTORY: &str = "inventory.json";
const BENCHES: &str = "benches";
/// A folder with a file for each unfinished run that plays this build, which holds the run's path.
const RUNS: &str = "runs";

/// One revision's folder. While it is held, no other process evicts or rebuilds it.
pub(crate) struct Slot {
    folder: PathBuf,
    lock: File,
}

pub(crate) enum Claim {
    Built(Slot),
    /// Empty, and ours alone to build in.
    Vacant(Slot),
    /// Another process is building it.
    Busy,
}

impl Store {
    /// Whether there is a build to claim, as far as can be told without checking it.
    pub(crate) fn has_build(&self, key: &str) -> bool {
        Slot::is_built(&self.folder.join(&key[..KEY_LENGTH]))
    }

    /// A build whose files have changed counts as none.
    pub(crate) fn claim(&self, key: &str) -> io::Result<Claim> {
        let folder = self.folder.join(&key[..KEY_LENGTH]);
        os::create_private_folder(&folder).or_else(|_| fs::create_dir_all(&folder))?;
        // For a cache inside a repository, which is where CI systems want it.
        fs::write(folder.join(".gitignore"), "*\n")?;
        let slot = Slot { lock: os::open_folder_lock(&folder)?, folder };
        let is_built = || Slot::is_built(&slot.folder);
        if is_built() && granted(slot.lock.try_lock_shared()) && is_built() {
            if inventory::holds(&slot.tree(), &slot.folder.join(INVENTORY)) {
                slot.mark_used()?;
                return Ok(Claim::Built(slot));
            }
            let _ = slot.lock.unlock();
            // Another run has it, and goes on with it.
            if is_needed(&slot.folder) || !granted(slot.lock.try_lock()) {
                return self.claim(&hex::encode(Sha256::digest(key)));
            }
            fs::remove_file(slot.folder.join(BUILT))?;
        } else if !granted(slot.lock.try_lock()) || is_built() {
            return Ok(Claim::Busy);
        }
        for folder in [slot.tree(), slot.folder.join(BENCHES)].iter().filter(|folder| folder.exists()) {
            os::retry_while_held(|| fs::remove_dir_all(folder))?;
        }
        fs::create_dir(slot.folder.join(BENCHES))?;
        File::create(slot.log())?;
        Ok(Claim::Vacant(slot))
    }
}

impl Slot {
    pub(crate) fn tree(&self) -> PathBuf {
        self.folder.join("tree")
    }

    pub(crate) fn log(&self) -> PathBuf {
        self.folder.join(LOG)
    }

    /// Holds the files that it was made from, for a cluster's workers.
    pub(crate) fn archive(&self) -> PathBuf {
        self.folder.join("source.zip")
    }

    /// Holds the uncommitted work in its tree.
    pub(crate) fn patch(&self) -> PathBuf {
        self.folder.join("uncommitted.patch")
    }

    /// Lists the programs that the build made.
    pub(crate) fn programs(&self) -> PathBuf {
        self.folder.join("programs")
    }

    /// Holds the result of this program's bench.
    pub(crate) fn bench(&self, binary: &Path) -> PathBuf {
        self.folder.join(BENCHES).join(name_for(binary))
    }

    /// Nobody claims this build again, though those that have it may go on with it.
    pub(crate) fn mark_unsound(&self) {
        let _ = fs::remove_file(self.folder.join(INVENTORY));
    }

    /// Notes the tree's files as they now are, for later claims to check.
    fn take_inventory(&self) -> io::Result<()> {
        inventory::write(&self.tree(), &self.folder.join(INVENTORY))
    }

    /// From now on others may use it too.
    pub(crate) fn mark_built(&self) -> io::Result<()> {
        self.take_inventory()?;
        self.mark_used()?;
        // Windows would hold both locks at once. Whoever gets in between finds it built, and lets go.
        let _ = self.lock.unlock().and_then(|()| self.lock.lock_shared());
        Ok(())
    }

    fn mark_used(&self) -> io::Result<()> {
        fs::write(self.folder.join(BUILT), "\n")
    }

    /// `None` unless the folder is a build's. One that failed was last used when it wrote its log.
    pub(super) fn last_use(folder: &Path) -> Option<SystemTime> {
        let name = folder.file_name()?.as_encoded_bytes();
        let is_key = name.len() == KEY_LENGTH && name.iter().all(u8::is_ascii_hexdigit);
        let log = is_key.then(|| folder.join(LOG).metadata())?.ok()?;
        folder.join(BUILT).metadata().unwrap_or(log).modified().ok()
    }

    pub(super) fn is_built(folder: &Path) -> bool {
        folder.join(BUILT).exists()
    }

    pub(super) fn remove_unless_needed(folder: &Path) {
        let lock =
            os::open_folder_lock(folder).ok().filter(|lock| !is_needed(folder) && lock.try_lock().is_ok());
        if lock.is_some() {
            let _ = fs::remove_file(folder.join(BUILT));
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// A file system that cannot lock is taken on trust.
fn granted(attempt: Result<(), TryLockError>) -> bool {
    !matches!(attempt, Err(TryLockError::WouldBlock))
}

fn name_for(path: &Path) -> String {
    hex::encode(&Sha256::digest(path.as_os_str().as_encoded_bytes())[..8])
}

/// Notes whether the run in this folder still needs the build that holds `binary`, if any does.
pub(crate) fn mark_needed(binary: &Path, run: &Path, is_needed: bool) {
    let is_slot = |folder: &&Path| binary.starts_with(folder.join("tree")) && Slot::is_built(folder);
    let Some(slot) = binary.ancestors().find(is_slot) else { return };
    let (runs, run) = (slot.join(RUNS), os::real_path(run));
    let mark = runs.join(name_for(&run));
    // Without the mark, the build is only evicted as any other.
    let _ = if is_needed {
        fs::create_dir_all(runs).and_then(|()| fs::write(mark, run.to_string_lossy().as_bytes()))
    } else {
        fs::remove_file(mark)
    };
}

fn is_needed(slot: &Path) -> bool {
    fs::read_dir(slot.join(RUNS)).into_iter().flatten().flatten().any(|mark| {
        let age = mark.metadata().and_then(|mark| mark.modified()).ok().and_then(|time| time.elapsed().ok());
        age.is_none_or(|age| age < UNUSED_FOR)
            && fs::read_to_string(mark.path()).is_ok_and(|run| Path::new(&run).exists())
    })
}
