//! Deciding whether this machine can play a run, and getting it ready to.

use async_nats::jetstream::Context;
use tempfile::TempDir;

use super::WorkerSettings;
use super::store::Store;
use crate::base::os;
use crate::model::{EngineSpec, Setup, Source};
use crate::workers::cluster::names::RunId;
use crate::workers::cluster::trial;
use crate::workers::cluster::wire::{Offer, PROTOCOL, Terms};
use crate::workers::local::games_in_memory;
use crate::workers::vet;

/// Beyond this, a machine is too unlike the reference for a scaled clock to make up for it.
const LARGEST_SCALE: f64 = 10.0;

/// A run as this machine will play it.
pub(super) struct Admitted {
    pub(super) setup: Setup,
    pub(super) lease: std::time::Duration,
    pub(super) clock_scale: Option<f64>,
    /// The cores that one game takes.
    pub(super) threads: usize,
    /// An illegal instruction here may be this machine's failing, and not the engine's.
    pub(super) lacks_instructions: bool,
    _folders: Vec<TempDir>,
}

/// `Err` says why not. `ask` is told which file the server lacks.
pub(super) async fn admit(
    offer: Offer,
    worker: &WorkerSettings,
    (jetstream, store): (&Context, Option<&Store>),
    free_cores: usize,
    ask: impl Fn(Option<&str>),
) -> Result<Admitted, String> {
    let terms = read_terms(&offer)?;
    // Of what a job says, only the engines and the rules are used; never a path.
    let mut setup = Setup { log: None, ..terms.setup.setup.clone() };
    for engine in &mut setup.engines {
        check_engine(engine, worker, &terms)?;
    }
    if let Some(rule) = &mut setup.rules.adjudication.syzygy {
        rule.use_tables(
            worker
                .tables
                .clone()
                .ok_or("it uses Syzygy tables, and this worker was started without --syzygy")?,
        )?;
    }
    let mut folders = Vec::new();
    for engine in &mut setup.engines {
        if let (Some(program), Some(store)) = (engine.source.program_mut(), store) {
            folders.push(fetch(program, &terms, (jetstream, offer.run), store, &ask).await?);
        }
    }
    let threads = setup.engines.iter().map(EngineSpec::threads).max().unwrap_or(1);
    if threads > worker.concurrency {
        return Err(format!(
            "its engines use {threads} threads, and this worker has --concurrency {}",
            worker.concurrency
        ));
    }
    let fitting = Some(games_in_memory(&setup, os::available_memory()))
        .filter(|&games| games > 0)
        .ok_or("its engines need more memory than is free here")?;
    // Where memory is the limit, a game takes the cores that would have to stay idle.
    let threads = threads.max(worker.concurrency.div_ceil(fitting));
    let crashes_anyway = terms.crashes_in_trial;
    // One trial at a time, or each would measure a machine that the other slows.
    let _turn = worker.trials.lock().await;
    let (reference, games) = (terms.reference_nps, (free_cores / threads).max(1));
    let tried = tokio::task::spawn_blocking(move || try_out(setup, crashes_anyway, reference, games)).await;
    let (setup, clock_scale) = tried.map_err(|cause| cause.to_string())??;
    let features = os::cpu_features();
    let lacks_instructions = terms.cpu_features.iter().any(|feature| !features.contains(feature));
    Ok(Admitted {
        setup,
        lease: terms.lease.get(),
        clock_scale,
        threads,
        lacks_instructions,
        _folders: folders,
    })
}

fn read_terms(offer: &Offer) -> Result<Terms, String> {
    if offer.protocol != PROTOCOL {
        return Err(format!(
            "it speaks protocol {}, and this worker {PROTOCOL}; run one version of runner on both",
            offer.protocol
        ));
    }
    let terms: Terms = serde_json::from_value(offer.terms.clone())
        .map_err(|cause| format!("its offer cannot be read: {cause}"))?;
    if terms.setup.setup.engines.is_empty() || terms.lease.get().is_zero() {
        return Err("its offer has no engines or no lease".into());
    }
    Ok(terms)
}

fn check_engine(engine: &mut EngineSpec, worker: &WorkerSettings, terms: &Terms) -> Result<(), String> {
    let name = &engine.name;
    match &mut engine.source {
        Source::Builtin { version, signature } if version.signature() != *signature => Err(format!(
            "this worker's {version} has another node signature; run one version of runner on both"
        )),
        Source::Builtin { .. } => Ok(()),
        Source::Uci(_) | Source::Library { .. } if !worker.allow_engines => {
            Err(format!("{name} is a program, and this worker was started without --allow-engines"))
        }
        Source::Uci(_) | Source::Library { .. } if terms.platform != os::platform() => {
            Err(format!("{name} is for {}, and this worker is {}", terms.platform, os::platform()))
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

async fn fetch(
    program: &mut crate::engines::uci::Program,
    terms: &Terms,
    source: (&Context, RunId),
    store: &Store,
    ask: &impl Fn(Option<&str>),
) -> Result<TempDir, String> {
    let hashes: Vec<String> = program.all_files().map(|file| file.sha256.clone()).collect();
    for sha256 in &hashes {
        let size = *terms.setup.sizes.get(sha256).ok_or("its offer lacks the size of a file")?;
        store.obtain(source, sha256, size, |missing| ask(missing.then_some(sha256))).await?;
    }
    store.install(program)
}

/// Starts the engines, and scales their clocks to the speed of `games` at once here.
fn try_out(
    mut setup: Setup,
    crashes_anyway: bool,
    reference_nps: Option<f64>,
    games: usize,
) -> Result<(Setup, Option<f64>), String> {
    setup.engines.iter_mut().try_for_each(EngineSpec::verify)?;
    let crash =
        vet(&setup, false).and_then(|_| trial::first_crash(&setup)).map_err(|cause| cause.to_string())?;
    if let Some((engine, fault)) = crash
        && (!crashes_anyway || fault.is_exit(os::Ending::ILLEGAL_INSTRUCTION))
    {
        return Err(format!("{engine} {}", fault.detail));
    }
    let Some(reference) = reference_nps else { return Ok((setup, None)) };
    let speed = trial::base_speed(&setup, games)
        .map_err(|cause| cause.to_string())?
        .ok_or("the base engine's speed could not be measured")?;
    let scale = (1000.0 * reference / speed).round() / 1000.0;
    if !(1.0 / LARGEST_SCALE..=LARGEST_SCALE).contains(&scale) {
        return Err(format!(
            "the base engine searches {speed:.0} nodes a second here, too far from the reference of {reference:.0}"
        ));
    }
    for engine in &mut setup.engines {
        engine.limits = engine.limits.with_times_scaled(scale);
    }
    Ok((setup, Some(scale)))
}
