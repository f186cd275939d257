//! What is submitted: a command, and the files that it names.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::TempDir;

use super::history::{CommitPlace, Lineage};
use super::task::Check;
use crate::base::{Error, FrontEnd, os};
use crate::builds::RevisionFacts;
use crate::engines::bundle::HashedFile;
use crate::model::EngineSpec;
use crate::run::request::Request;
use crate::workers::signature;

/// In a word, this stands for the folder that holds the submitter's files.
pub(super) const INPUTS: &str = "{inputs}";

/// The body of `POST /api/v1/runs`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Submission {
    pub(crate) command: Vec<String>,
    /// The command without what it has from a config file, if it has anything. Only these outrank a preset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) flags: Option<Vec<String>>,
    pub(crate) note: String,
    pub(crate) priority: i64,
    /// The first is this run's. Each of the rest is for a run that starts when the one before has passed.
    pub(crate) presets: Vec<String>,
    /// The whole command for each of those that the submitter's own files define, and the service then does not.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) preset_commands: BTreeMap<String, Vec<String>>,
    /// Each file's hash, by its path among the inputs.
    pub(crate) files: BTreeMap<PathBuf, String>,
    /// The files that an engine changes as it plays.
    pub(crate) written: Vec<PathBuf>,
    /// Among the inputs: the folder that the command runs in, and any others that must exist.
    pub(crate) folder: PathBuf,
    pub(crate) folders: Vec<PathBuf>,
    /// The folders that the engines' options name, by a full path or among the inputs. They are not sent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) engine_folders: Vec<PathBuf>,
    /// The candidate and the base. The files of each are in the input that [`archive_name`] gives.
    pub(crate) revisions: Vec<RevisionFacts>,
    pub(crate) repository: Option<String>,
    pub(crate) lineage: Lineage,
    /// The first revision's.
    pub(crate) place: Option<CommitPlace>,
    /// If so, a test must name its engines.
    pub(crate) is_from_engines_repository: bool,
    /// Of the command's engines, in order, where it was submitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) signatures: Vec<Option<u64>>,
}

impl Submission {
    /// With no preset, whose options the submitter's search did not have.
    pub(super) fn signature_check(&self) -> Result<Option<Check>, Error> {
        let check = || Ok(Check::Signatures(Request::parse(&self.command)?, self.signatures.clone()));
        self.signatures.iter().any(Option::is_some).then(check).transpose()
    }
}

pub(super) fn archive_name(revision: usize) -> String {
    format!(".source-{revision}.zip")
}

/// A submission, with its files as they are on this machine.
pub(crate) struct Package {
    pub(crate) submission: Submission,
    pub(super) files: Vec<HashedFile>,
    pub(super) engines: Vec<EngineSpec>,
    /// Holds the revisions' archives.
    pub(super) scratch: TempDir,
}

impl Package {
    pub(crate) fn new() -> Result<Self, Error> {
        let scratch =
            os::private_folder().map_err(|cause| Error::cannot_write(&std::env::temp_dir(), cause))?;
        Ok(Self { submission: Submission::default(), files: Vec::new(), engines: Vec::new(), scratch })
    }

    /// Starts the engines, for their signatures.
    pub(crate) fn sign(&mut self, tell: &dyn Fn(String)) {
        let notices = signature::sign(&mut self.engines, &AtomicBool::default());
        notices.iter().for_each(|notice| tell(notice.text(FrontEnd::CommandLine)));
        self.submission.signatures = self.engines.iter().map(EngineSpec::signature).collect();
    }

    /// Adds the command and the files of `other`, which is the same request with a preset of the submitter's.
    pub(crate) fn add_preset(&mut self, name: &str, other: Self) -> Result<(), Error> {
        let Submission { command, files, written, folders, engine_folders, revisions, .. } = other.submission;
        if json!(revisions) != json!(self.submission.revisions) {
            return Err(Error::input(format!(
                "the preset {name} builds its revisions in another way than the rest; submit it on its own"
            )));
        }
        // The archives of its revisions are already here under the same names.
        for (place, sha256) in files {
            if !self.submission.files.contains_key(&place)
                && let Some(file) = other.files.iter().find(|file| file.sha256 == sha256)
            {
                self.add(place, file.clone());
            }
        }
        self.submission.written.extend(written);
        self.submission.folders.extend(folders);
        self.submission.engine_folders.extend(engine_folders);
        self.submission.preset_commands.insert(name.into(), command);
        Ok(())
    }

    pub(crate) fn add(&mut self, place: PathBuf, file: HashedFile) {
        if self.submission.files.insert(place, file.sha256.clone()).is_none() {
            self.files.push(file);
        }
    }
}
