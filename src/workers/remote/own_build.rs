//! Building an engine here from a run's source, and checking that it plays alike.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

use crate::base::Seconds;
use crate::base::os::stays_inside;
use crate::builds::{Build, Builder, Origin, Recipe};
use crate::engines::bundle::{HashedFile, Store};
use crate::model::EngineSpec;
use crate::workers::signature;

/// Builds the engine if it is to be built, and points it at the result.
pub(super) fn build(
    engine: &mut EngineSpec,
    store: &Store,
    stop: &AtomicBool,
    tell: &dyn Fn(String),
) -> Result<Option<Build>, String> {
    let (Some(wanted), Some(program)) = (&engine.build, engine.source.bundle_mut()) else { return Ok(None) };
    if !stays_inside(&wanted.binary) || !stays_inside(&wanted.dir) {
        return Err("the run names a file outside the engine's tree".into());
    }
    let recipe = &Recipe::exactly(&wanted.command, &wanted.binary, wanted.variables.clone());
    let (mut archive, cache) = (wanted.archive.clone(), &store.folder().join("builds"));
    archive.path = store.find(&archive.sha256).ok_or("its source is gone from the cache")?;
    let builder = Builder {
        origin: Origin::Archive(&archive),
        recipe,
        cache,
        stop,
        time_limit: wanted.time_limit.map(Seconds::get),
        is_for_workers: false,
        log_copy: None,
    };
    let build = builder
        .build(&engine.name, tell)
        .map_err(|error| error.to_string())?
        .ok_or("the build was stopped")?;

    let places = [
        (program.dir.clone(), build.tree.join(&wanted.dir)),
        (program.binary.path.clone(), build.binary.clone()),
    ];
    let in_tree = HashMap::from(places);
    program.relocate(&mut engine.options, |path| in_tree.get(path).map_or(path, |new| new).into());
    program.binary =
        HashedFile::read(&build.binary).map_err(|cause| format!("cannot read its build: {cause}"))?;
    Ok(Some(build))
}

/// The engine must have been laid out.
pub(super) fn check(engine: &EngineSpec, build: &Build, stop: &AtomicBool) -> Result<(), String> {
    let difference = match engine.build.as_ref().and_then(|wanted| wanted.bench.nodes) {
        Some(wanted) => match build.bench(stop) {
            Ok(nodes) if nodes == wanted => return Ok(()),
            Ok(nodes) => format!("it gives a bench of {nodes} nodes, and the run's own build of {wanted}"),
            Err(why) => format!("its bench {why}"),
        },
        None if engine.signature().is_none_or(|own| signature::take(engine, stop) == Some(own)) => {
            return Ok(());
        }
        None => "it does not give the run's moves and node counts in the fixed search".into(),
    };
    build.discard();
    Err(format!(
        "the build of {} here differs: {difference}; check the compiler\n{}",
        engine.name,
        build.end_of_log()
    ))
}
