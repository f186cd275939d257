//! Choosing how to build a revision: by the flags, `runner.toml`, a makefile or Cargo.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::cargo;
use super::git::Repository;
use super::makefile::Makefile;
use super::recipe_file::RecipeFile;
use super::revision::Revision;
use crate::base::{Error, os};

/// What the user has said about the build.
#[derive(Clone, Default)]
pub(crate) struct Given {
    pub(crate) command: Option<String>,
    pub(crate) binary: Option<PathBuf>,
}

pub(crate) struct Recipe {
    pub(crate) command: String,
    pub(super) binary: Binary,
    /// They are set over the environment.
    pub(crate) variables: BTreeMap<String, String>,
    /// The files that gave what the flags did not.
    sources: Vec<String>,
}

/// Paths are relative to a tree's root.
#[derive(Clone)]
pub(super) enum Binary {
    Named(PathBuf),
    /// To be found among the programs that the build makes.
    Unknown {
        likely: Option<PathBuf>,
    },
}

/// A build that follows a convention.
pub(super) struct Detected {
    pub(super) command: String,
    pub(super) binary: PathBuf,
    pub(super) file: String,
}

/// `Err` says why the convention does not fit.
pub(super) type Fit = Result<Detected, String>;

impl Binary {
    pub(super) fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Named(path) => Some(path),
            Self::Unknown { likely } => likely.as_ref(),
        }
    }
}

impl Recipe {
    pub(crate) fn exactly(command: &str, binary: &Path, variables: BTreeMap<String, String>) -> Self {
        Self::of(command, Binary::Named(binary.into()), variables)
    }

    pub(super) fn of(command: &str, binary: Binary, variables: BTreeMap<String, String>) -> Self {
        Self { command: command.into(), binary, variables, sources: Vec::new() }
    }

    /// One for each revision. The candidate comes first.
    pub(crate) fn for_each(
        repository: &Repository,
        revisions: &[Revision],
        flags: &Given,
    ) -> Result<Vec<Self>, Error> {
        if flags.binary.as_deref().is_some_and(|binary| !is_inside_tree(binary)) {
            return Err(Error::input(
                "--bin must lie inside the tree; give it relative to the repository's root",
            ));
        }
        let mut recipes = Vec::new();
        for revision in revisions {
            let (mut given, mut sources) = (flags.clone(), Vec::new());
            // A revision may be older than the file.
            let holders = [revision, &revisions[0], &Revision::WorkingTree];
            if (flags.command.is_none() || flags.binary.is_none())
                && let Some(file) = RecipeFile::first(repository, &holders)?
            {
                sources.extend(file.fill(&mut given, revision));
            }
            recipes.push(Self::complete(repository, revision, given, sources)?);
        }
        Ok(recipes)
    }

    fn complete(
        repository: &Repository,
        revision: &Revision,
        given: Given,
        mut sources: Vec<String>,
    ) -> Result<Self, Error> {
        let (command, likely) = match given.command {
            Some(command) => (command, None),
            None => {
                let detected = detect(repository, revision, given.binary.as_deref())?;
                sources.push(detected.file);
                (detected.command, Some(detected.binary))
            }
        };
        let binary = given.binary.map_or(Binary::Unknown { likely }, Binary::Named);
        Ok(Self { command, binary, variables: BTreeMap::new(), sources })
    }

    /// What was chosen, unless the flags gave it all.
    pub(super) fn choice(&self) -> Option<String> {
        let binary = self.binary.path().map(|path| format!(" for {}", path.display())).unwrap_or_default();
        (!self.sources.is_empty())
            .then(|| format!("`{}`{binary}, from {}", self.command, self.sources.join(" and ")))
    }

    /// Ends the message of a failed build.
    pub(super) fn advice(&self) -> &'static str {
        if self.sources.is_empty() { "" } else { "\nIf the command is wrong, give another with --build" }
    }
}

/// Whether `folder` lies in a repository whose working tree has any of the files that a build is found by.
pub(crate) fn is_in_engines_repository(folder: &Path) -> bool {
    let Ok(repository) = Repository::holding(folder) else { return false };
    let tree = &Revision::WorkingTree;
    RecipeFile::first(&repository, &[tree]).is_ok_and(|file| file.is_some_and(|file| file.names_a_build()))
        || tree.holds(&repository, cargo::MANIFEST.as_ref())
        || Makefile::find(&repository, tree, None).is_ok_and(|makefile| makefile.is_some())
}

pub(super) fn is_inside_tree(path: &Path) -> bool {
    path.file_name().is_some() && os::stays_inside(path)
}

fn detect(repository: &Repository, revision: &Revision, binary: Option<&Path>) -> Result<Detected, Error> {
    let binary: Option<PathBuf> = binary.map(|path| {
        os::without_exe(&path.components().filter(|part| *part != Component::CurDir).collect::<PathBuf>())
    });
    let binary = binary.as_deref();
    let makefile = Makefile::find(repository, revision, binary)?;
    // Its flags and features are those that the author ships, unless Cargo's own output is asked for.
    let is_authors = makefile.as_ref().is_some_and(Makefile::mentions_exe)
        && !binary.is_some_and(|binary| binary.starts_with("target"));
    let by_make = Makefile::fit(makefile.as_ref(), binary);
    let mut misfits = Vec::new();
    let by_cargo = (!is_authors).then(|| cargo::detect(repository, revision, binary)).transpose()?;
    for fit in by_cargo.into_iter().chain([by_make]) {
        match fit {
            Ok(detected) => return Ok(detected),
            Err(misfit) => misfits.push(misfit),
        }
    }
    Err(Error::input(format!(
        "cannot tell how to build {revision}: {}\nGive --build CMD and --bin PATH, or put them in a runner.toml at \
         the repository's root:\n    build = \"cmake -B out && cmake --build out\"\n    bin = \"out/myengine\"",
        misfits.join(", and ")
    )))
}
