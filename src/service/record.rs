//! What the service knows of one run.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::figures::ListedFigures;
use crate::base::Error;
use crate::output::replace_file;

/// In the run's folder. The database is only an index of these.
pub(super) const RECORD: &str = "service.json";
pub(super) const SUBMISSION: &str = "submission.json";
pub(super) const LOG: &str = "run.log";
pub(super) const INPUT_FOLDER: &str = "inputs";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum State {
    #[default]
    Queued,
    Building,
    Playing,
    Paused,
    Finished,
    Failed,
}

impl State {
    pub(crate) fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Failed)
    }
}

/// The API promises only some of the fields, so a client must do without the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(crate) id: u64,
    /// From the service's folder.
    pub(crate) folder: String,
    pub(crate) state: State,
    /// It waits for `resume`, and not only for the cores.
    pub(crate) stopped: bool,
    pub(crate) priority: i64,
    pub(crate) note: String,
    pub(crate) user: String,
    /// In seconds since 1970.
    pub(crate) created: i64,
    pub(crate) ended: Option<i64>,
    pub(crate) exit_code: Option<i32>,
    pub(crate) kind: String,
    /// With its preset's flags. Empty for a folder that was copied in.
    pub(crate) command: Vec<String>,
    pub(crate) preset: Option<String>,
    /// The runs of the presets before and after.
    pub(crate) previous: Option<u64>,
    pub(crate) next: Option<u64>,
    pub(crate) repository: Option<String>,
    /// The candidate's and the base's.
    pub(crate) revisions: Vec<RevisionLabel>,
    pub(crate) figures: ListedFigures,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RevisionLabel {
    /// `None` for uncommitted work.
    pub(crate) commit: Option<String>,
    pub(crate) subject: String,
}

impl Record {
    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_json::from_str(&fs::read_to_string(folder.join(RECORD)).ok()?).ok()
    }

    pub(super) fn write(&self, folder: &Path) -> Result<(), Error> {
        replace_file(&folder.join(RECORD), &serde_json::to_string_pretty(self).map_err(Error::aborted)?)
    }

    pub(super) fn is_waiting_or_playing(&self) -> bool {
        !self.stopped && !self.state.has_ended()
    }

    /// How a finished test came out.
    pub(crate) fn outcome(&self) -> Option<&'static str> {
        match self.figures.passed.filter(|_| self.state == State::Finished) {
            Some(true) => Some("passed"),
            Some(false) => Some("rejected"),
            None => (self.state == State::Finished && self.figures.test.is_some()).then_some("undecided"),
        }
    }

    /// What is played.
    pub(crate) fn title(&self) -> String {
        let label = |revision: &RevisionLabel| {
            revision.commit.as_ref().map_or("uncommitted work".into(), |commit| format!("{commit:.8}"))
        };
        let submitted: Vec<_> = self.revisions.iter().map(label).collect();
        // The run's own record comes first, once it has one.
        let known = [&self.figures.labels, &submitted].into_iter().find(|names| !names.is_empty());
        let names = match &known.unwrap_or(&self.figures.engines)[..] {
            engines @ [_, _, _, ..] => format!("{} engines", engines.len()),
            engines => engines.join(" vs "),
        };
        let words = [self.repository.as_deref().unwrap_or_default(), &self.kind, &names];
        words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
