//! Deciding whether this machine can play a run, and getting it ready to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use tempfile::TempDir;
use tokio::task::spawn_blocking;

use super::download::FileSource;
use super::joined_run::Shared;
use super::{WorkerSettings, own_build};
use crate::base::{lock, os};
use crate::builds::Build;
use crate::engines::bundle::Store;
use crate::model::{EngineSpec, GameSettings, Source};
use crate::workers::cluster::portable::sent_files;
use crate::workers::cluster::speed::ClockScale;
use crate::workers::cluster::trial;
use crate::workers::cluster::wire::{Offer, RunSpec, protocol};
use crate::workers::local::{fair_games, games_in_memory};
use crate::workers::{signature, verify_files, vet};

/// A run as this machine will play it.
pub(super) struct Admitted {
    pub(super) setup: GameSettings,
    pub(super) lease: std::time::Duration,
    clock_scale: Option<Mutex<ClockScale>>,
    /// The cores that one game takes.
    pub(super) threads: usize,
    /// An illegal instruction here may be this machine's failing, and not the engine's.
    pub(super) lacks_instructions: bool,
    _files: EngineFiles,
}

impl Admitted {
    /// `None` if the clocks are not scaled.
    pub(super) fn clock_scale(&self) -> Option<MutexGuard<'_, ClockScale>> {
        Some(lock(self.clock_scale.as_ref()?))
    }
}

/// What must stay on the disk while a run plays.
#[derive(Default)]
struct EngineFiles {
    folders: Vec<TempDir>,
    builds: Vec<Build>,
}

/// Stops a build once nobody waits for it.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// `Err` says why not.
pub(super) async fn admit(
    offer: Offer,
    worker: &WorkerSettings,
    (source, store): (FileSource, Option<Store>),
    free_cores: usize,
    tell: impl Fn(String) + Send + 'static,
) -> Result<Admitted, String> {
    let spec = read_spec(&offer)?;
    // Of what a job says, only the engines and the rules are used; never a path.
    let mut setup = GameSettings { log: None, ..spec.setup.setup.clone() };
    for engine in &mut setup.engines {
        check_engine(engine, worker, &spec)?;
    }
    if let Some(rule) = &mut setup.rules.adjudication.syzygy {
        rule.use_tables(
            worker
                .tables
                .clone()
                .ok_or("it uses Syzygy tables, and this worker was started without --syzygy")?,
        )?;
    }
    let mut files = EngineFiles::default();
    if let Some(store) = store {
        for file in setup.engines.iter().flat_map(sent_files) {
            source.obtain(&store, &spec, &file.sha256).await?;
        }
        let stop = Arc::<AtomicBool>::default();
        let _guard = StopOnDrop(Arc::clone(&stop));
        let built = spawn_blocking(move || {
            EngineFiles::install(&mut setup, &store, &stop, &tell).map(|files| (setup, files))
        });
        (setup, files) = built.await.map_err(|cause| cause.to_string())??;
    }
    let threads = setup.most_threads();
    if threads > worker.cores() {
        return Err(format!(
            "its engines use {threads} threads, and this worker has --concurrency {}",
            worker.cores()
        ));
    }
    let fitting = Some(games_in_memory(&setup, os::available_memory()))
        .filter(|&games| games > 0)
        .ok_or("its engines need more memory than is free here")?;
    let fitting = if worker.concurrency.is_some() { fitting } else { fitting.min(fair_games(&setup)) };
    // Where either is the limit, a game takes the cores that would have to stay idle.
    let threads = threads.max(worker.cores().div_ceil(fitting));
    let crashes_anyway = spec.crashes_in_trial;
    // One trial at a time, or each would measure a machine that the other slows.
    let _turn = worker.trials.lock().await;
    let (reference, games) = (spec.reference_nps, (free_cores / threads).max(1));
    let tried =
        spawn_blocking(move || try_out(setup, crashes_anyway, reference, games, &source.shared)).await;
    let (setup, clock_scale) = tried.map_err(|cause| cause.to_string())??;
    let features = os::cpu_features();
    let has_sent_program = files.builds.len() < files.folders.len();
    let lacks_instructions =
        has_sent_program && spec.cpu_features.iter().any(|feature| !features.contains(feature));
    Ok(Admitted {
        setup,
        lease: spec.lease.get(),
        clock_scale: clock_scale.map(Mutex::new),
        threads,
        lacks_instructions,
        _files: files,
    })
}

fn read_spec(offer: &Offer) -> Result<RunSpec, String> {
    if offer.protocol != protocol() {
        return Err(format!(
            "it speaks protocol {}, and this worker {}; run one version of runner on both",
            offer.protocol,
            protocol()
        ));
    }
    let spec: RunSpec = serde_json::from_value(offer.spec.clone())
        .map_err(|cause| format!("its offer cannot be read: {cause}"))?;
    if spec.setup.setup.engines.is_empty() || spec.lease.get().is_zero() || spec.chunk_bytes == 0 {
        return Err("its offer has no engines, no lease or no size for files".into());
    }
    Ok(spec)
}

fn check_engine(engine: &mut EngineSpec, worker: &WorkerSettings, spec: &RunSpec) -> Result<(), String> {
    let name = &engine.name;
    match &mut engine.source {
        Source::Builtin { version, signature } if version.signature() != *signature => Err(format!(
            "this worker's {version} has another node signature; run one version of runner on both"
        )),
        Source::Builtin { .. } => Ok(()),
        Source::Uci(_) | Source::Library { .. } if !worker.allow_engines => {
            Err(format!("{name} is a program, and this worker was started without --allow-engines"))
        }
        Source::Uci(_) | Source::Library { .. }
            if engine.build.is_none() && spec.platform != os::platform() =>
        {
            Err(format!("{name} is for {}, and this worker is {}", spec.platform, os::platform()))
        }
        Source::Uci(_) | Source::Library { .. } => Ok(()),
        Source::Custom { id, factory } => {
            *factory = worker.players.get(id).cloned();
            factory
                .as_ref()
                .map(drop)
                .ok_or_else(|| format!("this worker was not built with the player `{id}`"))
        }
    }
}

impl EngineFiles {
    /// Lays each engine out from the store, after building it if it is to be built here.
    fn install(
        setup: &mut GameSettings,
        store: &Store,
        stop: &AtomicBool,
        tell: &dyn Fn(String),
    ) -> Result<Self, String> {
        let mut files = Self::default();
        for engine in &mut setup.engines {
            let build = own_build::build(engine, store, stop, tell)?;
            let Some(program) = engine.source.bundle_mut() else { continue };
            let in_tree = build.as_ref().map(|_| vec![program.dir.clone(), program.binary.path.clone()]);
            let folder = program.lay_out(&mut engine.options, store, &in_tree.unwrap_or_default());
            files.folders.push(folder.map_err(|cause| format!("cannot lay {} out: {cause}", engine.name))?);
            program.stderr = None;
            build.iter().try_for_each(|build| own_build::check(engine, build, stop))?;
            files.builds.extend(build);
        }
        Ok(files)
    }
}

/// Starts the engines, compares their signatures, and measures the speed of `games` at once here.
fn try_out(
    mut setup: GameSettings,
    crashes_anyway: bool,
    reference_nps: Option<f64>,
    games: usize,
    shared: &Mutex<Shared>,
) -> Result<(GameSettings, Option<ClockScale>), String> {
    verify_files(&mut setup).map_err(|cause| cause.to_string())?;
    let crash =
        vet(&setup, false).and_then(|_| trial::first_crash(&setup)).map_err(|cause| cause.to_string())?;
    if let Some((engine, fault)) = crash
        && (!crashes_anyway || fault.is_exit(os::Ending::ILLEGAL_INSTRUCTION))
    {
        return Err(format!("{engine} {}", fault.detail));
    }
    // The coordinator hears of a difference, since the run may have games from here.
    let comparison = signature::check_at_start(&setup.engines);
    lock(shared).check = Some((0, comparison.clone()));
    comparison.refuse_if_different().map_err(|cause| cause.to_string())?;
    let Some(reference) = reference_nps else { return Ok((setup, None)) };
    let speed = trial::base_speed(&setup, &[trial::usual_start(&setup)], games)
        .map_err(|cause| cause.to_string())?
        .ok_or("the base engine's speed could not be measured")?;
    Ok((setup, Some(ClockScale::new(reference, speed)?)))
}
