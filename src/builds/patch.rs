//! Uncommitted work as a patch that `git apply` takes. It is read from the copy that is built, so no later edit
//! reaches it.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use super::export::{PLAIN_LINE_ENDS, git_on, working_files};
use super::git::{Repository, output_of};
use crate::base::{Error, os};

/// Whatever the user's settings make of a diff.
const PLAIN_DIFF: [&str; 6] =
    ["diff-index", "--cached", "--binary", "--unified=3", "--no-ext-diff", "--ignore-submodules=all"];

pub(super) fn write(source: &Repository, tree: &Path, to: &Path) -> Result<(), Error> {
    let patch = File::create(to).map_err(|cause| Error::cannot_write(to, cause))?;
    let head = Repository { root: tree.into() }.commit("HEAD")?;
    add_changes(source, tree, Some(&head), "", &patch)
}

/// A submodule's files are part of the same patch, against the commit that `since` pins.
fn add_changes(
    source: &Repository,
    tree: &Path,
    since: Option<&str>,
    prefix: &str,
    patch: &File,
) -> Result<(), Error> {
    let unwritable = |cause| Error::cannot_write(tree, cause);
    let scratch = os::private_folder().map_err(unwritable)?;
    let git = || with_filters(source, tree, scratch.path());
    let is_nested = |path: &_| source.nested(path).is_some() && !source.root.join(path).is_symlink();
    let nested: Vec<_> = working_files(source)?.into_iter().filter(|path| is_nested(path.as_ref())).collect();
    let names: Vec<_> = nested.iter().map(|path| os::with_slashes(path).display().to_string()).collect();

    let empty = || output_of(git()?.args(["hash-object", "-t", "tree", "--stdin"]));
    let old = since.map_or_else(empty, |commit| Ok(commit.into()))?;
    output_of(git()?.args(["read-tree", &old]))?;
    let excluded = names.iter().map(|name| format!(":(exclude,literal){name}"));
    output_of(git()?.args(["add", "--all", "--force", "--", "."]).args(excluded))?;
    let prefixes = [format!("--src-prefix=a/{prefix}"), format!("--dst-prefix=b/{prefix}")];
    output_of(
        git()?.args(PLAIN_DIFF).args(prefixes).arg(&old).stdout(patch.try_clone().map_err(unwritable)?),
    )?;

    for (path, name) in nested.iter().zip(names) {
        let name = name.trim_end_matches('/');
        let pinned =
            since.and_then(|commit| source.ask(["rev-parse", "--verify", &format!("{commit}:{name}")]).ok());
        let inner = Repository { root: source.root.join(path) };
        add_changes(&inner, &tree.join(path), pinned.as_deref(), &format!("{prefix}{name}/"), patch)?;
    }
    Ok(())
}

pub(super) fn apply(source: &Repository, tree: &Path, patch: &Path) -> Result<(), Error> {
    let scratch = os::private_folder().map_err(|cause| Error::cannot_write(tree, cause))?;
    let mut git = with_filters(source, tree, scratch.path())?;
    output_of(git.args(PLAIN_LINE_ENDS).args(["apply", "--whitespace=nowarn"]).arg(patch)).map(drop)
}

/// Git with the user's filters and line ends, on the files in `tree`. All that it writes goes to `scratch`.
fn with_filters(source: &Repository, tree: &Path, scratch: &Path) -> Result<Command, Error> {
    let (mut git, objects) = (git_on(source, tree, &scratch.join("index"))?, scratch.join("objects"));
    // Not the variable, which would split a path at a colon.
    std::fs::create_dir_all(objects.join("info"))
        .map_err(|cause| Error::cannot_write(&objects, cause))
        .and(source.git_path("objects"))
        .and_then(|users| {
            std::fs::write(objects.join("info/alternates"), format!("{}\n", users.display()))
                .map_err(|cause| Error::cannot_write(&objects, cause))
        })?;
    git.args(["-c", "core.safecrlf=false"]).env("GIT_OBJECT_DIRECTORY", objects);
    Ok(git)
}
