//! A run's own copies of the files that were submitted with it.

use std::path::Path;
use std::{fs, io};

use super::shared_state::Service;
use super::submission::{INPUTS, Submission, archive_name};
use crate::base::{Error, os};
use crate::engines::bundle::{Access, HashedFile};
use crate::run::request::Request;

impl Service {
    /// `earlier` are the inputs of a run that this one repeats or follows.
    pub(super) fn lay_out(
        &self,
        submission: &Submission,
        inputs: &Path,
        earlier: Option<&Path>,
    ) -> Result<(), Error> {
        for folder in submission.folders.iter().chain([&submission.folder]) {
            fs::create_dir_all(inputs.join(folder))
                .map_err(|cause| Error::input(format!("cannot lay out {}: {cause}", folder.display())))?;
        }
        for path in submission.files.keys() {
            // An earlier run's inputs outlast the store's.
            let _ = earlier
                .map(|earlier| HashedFile::read(&earlier.join(path)).and_then(|file| self.files.keep(&file)));
            self.lay_out_file(submission, path, inputs).map_err(|cause| {
                let cure = if cause.kind() == io::ErrorKind::NotFound { "; upload it first" } else { "" };
                Error::input(format!("cannot lay out {cause}{cure}"))
            })?;
        }
        Ok(())
    }

    /// Lays out again any that has changed while its run waited.
    pub(super) fn restore_inputs(&self, submission: &Submission, inputs: &Path) -> Result<(), Error> {
        for (path, sha256) in &submission.files {
            let (at, is_written) = (inputs.join(path), submission.written.contains(path));
            if !HashedFile::read(&at).is_ok_and(|file| is_written || file.sha256 == *sha256) {
                let _ = fs::remove_file(at);
                self.lay_out_file(submission, path, inputs).map_err(|cause| {
                    Error::aborted(format!(
                        "an input has changed since it was submitted: {cause}; submit the run again"
                    ))
                })?;
            }
        }
        Ok(())
    }

    fn lay_out_file(&self, submission: &Submission, path: &Path, inputs: &Path) -> io::Result<()> {
        let is_archive = || {
            (0..submission.revisions.len())
                .any(|place| path.with_extension("zip") == Path::new(&archive_name(place)))
        };
        let book = || Request::parse(&submission.command).ok()?.book.openings;
        let access = if submission.written.iter().any(|written| written == path) {
            Access::Writes
        } else if is_archive() || book().is_some_and(|book| book == Path::new(INPUTS).join(path)) {
            Access::None
        } else {
            Access::Reads
        };
        self.files.place(&submission.files[path], path, inputs, access)?;
        os::sync_file(&inputs.join(path))
    }
}
