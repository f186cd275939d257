//! Building an engine here from the coordinator's source, and checking that it plays alike.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use crate::base::os::stays_inside;
use crate::builds::{Build, Builder, Origin, Recipe};
use crate::engines::bundle::{HashedFile, MovedFiles};
use crate::model::{EngineSpec, GameSettings, Signature};
use crate::workers::cluster::trial;

/// Builds the engine if it is to be built, and points it at the result. Its other files are in `home`.
pub(super) fn build(
    engine: &mut EngineSpec,
    home: &Path,
    cache: &Path,
    stop: &AtomicBool,
    tell: &dyn Fn(String),
) -> Result<Option<Build>, String> {
    let (Some(wanted), Some(program)) = (&engine.build, engine.source.bundle_mut()) else { return Ok(None) };
    if !stays_inside(&wanted.binary) || !stays_inside(&wanted.dir) {
        return Err("the run names a file outside the engine's tree".into());
    }
    let recipe = &Recipe::exactly(&wanted.command, &wanted.binary);
    let builder = Builder { origin: Origin::Archive(&wanted.archive), recipe, cache, stop };
    let build =
        builder.build(&engine.name, tell).map_err(|error| error.to_string())?.ok_or("the run is over")?;

    let mut moved = MovedFiles::from_folder(home);
    program.files.iter_mut().for_each(|file| moved.add(file, file.path.clone()));
    moved.rename_in(&mut program.args);
    moved.rename_in_options(&mut engine.options);
    program.binary =
        HashedFile::read(&build.binary).map_err(|cause| format!("cannot read its build: {cause}"))?;
    program.dir = build.tree.join(&wanted.dir);
    Ok(Some(build))
}

pub(super) fn check(
    setup: &GameSettings,
    engine: usize,
    build: &Build,
    stop: &AtomicBool,
) -> Result<(), String> {
    let EngineSpec { name, build: wanted, .. } = &setup.engines[engine];
    let wanted = wanted.as_ref().and_then(|wanted| wanted.signature).ok_or("its offer lacks a signature")?;
    let found = match wanted {
        Signature::Bench(_) => {
            build.bench(stop).map(Signature::Bench).map_err(|why| format!("a bench that {why}"))
        }
        Signature::Search(_) => {
            trial::fixed_search(setup, engine).map_err(|error| format!("an error ({error})"))
        }
    };
    if found == Ok(wanted) {
        return Ok(());
    }
    build.discard();
    Err(format!(
        "the build of {name} here differs: it gives {}, and the coordinator's gives {wanted}; check the compiler\n{}",
        found.map_or_else(|problem| problem, |found| found.to_string()),
        build.end_of_log()
    ))
}
