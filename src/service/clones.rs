//! The clones that the form tests revisions of.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;

use super::shared_state::Service;
use crate::base::{Error, lock, printable};
use crate::builds::Repository;

const FETCH_TIME: Duration = Duration::from_secs(120);
const MOST_BRANCHES: usize = 200;
const MOST_CHANGED_FILES: usize = 12;

/// How the last fetch of each clone went, by the clone's name.
pub(super) type Fetches = Mutex<HashMap<String, Fetch>>;

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fetch {
    Running,
    Done,
    Failed(String),
}

impl Service {
    pub(super) fn last_fetch(&self, name: &str) -> Option<Fetch> {
        lock(&self.fetches).get(name).cloned()
    }

    /// On a thread of its own, and one at a time, since an origin may never answer. False if one is running already.
    pub(super) fn start_fetch(self: &Arc<Self>, name: &str, repository: Repository) -> bool {
        if lock(&self.fetches).insert(name.into(), Fetch::Running) == Some(Fetch::Running) {
            return false;
        }
        let (service, key) = (Arc::clone(self), name.to_owned());
        let fetch = move || {
            let end = repository.fetch(FETCH_TIME).map_or_else(Fetch::Failed, |()| Fetch::Done);
            lock(&service.fetches).insert(key, end);
            service.renew_pages();
        };
        let thread = std::thread::Builder::new().spawn(fetch);
        thread
            .map_err(|cause| lock(&self.fetches).insert(name.into(), Fetch::Failed(cause.to_string())))
            .is_ok()
    }
}

/// The commit that a name stands for.
#[derive(Serialize)]
pub(super) struct NamedCommit {
    /// As git is to be given it.
    pub(super) name: String,
    pub(super) commit: String,
    subject: String,
    time: Option<i64>,
}

impl NamedCommit {
    /// Of the clone's branch and origin's of that name, the one that has all the commits of the other.
    pub(super) fn find(repository: &Repository, typed: &str) -> Result<Self, Error> {
        let (own, origins) = (format!("refs/heads/{typed}"), format!("refs/remotes/origin/{typed}"));
        let name = match [&own, &origins].map(|name| repository.commit(name).is_ok()) {
            [true, true] if repository.is_ancestor(&origins, &own)? => typed.into(),
            [true, true] if repository.is_ancestor(&own, &origins)? => format!("origin/{typed}"),
            [true, true] => {
                return Err(Error::input(format!(
                    "the clone's {typed} and origin's have gone separate ways; write heads/{typed} or origin/{typed}"
                )));
            }
            _ => typed.into(),
        };
        let missing = |_| Error::input(format!("there is no branch, tag or commit named {typed}"));
        let commit = repository.commit(&name).map_err(missing)?;
        let subject = printable(repository.message(&commit)?.lines().next().unwrap_or_default(), 200);
        Ok(Self { time: repository.commit_time(&commit), name, commit, subject })
    }
}

/// Each name with its subject, the newest first.
pub(super) fn branches(repository: &Repository) -> Result<Vec<(String, String)>, Error> {
    let folders = ["refs/heads/", "refs/remotes/origin/", "refs/tags/"];
    let flags = ["for-each-ref", "--sort=-creatordate", "--format=%(refname) %(subject)"];
    let (listing, mut branches) =
        (repository.ask(flags.into_iter().chain(folders))?, Vec::<(String, _)>::new());
    for (name, subject) in listing.lines().filter_map(|line| line.split_once(' ')) {
        let name = folders.iter().find_map(|folder| name.strip_prefix(folder)).unwrap_or(name);
        if name != "HEAD" && branches.len() < MOST_BRANCHES && branches.iter().all(|(known, _)| known != name)
        {
            branches.push((name.into(), printable(subject, 100)));
        }
    }
    Ok(branches)
}

/// How a candidate differs from its base.
#[derive(Serialize)]
pub(super) struct Difference {
    /// The commits that only the base has, and those that only the candidate has.
    commits: Vec<u64>,
    /// As `git diff --stat` gives them.
    files: String,
}

impl Difference {
    pub(super) fn of(repository: &Repository, candidate: &str, base: &str) -> Result<Self, Error> {
        let counts =
            repository.ask(["rev-list", "--left-right", "--count", &format!("{base}...{candidate}")])?;
        let stat = format!("--stat=56,32,{MOST_CHANGED_FILES}");
        Ok(Self {
            commits: counts.split_whitespace().flat_map(str::parse).collect(),
            files: repository.ask([
                "diff",
                "--no-color",
                "--no-ext-diff",
                "--no-textconv",
                &stat,
                base,
                candidate,
                "--",
            ])?,
        })
    }
}
