//! A revision that is built away from its repository.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::named_files::{NamedFiles, belongs_to_machine};
use super::recipe::{Binary, is_inside_tree};
use super::variables::{TREE, names_network, networks_in};
use super::{Origin, Recipe, Repository, Revision, archive};
use crate::base::{Error, os, printable};
use crate::engines::bundle::HashedFile;

/// In an archive, this holds the files that the build names outside its tree.
const NAMED_FILES: &str = ".runner-inputs";

/// What git would otherwise be asked about a revision, and how to build it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RevisionFacts {
    /// The place of its name among the request's, where a range is one name. By default, its own place.
    #[serde(default)]
    pub(crate) named: Option<usize>,
    /// As it was typed.
    #[serde(default)]
    pub(crate) name: String,
    /// `None` for a working tree, whose other facts are those of its `HEAD`.
    pub(crate) commit: Option<String>,
    #[serde(default)]
    pub(crate) head: String,
    #[serde(default)]
    pub(crate) branch: Option<String>,
    pub(crate) tree: String,
    pub(crate) message: String,
    build: String,
    #[serde(default)]
    variables: BTreeMap<String, String>,
    bin: Option<PathBuf>,
    /// The engine is to be found among the programs that the build makes, and `bin` is only its likely name.
    finds_bin: bool,
    /// A run that was queued without this plays whatever its bench counts.
    #[serde(default)]
    pub(super) checks_bench: bool,
}

impl RevisionFacts {
    pub(crate) fn new(
        repository: &Repository,
        (named, name): (usize, &str),
        revision: &Revision,
        recipe: &Recipe,
    ) -> Result<Self, Error> {
        let commit =
            &*revision.commit().map_or_else(|| repository.commit("HEAD"), |commit| Ok(commit.into()))?;
        Ok(Self {
            named: Some(named),
            name: name.into(),
            head: commit.into(),
            branch: repository.branch(if name == Revision::WORKING_TREE { "HEAD" } else { name }),
            commit: revision.commit().map(Into::into),
            tree: repository.tree(commit)?,
            message: repository.message(commit)?,
            build: recipe.command.clone(),
            variables: recipe.variables.clone(),
            bin: recipe.binary.path().map(|path| os::with_slashes(&os::without_exe(path))),
            finds_bin: matches!(recipe.binary, Binary::Unknown { .. }),
            checks_bench: true,
        })
    }

    pub(crate) fn subject(&self) -> String {
        printable(self.message.lines().next().unwrap_or_default(), 200)
    }

    pub(crate) fn recipe(&self) -> Result<Recipe, Error> {
        let binary = match self.bin.clone() {
            Some(path) if !is_inside_tree(&path) => return Err(Error::input("bin must lie inside the tree")),
            Some(path) if !self.finds_bin => Binary::Named(path),
            likely => Binary::Unknown { likely },
        };
        Ok(Recipe::of(&self.build, binary, self.variables.clone()))
    }
}

/// Whether this machine's choice of compilers and flags goes with a build. A worker makes its own choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compilers {
    Go,
    Stay,
}

impl Recipe {
    /// Writes `tree` and the files that the build names to one archive. Returns the recipe that builds from it.
    pub(super) fn pack(
        &self,
        tree: &Path,
        choice: Compilers,
        to: &Path,
        tell: &dyn Fn(String),
    ) -> Result<Self, Error> {
        let (mut files, mut variables) = (NamedFiles::of(self)?, self.environment());
        let compilers = ["CC", "CXX"].map(|name| variables.get(name).cloned().unwrap_or_default());
        let is_compiler = |spelling: &String| compilers.iter().any(|compiler| compiler.contains(spelling));
        let networks = [self.networks(), networks_in(&self.command)].concat();
        let stays = |spelling: &String, file: &mut HashedFile| {
            !networks.contains(spelling) && (is_compiler(spelling) || belongs_to_machine(&file.path))
        };
        for (_, file) in files.0.extract_if(.., stays) {
            tell(format!("Not packing {}, since each machine has its own", file.path.display()));
        }
        let mut places = BTreeMap::new();
        for (spelling, file) in &files.0 {
            if !variables.values().chain([&self.command]).any(|text| text.contains(spelling)) {
                return Err(Error::input(format!(
                    "cannot send {spelling} as the build command spells it; put the whole path in one pair of quotation marks"
                )));
            }
            tell(format!("Packing {}, which the build names", file.path.display()));
            let name = file.path.file_name().unwrap_or_default().display();
            places.insert(spelling, format!("{NAMED_FILES}/{:.12}/{name}", file.sha256));
        }
        let extra =
            places.iter().map(|(&spelling, place)| (place.clone(), files.0[spelling].path.clone())).collect();
        File::create(to)
            .and_then(|file| archive::pack(tree, &extra, &file))
            .map_err(|cause| Error::cannot_write(to, cause))?;
        if !files.are_untouched() {
            return Err(Error::aborted("a file that the build names changed as it was packed; try again"));
        }

        // In one pass and the longest first, since one path may begin another.
        let mut spellings: Vec<_> = places.keys().map(|spelling| regex::escape(spelling)).collect();
        spellings.sort_by_key(|spelling| Reverse(spelling.len()));
        let any = (!places.is_empty())
            .then(|| Regex::new(&spellings.join("|")))
            .transpose()
            .map_err(Error::input)?;
        let place = |found: &Captures<'_>| format!("{TREE}/{}", places[&found[0].to_owned()]);
        let follow =
            |text: &String| any.as_ref().map_or(text.clone(), |any| any.replace_all(text, place).into());
        variables.values_mut().for_each(|value| *value = follow(value));
        variables.retain(|name, value| {
            value.contains(TREE)
                || names_network(name, value)
                || (choice == Compilers::Go && self.needs_elsewhere(name))
        });
        Ok(Self::of(&follow(&self.command), self.binary.clone(), variables))
    }
}

pub(crate) fn patch_beside(archive: &Path) -> PathBuf {
    archive.with_extension("patch")
}

impl Origin<'_> {
    /// Writes its files to one file, whose folder holds them meanwhile. Given the `recipe` of this machine's
    /// user, it adds what that takes from here, and returns the recipe for a service. Uncommitted work also goes to
    /// the file that [`patch_beside`] names.
    pub(crate) fn pack(
        self,
        to: &Path,
        recipe: Option<&Recipe>,
        tell: &dyn Fn(String),
    ) -> Result<Option<Recipe>, Error> {
        let unwritable = |cause| Error::cannot_write(to, cause);
        let folder = os::private_folder_in(to.parent().unwrap_or(to), "tree-").map_err(unwritable)?;
        self.lay_out(folder.path())?;
        self.write_patch(folder.path(), &patch_beside(to), tell);
        match recipe {
            Some(recipe) => recipe.pack(folder.path(), Compilers::Go, to, tell).map(Some),
            None => File::create(to)
                .and_then(|file| archive::pack(folder.path(), &BTreeMap::new(), &file))
                .map(|()| None)
                .map_err(unwritable),
        }
    }
}
