//! Locking a run's folder, whether new or that of a stopped run.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use strum::VariantArray;

use super::gate_files::{JUNIT_FILE, MARKDOWN_FILE};
use super::run_folder::{GAMES_CSV, GAMES_PGN, LOCK, MANIFEST, REPORT, SUMMARY, WARNINGS};
use super::{Destination, Manifest, Recovered};
use crate::base::{Cause, Error, Notice, os};
use crate::model::DataFormat;

/// The games that a torn last record costs, and the most that a kill between two writes usually does.
const USUAL_LOSS: u64 = 2;
const USUAL_BATCH: u64 = 100;

/// A killed run's lock may outlast it for a moment, in a child that it was starting.
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

/// A folder that no other process is writing.
pub(crate) struct LockedFolder {
    pub(super) path: PathBuf,
    pub(super) folder: File,
    lock: File,
    /// Why that file could not be locked.
    lock_failure: Option<io::Error>,
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        let path = self.path.join(LOCK);
        if os::is_same_file(&self.lock, &path) {
            let _ = fs::remove_file(path);
        }
    }
}

impl LockedFolder {
    fn lock(path: &Path) -> Result<Self, Error> {
        let (shown, began) = (path.display(), Instant::now());
        loop {
            match Self::try_lock(path) {
                Ok(Some(locked)) => return Ok(locked),
                Ok(None) if began.elapsed() < LOCK_TIMEOUT => std::thread::sleep(LOCK_TIMEOUT / 10),
                Ok(None) => {
                    return Err(Error::input(format!("another process is writing {shown}; stop it first")));
                }
                Err(cause) => return Err(Error::input(format!("cannot write in {shown}: {cause}"))),
            }
        }
    }

    /// Network file systems lock only a file that is open for writing.
    fn try_lock(path: &Path) -> io::Result<Option<Self>> {
        let folder = os::open_entry(path)?;
        let lock = File::options().write(true).create(true).truncate(false).open(path.join(LOCK))?;
        let lock_failure = match lock.try_lock() {
            Ok(()) => None,
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => Some(cause),
        };
        // Its last holder may have removed it since it was opened.
        Ok(os::is_same_file(&lock, &path.join(LOCK)).then(|| Self {
            path: path.to_owned(),
            folder,
            lock,
            lock_failure,
        }))
    }

    pub(crate) fn lock_warning(&self) -> Option<Notice> {
        let problem = self.lock_failure.as_ref()?.to_string();
        Some(Notice::CannotLock { folder: self.path.clone(), problem })
    }

    /// Call it before writing by name, since the path may now lead to another run.
    pub(super) fn check_in_place(&self) -> Result<(), Error> {
        if os::is_same_file(&self.folder, &self.path) {
            Ok(())
        } else {
            Err(Cause::RecordsRemoved(self.path.clone()).aborted())
        }
    }

    /// They would be out of date if the run were killed now.
    fn remove_conclusions(&self) {
        for name in [SUMMARY, REPORT, MARKDOWN_FILE, JUNIT_FILE] {
            let _ = os::retry_while_held(|| fs::remove_file(self.path.join(name)));
        }
    }

    pub(crate) fn create(destination: &Destination, manifest: &Manifest) -> Result<Self, Error> {
        let text = manifest.to_json()?;
        let folder = Self::lock(&destination.make()?)?;
        destination.check()?;
        // First, since from here on the run can be resumed.
        folder.replace(MANIFEST, &text)?;
        folder.remove_conclusions();
        Ok(folder)
    }

    pub(crate) fn open(path: &Path) -> Result<(Self, Manifest), Error> {
        let manifest = Manifest::path_in(path)?;
        Ok((Self::lock(path)?, Manifest::read_unedited(&manifest)?))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Stores the settings that a resumed run goes on with, and returns the warnings that still hold.
    pub(crate) fn reopen(&self, manifest: &Manifest, recovered: &Recovered) -> Result<Vec<Notice>, Error> {
        let stored = fs::read_to_string(self.path.join(WARNINGS)).unwrap_or_default();
        let mut warnings: Vec<Notice> =
            stored.lines().map(|line| Notice::StoredBeforeResume(line.to_owned())).collect();
        let (lost, was_closed) = (recovered.lost_games, self.path.join(SUMMARY).exists());
        // More is missing than a kill explains, so the longer file is kept.
        if lost > USUAL_LOSS && (was_closed || lost > recovered.games / 100 + USUAL_BATCH) {
            warnings.push(Notice::GamesPlayedAgain { games: lost, backup: self.back_up("before-resume")? });
        }
        self.remove_conclusions();
        self.replace(MANIFEST, &manifest.to_json()?)?;
        Ok(warnings)
    }

    /// Copies the games into a new folder, and returns that.
    pub(crate) fn back_up(&self, name: &str) -> Result<PathBuf, Error> {
        let mut names = (1..).map(|number| self.path.join(format!("{name}-{number}")));
        let backup = names.find(|path| !path.exists()).unwrap_or_default();
        let copy = |name| fs::copy(self.path.join(name), backup.join(name)).map(drop);
        let files =
            DataFormat::VARIANTS.iter().map(|format| format.file_name()).chain([GAMES_CSV, GAMES_PGN]);
        let copied = fs::create_dir(&backup)
            .and_then(|()| files.filter(|file| self.path.join(file).exists()).try_for_each(copy));
        copied.map_err(|cause| Error::cannot_write(&backup, cause))?;
        Ok(backup)
    }

    pub(super) fn replace(&self, name: &str, text: &str) -> Result<(), Error> {
        self.check_in_place()?;
        replace_file(&self.path.join(name), text)
    }
}

/// Whether a process is playing this run now.
pub(crate) fn is_being_written(folder: &Path) -> bool {
    File::open(folder.join(LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Writes a whole file, so that a reader or a crash finds the old one or the new one.
pub(crate) fn replace_file(path: &Path, text: &str) -> Result<(), Error> {
    // The draft's name is fixed, so one that a kill leaves behind is overwritten next time.
    let written = tempfile::TempPath::try_from_path(path.with_added_extension("part")).and_then(|draft| {
        let mut file = File::create(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_data()?;
        drop(file);
        os::persist(draft, path)
    });
    written.map_err(|cause| Error::cannot_write(path, cause))
}
