//! Asking git about a repository. Only `fetch` writes to the user's.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::base::os::{Ending, ProcessGroup};
use crate::base::{Error, end_of};

/// A hook sets these, and they would point every git command at the user's repository.
pub(super) const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];

#[derive(Clone, Debug)]
pub(crate) struct Repository {
    pub(crate) root: PathBuf,
}

impl Repository {
    /// The one that holds the current folder.
    pub(crate) fn current() -> Result<Self, Error> {
        Self::holding(Path::new("."))
    }

    pub(crate) fn holding(folder: &Path) -> Result<Self, Error> {
        Self::find(folder).map_err(|cause| {
            Error::input(format!("{cause}; build revisions inside a git repository, or give --engine"))
        })
    }

    /// The one that holds `folder`. The error is git's own, with no cure.
    pub(crate) fn find(folder: &Path) -> Result<Self, Error> {
        let root = Self { root: folder.into() }.ask(["rev-parse", "--show-toplevel"])?;
        Ok(Self { root: root.into() })
    }

    /// Brings `origin/...` up to date, if it has an origin. `Err` holds the reason.
    pub(crate) fn fetch(&self, time_limit: Duration) -> Result<(), String> {
        if self.origin().is_none() {
            return Ok(());
        }
        let log = tempfile::NamedTempFile::new().map_err(|cause| cause.to_string())?;
        let mut git = self.git();
        git.env("GIT_TERMINAL_PROMPT", "0").args(["fetch", "--quiet", "--prune", "--tags", "origin"]);
        let process = log.reopen().and_then(|log| ProcessGroup::spawn(git.stdout(Stdio::null()).stderr(log)));
        match process.map_err(|cause| cause.to_string())?.await_ending(Instant::now() + time_limit) {
            Some(Ending::Code(0)) => Ok(()),
            Some(_) => Err(end_of(log.path()).unwrap_or_default().lines().next().unwrap_or_default().into()),
            None => Err(format!("it gave no answer in {} s", time_limit.as_secs())),
        }
    }

    /// The address of `origin`, which may hold a password.
    pub(crate) fn origin(&self) -> Option<String> {
        self.ask(["config", "remote.origin.url"]).ok()
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.ask(["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// The remote's, or else a usual name, or else the branch that is checked out.
    pub(crate) fn default_branch(&self) -> String {
        let branch_of = |name| self.ask(["symbolic-ref", "--quiet", name]).ok();
        let short = |name: String, folder| name.strip_prefix(folder).map(String::from);
        let remotes =
            branch_of("refs/remotes/origin/HEAD").and_then(|name| short(name, "refs/remotes/origin/"));
        let current = branch_of("HEAD").and_then(|name| short(name, "refs/heads/"));
        let usual = ["main", "master", "trunk"].map(String::from);
        // Of `main` and `master`, the one in use.
        let in_use = current.clone().filter(|name| usual.contains(name));
        let mut names = remotes.into_iter().chain(in_use).chain(usual).chain(current);
        names.find(|name| self.commit(name).is_ok()).unwrap_or_else(|| "HEAD".into())
    }

    pub(super) fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).arg("--no-optional-locks").stdin(Stdio::null());
        for variable in REPOSITORY_VARIABLES {
            git.env_remove(variable);
        }
        git
    }

    /// What git prints, without the last line end.
    pub(crate) fn ask(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<String, Error> {
        output_of(self.git().args(arguments))
    }

    /// The bytes that git prints when it is given these lines to read.
    pub(super) fn feed<'a>(
        &self,
        arguments: impl IntoIterator<Item = &'a str>,
        lines: &str,
    ) -> Result<Vec<u8>, Error> {
        let input = tempfile::tempfile()
            .and_then(|mut file| writeln!(file, "{lines}").and_then(|()| file.rewind()).map(|()| file))
            .map_err(|cause| Error::cannot_write(&std::env::temp_dir(), cause))?;
        bytes_of(self.git().args(arguments).stdin(input))
    }

    /// The commit that a revision names. `origin/NAME` serves for a branch that CI did not check out.
    pub(crate) fn commit(&self, revision: &str) -> Result<String, Error> {
        let find = |name: &str| {
            self.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
        };
        find(revision).or_else(|_| find(&format!("origin/{revision}"))).map_err(|_| {
            Error::input(if self.is_shallow() {
                format!(
                    "this shallow clone lacks `{revision}`; fetch it with `git fetch --unshallow origin \
                     '+refs/heads/*:refs/remotes/origin/*'`, or set `fetch-depth: 0` on GitHub's checkout or `GIT_DEPTH: 0` on GitLab"
                )
            } else {
                format!("there is no revision `{revision}` here; check its spelling, or `git fetch` it")
            })
        })
    }

    /// The commits after `from` up to `to`, along first parents, the oldest first.
    pub(crate) fn commits_between(&self, from: &str, to: &str) -> Result<Vec<String>, Error> {
        let range = format!("{}..{}", self.commit(from)?, self.commit(to)?);
        Ok(self.ask(["rev-list", "--first-parent", "--reverse", &range])?.lines().map(Into::into).collect())
    }

    pub(crate) fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool, Error> {
        Ok(self.ask(["merge-base", "--is-ancestor", &self.commit(earlier)?, &self.commit(later)?]).is_ok())
    }

    /// The branch that a revision names, if it names one.
    pub(super) fn branch(&self, revision: &str) -> Option<String> {
        let find = |name: &str| {
            self.ask(["rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name])
        };
        let name = find(revision).or_else(|_| find(&format!("origin/{revision}"))).ok()?;
        ["refs/heads/", "refs/remotes/"].iter().find_map(|folder| name.strip_prefix(folder)).map(Into::into)
    }

    /// What a commit holds, whatever its message and its date.
    pub(crate) fn tree(&self, commit: &str) -> Result<String, Error> {
        self.ask(["rev-parse", &format!("{commit}^{{tree}}")])
    }

    pub(crate) fn message(&self, commit: &str) -> Result<String, Error> {
        let message =
            bytes_of(self.git().args(["show", "--no-patch", "--no-show-signature", "--format=%B", commit]))?;
        Ok(String::from_utf8_lossy(&message).into_owned())
    }

    /// In seconds since 1970.
    pub(crate) fn commit_time(&self, commit: &str) -> Option<i64> {
        self.ask(["show", "--no-patch", "--no-show-signature", "--format=%ct", commit]).ok()?.parse().ok()
    }

    /// Also true if `git status` has been told to overlook some file.
    pub(crate) fn may_have_changes(&self) -> Result<bool, Error> {
        let is_overlooked = |line: &str| {
            line.split_once(' ')
                .is_some_and(|(mark, path)| matches!(mark, "h" | "s" | "S") && self.root.join(path).exists())
        };
        let status =
            self.ask(["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"])?;
        Ok(!status.is_empty() || self.ask(["ls-files", "-z", "-v"])?.split('\0').any(is_overlooked))
    }

    pub(crate) fn has_commit(&self, commit: &str) -> bool {
        self.ask(["cat-file", "-e", &format!("{commit}^{{commit}}")]).is_ok()
    }

    /// Where something of git's own lies, such as `objects`.
    pub(super) fn git_path(&self, name: &str) -> Result<PathBuf, Error> {
        Ok(self.root.join(self.ask(["rev-parse", "--git-path", name])?))
    }

    /// The submodule or nested repository that is checked out at `path`, if one is.
    pub(super) fn nested(&self, path: &Path) -> Option<Self> {
        Some(Self { root: self.root.join(path) }).filter(|nested| nested.root.join(".git").exists())
    }
}

pub(super) fn output_of(git: &mut Command) -> Result<String, Error> {
    let text = String::from_utf8(bytes_of(git)?)
        .map_err(|_| Error::input("a path in the repository is not UTF-8; rename it"))?;
    Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
}

fn bytes_of(git: &mut Command) -> Result<Vec<u8>, Error> {
    let output = git.output().map_err(|cause| Error::aborted(format!("cannot run git: {cause}")))?;
    if !output.status.success() {
        return Err(Error::aborted(format!("git: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    Ok(output.stdout)
}
