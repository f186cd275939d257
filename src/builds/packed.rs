//! A revision that is built away from its repository.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::recipe::{Binary, is_inside_tree};
use super::{Origin, Recipe, archive};
use crate::base::{Error, os};

/// What git would otherwise be asked about a revision, and how to build it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RevisionFacts {
    /// `None` for a working tree, whose other facts are those of its `HEAD`.
    pub(crate) commit: Option<String>,
    pub(crate) tree: String,
    pub(crate) message: String,
    build: String,
    bin: Option<PathBuf>,
    /// The engine is to be found among the programs that the build makes, and `bin` is only its likely name.
    finds_bin: bool,
}

impl RevisionFacts {
    pub(crate) fn new(commit: Option<&str>, tree: String, message: String, recipe: &Recipe) -> Self {
        Self {
            commit: commit.map(Into::into),
            tree,
            message,
            build: recipe.command.clone(),
            bin: recipe.binary.path().map(|path| os::with_slashes(&os::without_exe(path))),
            finds_bin: matches!(recipe.binary, Binary::Unknown { .. }),
        }
    }

    pub(crate) fn recipe(&self) -> Result<Recipe, Error> {
        let binary = match self.bin.clone() {
            Some(path) if !is_inside_tree(&path) => return Err(Error::input("bin must lie inside the tree")),
            Some(path) if !self.finds_bin => Binary::Named(path),
            likely => Binary::Unknown { likely },
        };
        Ok(Recipe::of(&self.build, binary))
    }
}

impl Origin<'_> {
    /// Writes its files to one file. The folder of that holds them meanwhile.
    pub(crate) fn pack(self, path: &Path) -> Result<(), Error> {
        let unwritable = |cause| Error::cannot_write(path, cause);
        let folder = tempfile::tempdir_in(path.parent().unwrap_or(path)).map_err(unwritable)?;
        let tree = folder.path().join("tree");
        self.lay_out(&tree)?;
        File::create(path).and_then(|file| archive::pack(&tree, &file)).map_err(unwritable)
    }
}
