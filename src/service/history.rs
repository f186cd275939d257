//! Which engine a repository holds, and where a commit lies in its history.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::builds::Repository;

const MOST_TAGS: usize = 5;

/// What all clones of an engine share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lineage {
    /// A shallow clone does not know it.
    pub(crate) root_commit: Option<String>,
    /// The repository's page on a well-known host, without the `https://`.
    pub(crate) web_page: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CommitPlace {
    /// In seconds since 1970.
    pub(crate) time: i64,
    /// The commits up to it, which order those of one rebase.
    pub(crate) depth: u64,
    pub(crate) tags: Vec<String>,
}

impl Lineage {
    pub(super) fn of(repository: &Repository) -> Self {
        let root = || repository.ask(["rev-list", "--first-parent", "--max-parents=0", "HEAD"]).ok();
        Self {
            root_commit: (!repository.is_shallow()).then(root).flatten(),
            web_page: repository.origin().and_then(|url| web_page(&url)),
        }
    }

    /// The name of the repository's origin, or else of its folder.
    pub(super) fn engine_name(repository: &Repository) -> String {
        // What follows a `?` in an address may be a token.
        let origin = repository.origin().and_then(|url| url.split('?').next().map(String::from));
        let place = origin.unwrap_or_else(|| repository.root.display().to_string());
        let place =
            place.trim_end_matches(['/', '\\']).trim_end_matches(".git").trim_end_matches(['/', '\\']);
        place.rsplit(['/', '\\', ':', '@']).next().unwrap_or_default().into()
    }
}

fn web_page(origin: &str) -> Option<String> {
    static HOSTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?:^|[@/])(github\.com|gitlab\.com|codeberg\.org)[:/]([\w./-]+?)(?:\.git)?/?$")
            .expect("the pattern is sound")
    });
    HOSTED.captures(origin).map(|parts| format!("{}/{}", &parts[1], &parts[2]))
}

impl CommitPlace {
    pub(super) fn of(repository: &Repository, commit: &str) -> Option<Self> {
        let tags = repository.ask(["tag", "--points-at", commit]).ok()?;
        Some(Self {
            time: repository.commit_time(commit)?,
            depth: repository.ask(["rev-list", "--count", commit]).ok()?.parse().ok()?,
            tags: tags.lines().take(MOST_TAGS).map(Into::into).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_web_page_is_of_a_known_host_and_has_no_password() {
        for origin in [
            "git@github.com:me/mine.git",
            "https://me:secret@github.com/me/mine",
            "ssh://git@github.com/me/mine/",
        ] {
            assert_eq!(web_page(origin).as_deref(), Some("github.com/me/mine"), "{origin}");
        }
        for origin in
            ["/srv/mine", "https://notgithub.com/me/mine", "https://github.com/me/mine?token=secret"]
        {
            assert_eq!(web_page(origin), None, "{origin}");
        }
    }
}
