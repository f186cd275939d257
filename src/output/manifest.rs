//! `run.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Checksums, utc_now};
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
    /// Runs that began before there were any get them when they are resumed.
    #[serde(default)]
    checksums: Option<Checksums>,
}

impl Manifest {
    pub(crate) fn new(settings: Settings, book_sha256: Option<String>) -> Self {
        let started = utc_now("%Y-%m-%dT%H:%M:%SZ");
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
        Self::parse(&input::read_to_string(path, LARGEST_FILE)?, path).map(|(manifest, _)| manifest)
    }

    /// Also refuses a change to anything that decides the games.
    pub(super) fn read_unedited(path: &Path) -> Result<Self, Error> {
        let text = input::read_to_string(path, LARGEST_FILE)?;
        let (manifest, fields) = Self::parse(&text, path)?;
        let now = Checksums::of(&fields);
        let changed = match &manifest.checksums {
            Some(stored) => now.changed_since(stored),
            // The two came with one release.
            None => manifest.settings.weighs_repeats.then_some("checksums"),
        };
        let Some(key) = changed else {
            return Ok(manifest);
        };
        let line =
            text.lines().position(|line| line.trim_start().starts_with(&format!("\"{key}\":"))).unwrap_or(0);
        let cause = format!("`{key}` has been changed, so new games would not belong with the old");
        Err(InputError::new(path.display(), cause, "undo the edit, or start a new run")
            .at_line(line as u64 + 1)
            .into())
    }

    fn parse(text: &str, path: &Path) -> Result<(Self, serde_json::Value), Error> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::input(format!("{}: {cause}; put the file back as the run wrote it", path.display()))
        };
        let fields: serde_json::Value = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
        if let Some(format) = fields["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(Error::input(format!(
                "{} has format {format}; upgrade runner to read it",
                path.display()
            )));
        }
        let manifest: Self = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
        manifest.settings.validate().map_err(|cause| damaged(&cause))?;
        Ok((manifest, fields))
    }

    pub(crate) fn checksums(&self) -> Result<Checksums, Error> {
        serde_json::to_value(self).map(|fields| Checksums::of(&fields)).map_err(cannot_store)
    }

    pub(super) fn to_json(&self) -> Result<String, Error> {
        let sealed = Self { checksums: Some(self.checksums()?), ..self.clone() };
        serde_json::to_string_pretty(&sealed).map(|text| text + "\n").map_err(cannot_store)
    }
}

fn cannot_store(cause: serde_json::Error) -> Error {
    Error::input(format!("cannot store the settings: {cause}; use paths that are UTF-8"))
}
