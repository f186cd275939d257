//! `run.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::utc_now;
use crate::base::Error;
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
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let text = input::read_to_string(path, LARGEST_FILE)?;
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::input(format!("{}: {cause}; put the file back as the run wrote it", path.display()))
        };
        let fields: serde_json::Value = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
        if let Some(format) = fields["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(Error::input(format!(
                "{} has format {format}; upgrade runner to read it",
                path.display()
            )));
        }
        let manifest: Self = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
        manifest.settings.validate().map_err(|cause| damaged(&cause))?;
        Ok(manifest)
    }

    pub(super) fn to_json(&self) -> Result<String, Error> {
        let text = serde_json::to_string_pretty(self).map(|text| text + "\n");
        text.map_err(|cause| {
            Error::input(format!("cannot store the settings: {cause}; use paths that are UTF-8"))
        })
    }
}
