//! What the service knows of one run.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::figures::ListedFigures;
use super::history::{CommitPlace, Lineage};
use super::shared_state::RUNS;
use crate::base::Error;
use crate::output::replace_file;

/// In the run's folder. The database is only an index of these.
pub(super) const RECORD: &str = "service.json";
pub(super) const SUBMISSION: &str = "submission.json";
pub(super) const LOG: &str = "run.log";
pub(super) const INPUT_FOLDER: &str = "inputs";
/// Exit codes. A cancelled run counts as interrupted.
pub(super) const ABORTED: i32 = 4;
pub(super) const INTERRUPTED: i32 = 130;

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
    /// The run waits for `resume`, and not only for the cores.
    pub(crate) stopped: bool,
    /// The run is to end for good, or has.
    pub(crate) cancelled: bool,
    /// Flags for its next `resume`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) extension: Vec<String>,
    /// The run's engines were too slow to be compared with the submitter's then, so that comes first when it starts.
    pub(crate) is_unchecked: bool,
    /// Why it makes no progress now. It is never stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) obstacle: Option<String>,
    pub(crate) priority: i64,
    pub(crate) note: String,
    pub(crate) user: String,
    /// In seconds since 1970.
    pub(crate) created: i64,
    pub(crate) ended: Option<i64>,
    pub(crate) exit_code: Option<i32>,
    pub(crate) kind: String,
    /// With its preset's flags. Empty for a folder that was copied in, and while its preset cannot be read.
    pub(crate) command: Vec<String>,
    pub(crate) preset: Option<String>,
    /// The runs of the presets before and after.
    pub(crate) previous: Option<u64>,
    pub(crate) next: Option<u64>,
    /// The engine's name here.
    pub(crate) repository: Option<String>,
    #[serde(flatten)]
    pub(crate) lineage: Lineage,
    /// The candidate's and the base's.
    pub(crate) revisions: Vec<RevisionLabel>,
    pub(crate) figures: ListedFigures,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RevisionLabel {
    /// `None` for uncommitted work.
    pub(crate) commit: Option<String>,
    pub(crate) subject: String,
    pub(crate) branch: Option<String>,
    /// The hash of its archive, which tells one piece of uncommitted work from another.
    pub(crate) source: Option<String>,
    pub(crate) place: Option<CommitPlace>,
}

impl Record {
    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()
    }

    pub(super) fn write(&self, folder: &Path) -> Result<(), Error> {
        replace_file(&folder.join(RECORD), &serde_json::to_string_pretty(self).map_err(Error::aborted)?)
    }

    /// Whether it was submitted to this service, and not copied in.
    pub(super) fn is_own(&self) -> bool {
        self.folder == format!("{RUNS}/{}", self.id)
    }

    /// The run has failed, or has passed and could not queue its next preset.
    pub(super) fn has_error(&self) -> bool {
        self.state == State::Failed || self.exit_code == Some(ABORTED)
    }

    pub(super) fn is_waiting_or_playing(&self) -> bool {
        !self.stopped && !self.state.has_ended()
    }

    /// How a finished run came out, if there is more to say than that it has finished.
    pub(crate) fn outcome(&self) -> Option<&'static str> {
        match self.figures.passed {
            _ if self.state != State::Finished => None,
            _ if self.cancelled => Some("cancelled"),
            Some(true) => Some("passed"),
            Some(false) => Some("rejected"),
            None => self.figures.test.map(|_| "undecided"),
        }
    }

    /// The run's outcome, or else its state.
    pub(crate) fn state_text(&self) -> String {
        match self.outcome() {
            None | Some("undecided") if self.state == State::Finished && self.figures.is_out_of_time => {
                "time limit".into()
            }
            outcome => outcome.map_or_else(|| self.state.to_string(), Into::into),
        }
    }

    /// What is played.
    pub(crate) fn title(&self) -> String {
        let label = |revision: &RevisionLabel| {
            let commit =
                revision.commit.as_ref().map_or("uncommitted work".into(), |commit| format!("{commit:.8}"));
            revision.branch.iter().fold(commit, |commit, branch| format!("{commit} ({branch})"))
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
