//! `run.json`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Checksums, MANIFEST, replace_file, upgrade};
use crate::base::{Error, InputError};
use crate::formats::input;
use crate::model::Settings;

const FORMAT: u64 = 1;
const LARGEST_FILE: u64 = 16 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u64,
    runner_version: String,
    started: String,
    #[serde(flatten)]
    pub(crate) settings: Settings,
    pub(crate) book_sha256: Option<String>,
    /// Made anew each time that the file is written.
    #[serde(skip_deserializing)]
    checksums: Option<Checksums>,
}

impl Manifest {
    pub(crate) fn new(settings: Settings, book_sha256: Option<String>) -> Self {
        let started = settings.record.started.clone();
        Self {
            format: FORMAT,
            runner_version: env!("CARGO_PKG_VERSION").into(),
            started,
            settings,
            book_sha256,
            checksums: None,
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        Self::from_stored(stored_fields(&input::read_to_string(path, LARGEST_FILE)?, path)?, path)
    }

    pub(super) fn path_in(folder: &Path) -> Result<PathBuf, Error> {
        Some(folder.join(MANIFEST)).filter(|path| path.exists()).ok_or_else(|| {
            Error::input(format!("{} holds no {MANIFEST}; give the folder of a run", folder.display()))
        })
    }

    /// For one who plays a run's games without writing in its folder.
    pub(crate) fn of_folder(folder: &Path) -> Result<Self, Error> {
        Self::read_unedited(&Self::path_in(folder)?)
    }

    /// Points a stored run at its files, which have moved from below one folder to below another.
    pub(crate) fn follow_move(folder: &Path, from: &Path, to: &Path) -> Result<(), Error> {
        let path = Self::path_in(folder)?;
        let in_json = |root: &Path| serde_json::to_string(&root.join("")).map_err(cannot_store);
        let (from, to, mut text) = (in_json(from)?, in_json(to)?, Self::read_unedited(&path)?.to_json()?);
        // A path begins a value, or follows a flag's name.
        for before in ['"', '='] {
            let [from, to] = [&from, &to].map(|quoted| format!("{before}{}", &quoted[1..quoted.len() - 1]));
            text = text.replace(&from, &to);
        }
        replace_file(&path, &Self::from_stored(stored_fields(&text, &path)?, &path)?.to_json()?)
    }

    /// Also refuses a change to anything that decides the games.
    pub(super) fn read_unedited(path: &Path) -> Result<Self, Error> {
        let text = input::read_to_string(path, LARGEST_FILE)?;
        let fields = stored_fields(&text, path)?;
        let stored =
            Option::deserialize(fields["checksums"].clone()).map_err(|cause| damaged(path, cause))?;
        let now = Checksums::of(&fields);
        let changed = match &stored {
            Some(stored) => now.changed_since(stored),
            None => upgrade::must_have_checksums(&fields).then_some("checksums"),
        };
        let Some(key) = changed else {
            return Self::from_stored(fields, path);
        };
        let line =
            text.lines().position(|line| line.trim_start().starts_with(&format!("\"{key}\":"))).unwrap_or(0);
        let cause = format!("`{key}` has been changed, so new games would not belong with the old");
        Err(InputError::new(path.display(), cause, "undo the edit, or start a new run")
            .at_line(line as u64 + 1)
            .into())
    }

    fn from_stored(fields: Value, path: &Path) -> Result<Self, Error> {
        let mut manifest =
            Self::deserialize(upgrade::manifest(fields)).map_err(|cause| damaged(path, cause))?;
        manifest.settings.validate().map_err(|cause| damaged(path, cause))?;
        manifest.settings.record_conditions();
        Ok(manifest)
    }

    pub(crate) fn checksums(&self) -> Result<Checksums, Error> {
        serde_json::to_value(self).map(|fields| Checksums::of(&fields)).map_err(cannot_store)
    }

    pub(super) fn to_json(&self) -> Result<String, Error> {
        let sealed = Self { checksums: Some(self.checksums()?), ..self.clone() };
        serde_json::to_string_pretty(&sealed).map(|text| text + "\n").map_err(cannot_store)
    }
}

fn stored_fields(text: &str, path: &Path) -> Result<Value, Error> {
    let fields: Value = serde_json::from_slice(text.as_bytes()).map_err(|cause| damaged(path, cause))?;
    if let Some(format) = fields["format"].as_u64().filter(|&format| format > FORMAT) {
        let path = path.display();
        return Err(Error::input(format!("{path} has format {format}; upgrade runner to read it")));
    }
    Ok(fields)
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("{}: {cause}; put the file back as the run wrote it", path.display()))
}

fn cannot_store(cause: serde_json::Error) -> Error {
    Error::input(format!("cannot store the settings: {cause}; use paths that are UTF-8"))
}
