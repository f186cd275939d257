//! Deciding whether this machine can play a run, and getting it ready to.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::task::spawn_blocking;

use super::WorkerSettings;
use super::download::FileSource;
use crate::base::{lock, os};
use crate::engines::bundle::Store;
use crate::model::{EngineSpec, GameSettings, Source};
use crate::workers::cluster::wire::{Offer, RunSpec, protocol};
use crate::workers::local::{fair_games, games_in_memory};
use crate::workers::remote::{EngineFiles, Installed, sent_files};
use crate::workers::signature::Comparison;

pub(super) struct Admitted {
    pub(super) installed: Installed,
    pub(super) lease: std::time::Duration,
    /// The cores that one game takes.
    pub(super) threads: usize,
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
            EngineFiles::lay_out(&mut setup, &store, &stop, &tell).map(|files| (setup, files))
        });
        (setup, files) = built.await.map_err(|cause| cause.to_string())??;
    }
    let threads = setup.cores_a_game();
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
    // One trial at a time, or each would measure a machine that the other slows.
    let _turn = worker.trials.lock().await;
    // The coordinator hears of a difference, since the run may have games from here.
    let compared = move |found: &Comparison| lock(&source.shared).check = Some((0, found.clone()));
    let (home, games) = (spec.home, (free_cores / threads).max(1));
    let tried = spawn_blocking(move || Installed::try_out((setup, files), &home, games, compared)).await;
    let installed = tried.map_err(|cause| cause.to_string())??;
    Ok(Admitted { installed, lease: spec.lease.get(), threads })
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
            if engine.build.is_none() && spec.home.platform != os::platform() =>
        {
            Err(format!("{name} is for {}, and this worker is {}", spec.home.platform, os::platform()))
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
