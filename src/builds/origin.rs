//! Where the files of a build come from.

use std::fmt;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::{Repository, Revision, archive, export};
use crate::base::Error;
use crate::engines::bundle::HashedFile;

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Git(&'a Repository, &'a Revision),
    /// One that was sent to a worker, or to the service.
    Archive(&'a HashedFile),
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git(_, revision) => revision.fmt(out),
            Self::Archive(file) => write!(out, "source {:.12}", file.sha256),
        }
    }
}

impl Origin<'_> {
    pub(super) fn add_to(self, hasher: &mut Sha256) -> Result<(), Error> {
        match self {
            Self::Git(_, Revision::Commit(commit)) => hasher.update(commit),
            Self::Git(repository, Revision::WorkingTree) => export::hash_working_tree(repository, hasher)?,
            Self::Archive(file) => hasher.update(&file.sha256),
        }
        Ok(())
    }

    pub(super) fn lay_out(self, tree: &Path) -> Result<(), Error> {
        match self {
            Self::Git(repository, Revision::Commit(commit)) => export::commit(repository, commit, tree),
            Self::Git(repository, Revision::WorkingTree) => export::working_tree(repository, tree),
            Self::Archive(file) => {
                archive::unpack(&file.path, tree).map_err(|cause| Error::cannot_write(tree, cause))
            }
        }
    }
}
