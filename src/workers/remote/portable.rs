//! A setup that a worker can lay out anywhere.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Error;
use crate::engines::bundle::{HashedFile, Store};
use crate::model::{EngineSpec, GameSettings};

/// Each engine's paths start from the folder that holds all of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PortableSetup {
    pub(crate) setup: GameSettings,
    /// By hash.
    pub(crate) sizes: HashMap<String, u64>,
}

impl PortableSetup {
    /// Also returns where the file with each hash is to be found here.
    pub(crate) fn of(setup: &GameSettings) -> Result<(Self, HashMap<String, PathBuf>), Error> {
        let mut setup = GameSettings { log: None, ..setup.clone() };
        setup.rules.adjudication.syzygy.iter_mut().for_each(|rule| rule.folders.clear());
        let (mut sources, copies) = (HashMap::new(), Store::of_copies().ok());
        // The copy, since the engine may be rebuilt before a worker asks for it.
        let source = |file: &HashedFile| {
            copies.as_ref().and_then(|copies| copies.find(&file.sha256)).unwrap_or_else(|| file.path.clone())
        };
        for engine in &mut setup.engines {
            if let Some(program) = engine.source.bundle_mut() {
                program.include_written()?;
                let written = program.files.iter().filter(|file| program.is_written(&file.path));
                written.for_each(|file| copies.iter().for_each(|copies| drop(copies.keep(file))));
            }
            if let (Some(build), Some(program)) = (&engine.build, engine.source.bundle_mut()) {
                // A worker's own build makes whatever lies in the tree.
                let tree = program.binary.path.ancestors().nth(build.binary.components().count());
                program.files.retain(|file| tree.is_none_or(|tree| !file.path.starts_with(tree)));
            }
            sources.extend(sent_files(engine).map(|file| (file.sha256.clone(), source(file))));
            engine.build.iter_mut().for_each(|build| build.archive.path = "runner-source.zip".into());
            if let Some(program) = engine.source.bundle_mut() {
                program.make_portable(&mut engine.options);
            }
        }
        let size = |(sha256, path): (&String, &PathBuf)| match path.metadata() {
            Ok(file) => Ok((sha256.clone(), file.len())),
            Err(cause) => Err(Error::aborted(format!("cannot read {}: {cause}", path.display()))),
        };
        Ok((Self { setup, sizes: sources.iter().map(size).collect::<Result<_, _>>()? }, sources))
    }
}

/// An engine's source stands for its binary, if the workers build it.
pub(crate) fn sent_files(engine: &EngineSpec) -> impl Iterator<Item = &HashedFile> {
    let files = engine.source.bundle().into_iter().flat_map(|program| program.all_files());
    engine.build.iter().map(|build| &build.archive).chain(files.skip(engine.build.is_some().into()))
}
