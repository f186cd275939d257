//! Laying a revision out in a folder of its own, submodules included.
//!
//! The copy is a repository that borrows the user's objects, since builds often ask git for a
//! version. Unlike a worktree, it leaves no trace in the user's.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use super::git::{Repository, output_of};
use crate::base::{Error, os};
use crate::engines::bundle::HashedFile;

/// Settings of the user's that would leave files out, change their line ends, or write beside their index.
const PLAIN_INDEX: [&str; 6] = [
    "core.autocrlf=false",
    "core.eol=lf",
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
];

const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];

pub(super) fn commit(source: &Repository, commit: &str, folder: &Path) -> Result<(), Error> {
    let copy = borrow(source, commit, folder)?;
    output_of(into_copy(source, &copy)?.args(["checkout-index", "--all", "--force", "--index"]))?;
    for (path, pinned) in submodules(&copy)? {
        match source.nested(&path).filter(|nested| nested.has_commit(&pinned)) {
            Some(nested) => self::commit(&nested, &pinned, &folder.join(path))?,
            None => fetch_submodule(source, &copy, &path)?,
        }
    }
    Ok(())
}

/// Every file that git does not ignore, as it stands.
pub(super) fn working_tree(source: &Repository, folder: &Path) -> Result<(), Error> {
    let copy = source.commit("HEAD").ok().map(|head| borrow(source, &head, folder)).transpose()?;
    for path in working_files(source)? {
        let (from, to) = (source.root.join(&path), folder.join(&path));
        match source.nested(&path) {
            Some(nested) if !from.is_symlink() => working_tree(&nested, &to)?,
            _ => copy_file(&from, &to).map_err(|cause| Error::cannot_write(&to, cause))?,
        }
    }
    let Some(copy) = copy else { return Ok(()) };
    for (path, _) in submodules(&copy)? {
        if source.root.join(&path).is_dir() && source.nested(&path).is_none() {
            fetch_submodule(source, &copy, &path)?;
        }
    }
    Ok(())
}

/// Feeds what [`working_tree`] would copy to a hash.
pub(super) fn hash_working_tree(source: &Repository, hasher: &mut Sha256) -> Result<(), Error> {
    hasher.update(source.commit("HEAD").unwrap_or_default());
    for path in working_files(source)? {
        let file = source.root.join(&path);
        hasher.update(format!("\0{}\0{}\0", path.display(), os::is_executable(&file)));
        if let Ok(target) = file.read_link() {
            hasher.update(target.as_os_str().as_encoded_bytes());
        } else if let Some(nested) = source.nested(&path) {
            hash_working_tree(&nested, hasher)?;
        } else if file.is_file() {
            let read = HashedFile::read(&file)
                .map_err(|cause| Error::input(format!("cannot read {}: {cause}", file.display())));
            hasher.update(read?.sha256);
        }
    }
    Ok(())
}

pub(super) fn working_files(source: &Repository) -> Result<Vec<PathBuf>, Error> {
    let listing = source.ask(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let mut paths: Vec<PathBuf> = listing.split_terminator('\0').map(PathBuf::from).collect();
    paths.retain(|path| source.root.join(path).symlink_metadata().is_ok());
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// Times are kept, or `make` might take an object file that git does not ignore for up to date.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    if let Ok(target) = from.read_link() {
        os::symlink(&target, to)
    } else if from.is_file() {
        fs::copy(from, to)?;
        os::open_entry(to)?.set_modified(from.metadata()?.modified()?)
    } else {
        Ok(())
    }
}

/// Makes `folder` a repository at `commit`, with its index but no files yet.
fn borrow(source: &Repository, commit: &str, folder: &Path) -> Result<Repository, Error> {
    fs::create_dir_all(folder).map_err(|cause| Error::cannot_write(folder, cause))?;
    let copy = Repository { root: folder.to_owned() };
    let format = source.ask(["rev-parse", "--show-object-format"])?;
    copy.ask(["init", "--quiet", "--template=", &format!("--object-format={format}")])?;
    // Git has no command for these two. A clone would set them, but not from a shallow or partial one.
    let shallow = fs::read_to_string(source.git_path("shallow")?).unwrap_or_default();
    let objects = format!("{}\n", source.git_path("objects")?.display());
    for (name, content) in [("objects/info/alternates", objects), ("shallow", shallow)] {
        let path = folder.join(".git").join(name);
        if !content.is_empty() {
            fs::write(&path, content).map_err(|cause| Error::cannot_write(&path, cause))?;
        }
    }
    let tags = source.ask(["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"])?;
    let references = format!("option no-deref\nupdate HEAD {commit}\n{tags}");
    copy.feed(NO_HOOKS.into_iter().chain(["update-ref", "--stdin"]), references.trim_end())?;
    output_of(into_copy(source, &copy)?.args(["read-tree", commit]))?;
    Ok(copy)
}

/// Git in the user's repository, where filters and partial clones work. The index and the files are
/// the copy's, and so is `.gitattributes`.
fn into_copy(source: &Repository, copy: &Repository) -> Result<Command, Error> {
    let mut git = copy.git();
    git.args(PLAIN_INDEX.into_iter().flat_map(|setting| ["-c", setting]))
        .args(NO_HOOKS)
        .env("GIT_DIR", source.ask(["rev-parse", "--absolute-git-dir"])?)
        .env("GIT_WORK_TREE", &copy.root)
        .env("GIT_INDEX_FILE", copy.root.join(".git/index"));
    Ok(git)
}

/// Each submodule's path and commit.
fn submodules(copy: &Repository) -> Result<Vec<(PathBuf, String)>, Error> {
    let listing = copy.ask(["ls-files", "-z", "--stage"])?;
    let parse = |line: &str| {
        let (entry, path) = line.strip_prefix("160000 ")?.split_once('\t')?;
        Some((PathBuf::from(path), entry.split(' ').next()?.to_owned()))
    };
    Ok(listing.split('\0').filter_map(parse).collect())
}

/// For a submodule that the user has not checked out, or not at this commit.
fn fetch_submodule(source: &Repository, copy: &Repository, path: &Path) -> Result<(), Error> {
    // Relative addresses start from the origin's. It is not stored, since it may hold a token.
    let origin =
        source.ask(["config", "remote.origin.url"]).unwrap_or_else(|_| source.root.display().to_string());
    let mut git = copy.git();
    // Local addresses are allowed, as this revision's own build is about to run anyway.
    git.args(["-c", &format!("remote.origin.url={origin}"), "-c", "protocol.file.allow=always"]);
    output_of(git.args(["submodule", "update", "--init", "--recursive", "--"]).arg(path)).map(drop).map_err(
        |cause| {
            Error::aborted(format!(
                "cannot get the submodule {}: {cause}\nFetch it into your checkout first",
                path.display()
            ))
        },
    )
}
