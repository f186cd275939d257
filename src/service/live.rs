//! The files through which the service and one of its runs talk. None need outlast a power cut.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::base::{Error, os};
use crate::model::{Summary, WorkerStatus};
use crate::output::report::Report;

/// Tells a run that it is the service's, and holds its folder.
pub(crate) const FOLDER_VARIABLE: &str = "CHESS_RUNNER_MANAGED";
/// A run's exit code if the machine or the cluster has let it down.
pub(crate) const SHORTAGE: i32 = 75;
const SHARE: &str = ".cores";
const FIGURES: &str = ".live.json";
const REPORT: &str = ".report.json";

/// What a run last said of itself.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Live {
    pub(crate) summary: Summary,
    pub(crate) planned_games: Option<u64>,
    pub(crate) games_a_second: f64,
    pub(crate) seconds_left: Option<f64>,
    /// What holds the time left 9 times in 10. It starts at 0 if only a limit is known.
    pub(crate) seconds_left_range: Option<[f64; 2]>,
    /// What is left of its `--max-time`.
    pub(crate) seconds_to_limit: Option<f64>,
    pub(crate) workers: Vec<WorkerStatus>,
}

impl Live {
    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(FIGURES)).ok()?).ok()
    }

    pub(super) fn written_at(folder: &Path) -> Option<std::time::SystemTime> {
        folder.join(FIGURES).metadata().ok()?.modified().ok()
    }

    /// If the disk is full, the run's own records say so.
    pub(crate) fn write(&self, folder: &Path) {
        let _ = replace(folder, FIGURES, &serde_json::to_string(self).unwrap_or_default());
    }
}

pub(super) fn read_report(folder: &Path) -> Option<Report> {
    Report::from_json(&fs::read(folder.join(REPORT)).ok()?)
}

pub(crate) fn write_report(folder: &Path, report: &Report) {
    let _ = replace(folder, REPORT, &serde_json::to_string(report).unwrap_or_default());
}

/// The cores that it may use, or `None` while it must wait for them.
pub(crate) fn read_share(folder: &Path) -> Option<usize> {
    fs::read_to_string(folder.join(SHARE)).ok()?.parse().ok()
}

pub(super) fn write_share(folder: &Path, cores: Option<usize>) -> Result<(), Error> {
    let written = replace(folder, SHARE, &cores.map_or("wait".into(), |cores| cores.to_string()));
    written.map_err(|cause| Error::cannot_write(&folder.join(SHARE), cause))
}

fn replace(folder: &Path, name: &str, text: &str) -> io::Result<()> {
    let draft = folder.join(name).with_added_extension("part");
    fs::write(&draft, text).and_then(|()| os::rename(&draft, &folder.join(name)))
}
