//! A setup with no path of the coordinator's machine in it.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Error, os};
use crate::engines::bundle::{Bundle, HashedFile, MovedFiles, Store};
use crate::model::{EngineSpec, GameSettings};

/// Every program's folder is `.`, and its files lie below that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PortableSetup {
    pub(super) setup: GameSettings,
    /// By hash.
    pub(super) sizes: HashMap<String, u64>,
}

impl PortableSetup {
    /// Also returns where the file with each hash is to be found here.
    pub(super) fn of(setup: &GameSettings) -> Result<(Self, HashMap<String, PathBuf>), Error> {
        let mut setup = GameSettings { log: None, ..setup.clone() };
        setup.rules.adjudication.syzygy.iter_mut().for_each(|rule| rule.folders.clear());
        let (mut sources, copies) = (HashMap::new(), Store::of_copies().ok());
        // The copy, since the engine may be rebuilt before a worker asks for it.
        let source = |file: &HashedFile| {
            copies.as_ref().and_then(|copies| copies.find(&file.sha256)).unwrap_or_else(|| file.path.clone())
        };
        for EngineSpec { source: engine, options, build, .. } in &mut setup.engines {
            let Some(program) = engine.bundle_mut() else { continue };
            if let Some(build) = build {
                // A worker's own build makes whatever lies in the tree.
                let tree = program.binary.path.ancestors().nth(build.binary.components().count());
                program.files.retain(|file| tree.is_none_or(|tree| !file.path.starts_with(tree)));
            }
            let main_file = build.as_ref().map_or(&program.binary, |build| &build.archive);
            let sent = [main_file].into_iter().chain(&program.files);
            sources.extend(sent.map(|file| (file.sha256.clone(), source(file))));
            build.iter_mut().for_each(|build| build.archive.path = "runner-source.zip".into());
            relocate(program, options);
        }
        let size = |(sha256, path): (&String, &PathBuf)| match path.metadata() {
            Ok(file) => Ok((sha256.clone(), file.len())),
            Err(cause) => Err(Error::aborted(format!("cannot read {}: {cause}", path.display()))),
        };
        Ok((Self { setup, sizes: sources.iter().map(size).collect::<Result<_, _>>()? }, sources))
    }
}

/// A file keeps its place below the engine's folder; any other moves into that folder. Arguments
/// and options that name one follow it.
fn relocate(program: &mut Bundle, options: &mut [(String, String)]) {
    let dir = std::mem::replace(&mut program.dir, ".".into());
    let mut moved = MovedFiles::from_folder(&dir);
    for file in program.all_files_mut() {
        let name = Path::new(file.path.file_name().unwrap_or_default());
        let mut place =
            file.path.strip_prefix(&dir).ok().filter(|below| is_below(below)).unwrap_or(name).to_owned();
        if moved.new_paths().any(|taken| *taken == place) {
            place = Path::new(&format!("file-{}", moved.new_paths().len())).join(name);
        }
        moved.add(file, os::with_slashes(&place));
    }
    moved.rename_in_options(options);
    moved.rename_in(&mut program.args);
    (program.stderr, program.writes) = (None, Vec::new());
}

/// Whether a path stays inside whichever folder it is joined to.
pub(super) fn is_below(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
}
