//! Finding a repository's `runner.toml`: the working tree's, or in CI the base's.

use std::path::{Path, PathBuf};

use super::ConfigFile;
use crate::base::Error;
use crate::builds::recipe_file::NAME;
use crate::builds::{Repository, Revision};
use crate::formats::TomlFile;

/// Any of these marks a CI job.
const CI_VARIABLES: [&str; 3] = ["CI", "GITHUB_ACTIONS", "GITLAB_CI"];
/// What a pull request or a merge request is to be merged into.
const TARGET_VARIABLES: [&str; 3] =
    ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"];

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn is_in_ci() -> bool {
    CI_VARIABLES
        .into_iter()
        .filter_map(variable)
        .any(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
}

pub(super) fn merge_target() -> Option<String> {
    TARGET_VARIABLES.into_iter().find_map(variable)
}

/// Of the repository that holds the current folder. Git is not asked, since a run of programs does not need it.
pub(super) fn root() -> Option<PathBuf> {
    std::env::current_dir().ok()?.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

/// The way from the current folder to that root, such as `../..`. Unlike a full path, it is the same in every clone.
pub(crate) fn way_to_root() -> Option<PathBuf> {
    let depth = std::env::current_dir().ok()?.strip_prefix(root()?).ok()?.components().count();
    Some(PathBuf::from_iter(vec![".."; depth]))
}

impl ConfigFile {
    pub(super) fn of_working_tree(root: &Path) -> Result<Option<Self>, Error> {
        let path = root.join(NAME);
        if !path.exists() {
            return Ok(None);
        }
        let toml = TomlFile::read(&path)?.renamed(format!("{NAME} of {}", Revision::WorkingTree));
        Ok(Some(Self { toml, label: NAME.into(), root: Some(root.into()) }))
    }

    pub(super) fn of_base(root: &Path, base: &str) -> Result<Option<Self>, Error> {
        let repository = Repository::holding(root)?;
        let commit = Revision::Commit(repository.commit(base)?);
        let Some(bytes) = commit.read(&repository, NAME)? else { return Ok(None) };
        let label = format!("the base's {NAME} ({commit})");
        Ok(Some(Self { toml: TomlFile::from_bytes(label.clone(), bytes)?, label, root: Some(root.into()) }))
    }
}
