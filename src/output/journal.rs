//! A file that only grows, and what waits to be added to it.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::base::{Cause, Error, os};

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    pub(super) pending: Vec<u8>,
    /// The length that the run's other journals match.
    pub(super) committed: u64,
}

impl Journal {
    /// Opens or creates the file, and cuts it back to `length`.
    pub(super) fn open(path: &Path, length: u64) -> Result<Self, Error> {
        let opened = File::options().append(true).create(true).open(path);
        let file = opened.and_then(|file| file.set_len(length).map(|()| file));
        let file = file.map_err(|cause| Error::cannot_write(path, cause))?;
        Ok(Self { path: path.to_owned(), file, pending: Vec::new(), committed: length })
    }

    /// Writes what is pending in all the journals or, even on a full disk, in none.
    pub(super) fn commit(journals: &mut [&mut Self]) -> Result<(), Error> {
        let written = journals.iter_mut().try_for_each(|journal| {
            journal
                .file
                .write_all(&journal.pending)
                .map_err(|cause| Error::cannot_write(&journal.path, cause))
        });
        for journal in journals {
            if written.is_ok() {
                journal.committed += journal.pending.len() as u64;
            } else {
                let _ = journal.file.set_len(journal.committed);
            }
            journal.pending.clear();
        }
        written
    }

    pub(super) fn sync(&self) -> Result<(), Error> {
        if !os::is_same_file(&self.file, &self.path) {
            return Err(Cause::RecordsRemoved(self.path.clone()).aborted());
        }
        self.file.sync_data().map_err(|cause| Error::cannot_write(&self.path, cause))
    }
}
