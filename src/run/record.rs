//! Making a new run's record.

use std::fs;
use std::path::Path;

use super::request::Request;
use super::revisions::Built;
use crate::base::{Error, os};
use crate::engines::bundle::HashedFile;
use crate::model::{RunRecord, Settings};
use crate::output::timestamp;

/// The files of a run's uncommitted work, each with its name in the folder.
#[derive(Default)]
pub(super) struct Patches(Vec<(String, HashedFile)>);

impl Patches {
    /// Returns its name.
    pub(super) fn add(&mut self, patch: &HashedFile) -> String {
        let place = self.0.iter().position(|(_, known)| known.sha256 == patch.sha256).unwrap_or(self.0.len());
        if place == self.0.len() {
            let suffix = if place == 0 { String::new() } else { format!("-{}", place + 1) };
            self.0.push((format!("uncommitted{suffix}.patch"), patch.clone()));
        }
        self.0[place].0.clone()
    }

    pub(super) fn copy_into(&self, folder: &Path) -> Result<(), Error> {
        self.0.iter().try_for_each(|(name, patch)| {
            let path = folder.join(name);
            let copied = fs::read(&patch.path).and_then(|text| fs::write(&path, text));
            copied.and_then(|()| os::sync_file(&path)).map_err(|cause| Error::cannot_write(&path, cause))
        })
    }
}

/// One that begins now, on this machine.
pub(super) fn begun_here() -> RunRecord {
    let machine = format!("{} ({}, {} cores)", os::host_name(), os::platform(), os::cores());
    RunRecord { started: timestamp(), machine: Some(machine), ..RunRecord::default() }
}

/// Completes the record of settings that have been resolved.
pub(super) fn complete(settings: &mut Settings, request: &Request, built: &Built) -> Patches {
    let (record, mut patches) = (&mut settings.record, Patches::default());
    (record.command, record.repeat) = match request.recorded_as.clone() {
        Some(words) => (Some(words.command), Some(words.repeat)),
        None => (request.line(), None),
    };
    record.note = request.run.note.clone().filter(|note| !note.is_empty());
    for built in &built.revisions {
        let mut revision = built.record.clone();
        // Names may have been made distinct since. A tuning's two sides are one engine.
        if settings.kind.tuning().is_none() {
            revision.engine.clone_from(&settings.setup.engines[built.place].name);
        }
        revision.patch = built.patch.as_ref().map(|patch| patches.add(patch));
        record.history.extend(built.is_in_history.then(|| revision.engine.clone()));
        record.revisions.push(revision);
    }
    settings.record_conditions();
    patches
}
