//! A version of the engine's source, and reading its files before it is copied.

use std::path::{Path, PathBuf};

use super::export;
use super::git::Repository;
use crate::base::{Error, os};

#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Revision {
    #[strum(to_string = "{0:.12}")]
    Commit(String),
    #[strum(to_string = "the working tree")]
    WorkingTree,
}

impl Revision {
    /// What the working tree is called. No branch or tag can have this name.
    pub(crate) const WORKING_TREE: &str = ".";

    pub(crate) fn commit(&self) -> Option<&str> {
        if let Self::Commit(commit) = self { Some(commit) } else { None }
    }

    /// Relative to the root, and without the files of submodules.
    pub(super) fn files(&self, repository: &Repository) -> Result<Vec<PathBuf>, Error> {
        let Self::Commit(commit) = self else { return export::working_files(repository) };
        let listing = repository.ask(["ls-tree", "-r", "-z", "--name-only", commit])?;
        Ok(listing.split_terminator('\0').map(PathBuf::from).collect())
    }

    /// Whether a copy of it has this file.
    pub(super) fn holds(&self, repository: &Repository, path: &Path) -> bool {
        let name = os::with_slashes(path).display().to_string();
        let mut folders = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
        if let Some((folder, nested)) = folders.find_map(|folder| Some((folder, repository.nested(folder)?)))
        {
            let inner = path.strip_prefix(folder).unwrap_or(path);
            let Self::Commit(commit) = self else { return self.holds(&nested, inner) };
            let pinned =
                repository.ask(["rev-parse", &format!("{commit}:{}", os::with_slashes(folder).display())]);
            // One that is yet to be fetched is taken to have it.
            return pinned.is_ok_and(|pinned| {
                !nested.has_commit(&pinned) || Self::Commit(pinned).holds(&nested, inner)
            });
        }
        match self {
            Self::Commit(commit) => repository.ask(["cat-file", "-e", &format!("{commit}:{name}")]).is_ok(),
            Self::WorkingTree => {
                repository.root.join(path).is_file()
                    && repository.ask(["check-ignore", "--quiet", "--", &name]).is_err()
            }
        }
    }

    /// Whether any of its text files has this word.
    pub(super) fn mentions(&self, repository: &Repository, word: &str) -> bool {
        let search = |scope| {
            repository
                .ask(
                    ["grep", "--quiet", "-I", "--fixed-strings", scope, "-e", word]
                        .into_iter()
                        .chain(self.commit()),
                )
                .is_ok()
        };
        search("--no-recurse-submodules")
            || search("--recurse-submodules")
            || (self.commit().is_none() && search("--untracked"))
    }

    /// `None` if it has no such file.
    pub(crate) fn read(&self, repository: &Repository, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let Self::Commit(commit) = self else {
            let file = repository.root.join(path);
            let bytes = file.is_file().then(|| std::fs::read(&file)).transpose();
            return bytes.map_err(|cause| Error::input(format!("cannot read {}: {cause}", file.display())));
        };
        // Only in a batch does git follow a link. It prints the type, then the content and a line end.
        let batch = ["cat-file", "--batch=%(objecttype)", "--follow-symlinks"];
        let answer =
            repository.feed(batch, &format!("{commit}:{}", os::with_slashes(path.as_ref()).display()))?;
        Ok(answer.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n")).map(Vec::from))
    }
}
