//! Laying a revision out in a folder of its own, submodules included.
//!
//! The copy is a repository that borrows the user's objects, since builds often ask git for a
//! version. Unlike a worktree, it leaves no trace in the user's.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use super::git::{Repository, output_of};
use crate::base::{Error, os};
use crate::engines::bundle::HashedFile;

/// Over settings of the user's that would change the files' line ends.
pub(super) const PLAIN_LINE_ENDS: [&str; 4] = ["-c", "core.autocrlf=false", "-c", "core.eol=lf"];
/// Over those that would leave files out, or write beside their index.
const PLAIN_INDEX: [&str; 4] =
    ["core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false", "core.fsmonitor=false"];

const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];
const SUBMODULE: &str = "160000";
const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub(super) fn commit(source: &Repository, commit: &str, folder: &Path) -> Result<(), Error> {
    let copy = borrow(source, commit, folder)?;
    output_of(into_copy(source, &copy)?.args(["checkout-index", "--all", "--force", "--index"]))?;
    refuse_pointers(source, &copy)?;
    for (path, pinned) in submodules(&copy)? {
        match source.nested(&path).filter(|nested| nested.has_commit(&pinned)) {
            Some(nested) => self::commit(&nested, &pinned, &folder.join(path))?,
            None => fetch_submodule(source, &copy, &path)?,
        }
    }
    Ok(())
}

/// The digest of every file that git does not ignore, as it stands. Given a `folder`, it copies them there, and
/// the digest is that of the copies.
pub(super) fn working_tree(source: &Repository, folder: Option<&Path>) -> Result<String, Error> {
    let head = source.commit("HEAD").ok();
    let mut hasher = Sha256::new_with_prefix(head.as_deref().unwrap_or_default());
    let copy = head.zip(folder).map(|(head, folder)| borrow(source, &head, folder)).transpose()?;
    for path in working_files(source)? {
        let (from, to) = (source.root.join(&path), folder.map(|folder| folder.join(&path)));
        hasher.update(format!("\0{}\0", path.display()));
        if let Some(nested) = source.nested(&path).filter(|_| !from.is_symlink()) {
            hasher.update(working_tree(&nested, to.as_deref())?);
            continue;
        }
        to.iter().try_for_each(|to| copy_file(&from, to).map_err(|cause| Error::cannot_write(to, cause)))?;
        let file = to.unwrap_or(from);
        if let Ok(target) = file.read_link() {
            hasher.update(target.as_os_str().as_encoded_bytes());
        } else if file.is_file() {
            let read = HashedFile::read(&file)
                .map_err(|cause| Error::input(format!("cannot read {}: {cause}", file.display())));
            hasher.update(format!("{} {}", os::is_executable(&file), read?.sha256));
        }
    }
    if let Some(copy) = copy {
        fill_in(source, &copy)?;
        refuse_pointers(source, &copy)?;
        for (path, _) in submodules(&copy)? {
            if source.root.join(&path).is_dir() && source.nested(&path).is_none() {
                fetch_submodule(source, &copy, &path)?;
            }
        }
    }
    Ok(hex::encode(hasher.finalize()))
}

/// Checks out what the user's checkout has left out, as a commit's copy would have it: the files outside a
/// sparse checkout, and those that a filter such as Git LFS has left as pointers.
fn fill_in(source: &Repository, copy: &Repository) -> Result<(), Error> {
    let (marked, mut paths) = (source.ask(["ls-files", "-z", "-t"])?, Vec::new());
    let skipped: HashSet<_> = marked.split('\0').filter_map(|line| line.strip_prefix("S ")).collect();
    let filtered = copy.ask(["ls-files", "-z", "--", ".", ":(exclude,attr:!filter)"])?;
    let filtered: HashSet<_> = filtered.split('\0').collect();
    for (path, blob) in staged(copy, |mode| mode != SUBMODULE)? {
        let is_wanted = match copy.root.join(&path).symlink_metadata() {
            Err(_) => skipped.contains(&*path),
            Ok(file) if file.is_file() && filtered.contains(&*path) => {
                copy.ask(["hash-object", "--no-filters", "--", &path])? == blob
            }
            Ok(_) => false,
        };
        paths.extend(is_wanted.then_some(path));
    }
    paths.chunks(100).try_for_each(|some| {
        output_of(into_copy(source, copy)?.args(["checkout-index", "--force", "--"]).args(some)).map(drop)
    })
}

/// An engine that is built with a pointer for its network may well play without one.
fn refuse_pointers(source: &Repository, copy: &Repository) -> Result<(), Error> {
    let is_pointer = |repository: &Repository, path: &str| {
        let mut start = Vec::new();
        let file = fs::File::open(repository.root.join(path));
        file.and_then(|file| file.take(LFS_POINTER.len() as u64).read_to_end(&mut start))
            .ok()
            .map(|_| start == LFS_POINTER)
    };
    // The variable excuses no file that the user has fetched, or only the working tree's side would have it.
    let is_needed =
        |path| std::env::var_os("GIT_LFS_SKIP_SMUDGE").is_none() || is_pointer(source, path) == Some(false);
    let listing = copy.ask(["ls-files", "-z", "--", ":(attr:filter=lfs)"])?;
    listing.split('\0').find(|path| is_pointer(copy, path) == Some(true) && is_needed(path)).map_or(Ok(()), |path| {
        Err(Error::aborted(format!(
            "{path} is only a Git LFS pointer; run `git lfs install`, with GIT_LFS_SKIP_SMUDGE unset. If the engine does not \
             need it, leave it a pointer in your checkout too, and set GIT_LFS_SKIP_SMUDGE=1"
        )))
    })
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

/// Git in the user's repository, where filters and partial clones work. It has an `index` of its own, and the files
/// and `.gitattributes` are those in `tree`.
pub(super) fn git_on(source: &Repository, tree: &Path, index: &Path) -> Result<Command, Error> {
    let mut git = Repository { root: tree.into() }.git();
    git.args(PLAIN_INDEX.into_iter().flat_map(|setting| ["-c", setting]))
        .args(NO_HOOKS)
        .env("GIT_DIR", source.ask(["rev-parse", "--absolute-git-dir"])?)
        .env("GIT_WORK_TREE", tree)
        .env("GIT_INDEX_FILE", index);
    Ok(git)
}

fn into_copy(source: &Repository, copy: &Repository) -> Result<Command, Error> {
    let mut git = git_on(source, &copy.root, &copy.root.join(".git/index"))?;
    git.args(PLAIN_LINE_ENDS);
    Ok(git)
}

/// The path and the object of each entry of the index that has such a mode.
fn staged(copy: &Repository, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, String)>, Error> {
    let listing = copy.ask(["ls-files", "-z", "--stage"])?;
    let parse = |line: &str| {
        let (entry, path) = line.split_once('\t')?;
        let mut fields = entry.split(' ');
        fields.next().filter(|mode| is_wanted(mode))?;
        Some((path.to_owned(), fields.next()?.to_owned()))
    };
    Ok(listing.split('\0').filter_map(parse).collect())
}

/// Each submodule's path and commit.
fn submodules(copy: &Repository) -> Result<Vec<(PathBuf, String)>, Error> {
    Ok(staged(copy, |mode| mode == SUBMODULE)?
        .into_iter()
        .map(|(path, commit)| (path.into(), commit))
        .collect())
}

/// For a submodule that the user has not checked out, or not at this commit.
fn fetch_submodule(source: &Repository, copy: &Repository, path: &Path) -> Result<(), Error> {
    // Relative addresses start from the origin's. It is not stored, since it may hold a token.
    let origin = source.origin().unwrap_or_else(|| source.root.display().to_string());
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
