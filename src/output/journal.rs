//! A file that only grows, and what waits to be added to it.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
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
        // Not for appending, since Windows cuts no file that is open for that.
        let file =
            os::retry_while_held(|| File::options().write(true).create(true).truncate(false).open(path));
        let journal =
            file.map(|file| Self { path: path.to_owned(), file, pending: Vec::new(), committed: length });
        journal
            .and_then(|mut journal| journal.cut_back().map(|()| journal))
            .map_err(|cause| Error::cannot_write(path, cause))
    }

    fn cut_back(&mut self) -> io::Result<()> {
        self.file.set_len(self.committed)?;
        self.file.seek(SeekFrom::End(0)).map(drop)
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
                let _ = journal.cut_back();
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
