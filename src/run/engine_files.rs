//! Keeps what a run needs of its engines until it has finished, and keeps their logs off it.

use std::collections::HashSet;
use std::path::Path;

use crate::base::{Error, Notice, os};
use crate::engines::bundle::{Store, mark_needed};
use crate::model::{EngineSpec, GameSettings, Settings};
use crate::output::is_run_file;

/// Returns a warning for each file that could not be copied.
pub(super) fn keep_copies(setup: &GameSettings) -> Vec<Notice> {
    let (mut warnings, mut seen) = (Vec::new(), HashSet::new());
    for EngineSpec { name: engine, source, build, .. } in &setup.engines {
        let files = source.bundle().into_iter().flat_map(|program| program.all_files());
        let files = files.chain(build.iter().map(|build| &build.archive));
        // Engines often share a program or a network, and each look at a copy reads all of it.
        for file in files.filter(|file| seen.insert((&file.path, &file.sha256))) {
            if let Err(cause) = Store::of_copies().and_then(|copies| copies.keep(file)) {
                let (engine, file, problem) = (engine.to_owned(), file.path.clone(), cause.to_string());
                warnings.push(Notice::NoCopy { engine, file, problem });
            }
        }
    }
    warnings
}

pub(super) fn mark_builds(setup: &GameSettings, run: &Path, are_needed: bool) {
    setup.bundles().for_each(|(_, program)| mark_needed(&program.binary.path, run, are_needed));
}

/// Refuses a log that would be added to one of a run's own files, the book or an engine.
pub(super) fn check_logs(settings: &Settings, folder: Option<&Path>) -> Result<(), Error> {
    let programs = || settings.setup.bundles().map(|(_, program)| program);
    for log in settings.setup.log.iter().chain(programs().flat_map(|program| &program.stderr)) {
        let real = os::real_path(log);
        let mut inputs = programs()
            .flat_map(|program| program.all_files().map(|file| &file.path))
            .chain(&settings.openings.file);
        if is_run_file(&real, folder) || real.is_file() && inputs.any(|input| os::real_path(input) == real) {
            return Err(Error::input(format!(
                "{} is a run's own file or one of its inputs, and a log would spoil it; choose another file",
                log.display()
            )));
        }
    }
    Ok(())
}
