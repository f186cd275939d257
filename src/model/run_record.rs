//! What a run tested, when and where. `run.json` stores it, and everything else shows that one record.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Seconds, os, printable};

/// What the run does not know is empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunRecord {
    /// With what it took from files and presets.
    pub(crate) command: Option<String>,
    /// The one that plays it again.
    pub(crate) repeat: Option<String>,
    /// The folder of the run that this one plays again.
    pub(crate) repeats: Option<String>,
    /// In UTC, as `2027-01-31T12:00:00Z`.
    pub(crate) started: String,
    /// When it last stopped.
    pub(crate) ended: Option<String>,
    pub(crate) machine: Option<String>,
    pub(crate) note: Option<String>,
    /// The limit, the threads and the hash, as OpenBench writes them.
    pub(crate) conditions: String,
    pub(crate) book: String,
    /// Of the engines that were built, in their order.
    pub(crate) revisions: Vec<RevisionRecord>,
    /// The engines that stand for a range of commits, the oldest first.
    pub(crate) history: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RevisionRecord {
    /// The engine's name in the run.
    pub(crate) engine: String,
    /// As it was typed.
    pub(crate) name: String,
    /// For uncommitted work, the commit that it was done on.
    pub(crate) commit: String,
    pub(crate) branch: Option<String>,
    pub(crate) subject: String,
    pub(crate) bench: Option<u64>,
    pub(crate) uncommitted: bool,
    /// The file in the run's folder that holds that work.
    pub(crate) patch: Option<String>,
    /// Only `run.json` has it, since it names the places of one machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) build: Option<BuildRecord>,
}

/// All that it takes to build a revision again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BuildRecord {
    pub(crate) source: BuildSource,
    pub(crate) patch_sha256: Option<String>,
    pub(crate) command: String,
    pub(crate) variables: BTreeMap<String, String>,
    pub(crate) time_limit: Option<Seconds>,
    /// Where it was built, and the engine's path from there.
    pub(crate) tree: PathBuf,
    pub(crate) binary: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BuildSource {
    Repository(PathBuf),
    /// What a service was sent, from the run's folder.
    Archive(PathBuf),
}

impl RunRecord {
    /// As a summary has it. A run with no folder cannot be repeated.
    pub(crate) fn shown(&self, folder: Option<&Path>) -> Self {
        let mut shown = self.clone();
        let repeat = |folder: &Path| os::shell_line(&["runner", "repeat", &folder.to_string_lossy()]);
        shown.repeat = shown.repeat.or_else(|| folder.map(repeat));
        shown.revisions.iter_mut().for_each(|revision| revision.build = None);
        shown
    }

    pub(crate) fn revision_of(&self, engine: &str) -> Option<&RevisionRecord> {
        self.revisions.iter().find(|revision| revision.engine == engine)
    }

    /// What an engine of the run is: its revision if it has one, and otherwise its name.
    pub(crate) fn label(&self, engine: &str) -> String {
        self.revision_of(engine).map_or_else(|| engine.into(), RevisionRecord::label)
    }
}

impl RevisionRecord {
    /// Such as `1a2b3c4d (main)`.
    pub(crate) fn label(&self) -> String {
        let work = if self.uncommitted { "uncommitted work on " } else { "" };
        let is_telling = |name: &&String| {
            !self.commit.starts_with(&**name)
                && !name.starts_with("HEAD")
                && !name.contains("..")
                && *name != "."
        };
        let name = self.branch.as_ref().or(Some(&self.name).filter(is_telling));
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        let is_alone = work.is_empty() && name.is_empty();
        let commit = if is_alone { short_hash(&self.commit) } else { format!("{:.8}", self.commit) };
        printable(&format!("{work}{commit}{name}"), 200)
    }
}

/// Eight digits, or as many more as keep a spreadsheet from taking it for a number.
pub(crate) fn short_hash(commit: &str) -> String {
    let mut starts = (8..commit.len()).map(|length| format!("{commit:.length$}"));
    starts.find(|start| start.parse::<f64>().is_err()).unwrap_or_else(|| commit.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_short_hash_is_no_number() {
        for (commit, short) in
            [("1a2b3c4d5e6f", "1a2b3c4d"), ("084249610a6f", "084249610a"), ("690370e41b6f", "690370e41b")]
        {
            assert_eq!(super::short_hash(commit), short);
        }
    }
}
