//! Getting a prepared run's engines to play on this machine, from their binaries or else from their source.

use std::path::Path;

use super::inputs;
use crate::base::{Error, os};
use crate::builds::count_bench;
use crate::engines::bundle::Store;
use crate::model::{EngineSpec, GameSettings, HomeMachine, Settings, ShardSettings};
use crate::run::Host;
use crate::run::resolve::supervise_libraries;
use crate::workers::remote::{EngineFiles, Installed};

/// The speed is measured with `games` at once. `Err` says why this machine cannot play the run.
pub(super) fn install(
    setup: &GameSettings,
    shards: &ShardSettings,
    run: &Path,
    games: usize,
    &Host { stop, tell, .. }: &Host<'_>,
) -> Result<Installed, String> {
    supervise_libraries(setup)?;
    let cache = Store::downloads_folder();
    let store = setup.has_bundles().then(|| Store::open(&cache)).transpose();
    let store = store.map_err(|cause| format!("cannot use {}: {cause}", cache.display()))?;

    let try_engines = |engines: &[EngineSpec]| {
        let (mut here, mut files) = (GameSettings { log: None, ..setup.clone() }, EngineFiles::default());
        for (engine, portable) in here.engines.iter_mut().zip(engines) {
            let Some((program, moved)) = engine.source.bundle_mut().zip(portable.source.bundle()) else {
                continue;
            };
            if portable.build.is_none() && shards.home.platform != os::platform() {
                let (name, platform) = (&engine.name, &shards.home.platform);
                return Err(format!("{name} is for {platform}, and this machine is {}", os::platform()));
            }
            (*program, engine.options, engine.build) =
                (moved.clone(), portable.options.clone(), portable.build.clone());
        }
        if let Some(store) = &store {
            inputs::unpack(&here.engines, run, store)?;
            files = EngineFiles::lay_out(&mut here, store, stop, tell)?;
        }
        // A build has been checked already.
        for (engine, wanted) in
            here.engines.iter().zip(&shards.benches).filter(|(engine, _)| engine.build.is_none())
        {
            let Some((program, &wanted)) = engine.source.bundle().zip(wanted.as_ref()) else { continue };
            match count_bench(&program.binary.path, &program.dir, stop) {
                Ok(nodes) if nodes == wanted => {}
                Ok(nodes) => {
                    return Err(format!(
                        "the bench of {} counts {nodes} nodes, and not {wanted}",
                        engine.name
                    ));
                }
                Err(why) => return Err(format!("the bench of {} {why}", engine.name)),
            }
        }
        Installed::try_out((here, files), &shards.home, games, |_| ())
    };
    try_engines(&shards.prepared).or_else(|why| {
        let Some(from_source) = &shards.from_source else { return Err(why) };
        tell(format!("The prepared binaries cannot play here: {why}"));
        // All of them, since a clock would show it if only one side had this machine's compiler.
        try_engines(from_source).map_err(|second| format!("{why}. Nor does a build here play: {second}"))
    })
}

/// Points the settings of a prepared run at its own book and engines. Keep the result until the run ends.
pub(in crate::run) fn install_for_resume(
    settings: &mut Settings,
    run: &Path,
    host: &Host<'_>,
) -> Result<Option<Installed>, Error> {
    let Some(shards) = &settings.shards else { return Ok(None) };
    let unscaled = HomeMachine { reference_nps: None, ..shards.home.clone() };
    let shards = ShardSettings { home: unscaled, ..shards.clone() };
    settings.setup.open_tables()?;
    let installed = install(&settings.setup, &shards, run, 1, host).map_err(Error::aborted)?;
    settings.setup.engines.clone_from(&installed.setup.engines);
    settings.setup.engines.iter_mut().for_each(|engine| engine.build = None);
    inputs::find_book(settings, run)?;
    Ok(Some(installed))
}
