//! Where the files of a build come from.

use std::fmt;
use std::path::Path;

use super::{Repository, Revision, archive, export, patch};
use crate::base::{Error, printable};
use crate::engines::bundle::HashedFile;

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Git(&'a Repository, &'a Revision),
    /// A commit, and the uncommitted work that a run stored.
    Patched(&'a Repository, &'a str, &'a HashedFile),
    /// One that was sent to a worker, or to the service.
    Archive(&'a HashedFile),
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git(_, revision) => revision.fmt(out),
            Self::Patched(_, commit, _) => write!(out, "{commit:.12} with its patch"),
            Self::Archive(file) => write!(out, "source {:.12}", file.sha256),
        }
    }
}

impl Origin<'_> {
    /// Stands for its files as they are now.
    pub(super) fn digest(self) -> Result<String, Error> {
        match self {
            Self::Git(_, Revision::Commit(commit)) => Ok(commit.clone()),
            Self::Git(repository, Revision::WorkingTree) => export::working_tree(repository, None),
            Self::Patched(_, commit, patch) => Ok(format!("{commit}+{}", patch.sha256)),
            Self::Archive(file) => Ok(file.sha256.clone()),
        }
    }

    /// Returns the digest of what it has laid out.
    pub(super) fn lay_out(self, tree: &Path) -> Result<String, Error> {
        match self {
            Self::Git(repository, Revision::Commit(commit)) => export::commit(repository, commit, tree)?,
            Self::Git(repository, Revision::WorkingTree) => {
                return export::working_tree(repository, Some(tree));
            }
            Self::Patched(repository, commit, file) => {
                export::commit(repository, commit, tree)?;
                patch::apply(repository, tree, &file.path)?;
            }
            Self::Archive(file) => {
                archive::unpack(&file.path, tree).map_err(|cause| Error::cannot_write(tree, cause))?
            }
        }
        self.digest()
    }

    /// If it is the working tree, writes the uncommitted work in its copy, `tree`. A run can do without that.
    pub(super) fn write_patch(self, tree: &Path, to: &Path, tell: &dyn Fn(String)) {
        let Self::Git(repository, Revision::WorkingTree) = self else { return };
        let new = repository.ask([
            "ls-files",
            "--others",
            "--exclude-standard",
            "--directory",
            "--no-empty-directory",
        ]);
        if let Some(names) = new.ok().filter(|names| !names.is_empty()) {
            tell(printable(
                &format!(
                    "The run keeps these untracked files with your changes: {}",
                    names.replace('\n', ", ")
                ),
                500,
            ));
        }
        if let Err(cause) = patch::write(repository, tree, to) {
            let _ = std::fs::remove_file(to);
            tell(format!(
                "warning: cannot keep the uncommitted work, so commit it to repeat this run: {cause}"
            ));
        }
    }
}
