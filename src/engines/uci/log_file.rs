//! A file for an engine's traffic or standard error. Failing to write it must not cost a game.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::base::{Error, Notice, NoticeQueue};

pub(super) struct LogFile {
    /// `None` once a write has failed.
    file: Option<File>,
    path: PathBuf,
    notices: NoticeQueue,
}

impl LogFile {
    pub(super) fn open(path: &Path, notices: &NoticeQueue) -> Result<Self, Error> {
        let file = File::options().append(true).create(true).open(path).map_err(|cause| {
            Error::input(format!("cannot write {}: {cause}; choose another file", path.display()))
        })?;
        Ok(Self { file: Some(file), path: path.to_owned(), notices: notices.clone() })
    }

    pub(super) fn append(&mut self, bytes: &[u8]) {
        if let Some(Err(cause)) = self.file.as_mut().map(|file| file.write_all(bytes)) {
            self.file = None;
            self.notices.push(Notice::CannotWrite { path: self.path.clone(), problem: cause.to_string() });
        }
    }
}
