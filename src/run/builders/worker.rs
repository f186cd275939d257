//! A cluster worker that knows its builder's own players.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use super::Engine;
use crate::base::{Error, FrontEnd};
use crate::formats::Tables;
use crate::model::Source;
use crate::workers::cluster::{self, WorkerSettings};

/// A cluster worker, like `runner worker`, that can play your own players too.
///
/// ```no_run
/// # use chess_runner::{Engine, Player, PlayerError, Reply, Turn, Worker};
/// # #[derive(Default)]
/// # struct Mine;
/// # impl Player for Mine {
/// #     fn play(&mut self, _: &Turn<'_>) -> Result<Reply, PlayerError> { Ok(Reply::resign()) }
/// # }
/// let stop = std::sync::atomic::AtomicBool::new(false);
/// Worker::new("nats://127.0.0.1:4222").player(Engine::custom("mine 1.4", Mine::default)).run_until(&stop)?;
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Worker(WorkerSettings);

impl Worker {
    /// Credentials come from the environment, as for `runner worker`.
    pub fn new(address: &str) -> Self {
        Self(WorkerSettings::new(address))
    }

    /// Serves runs that have an [`Engine::custom`] made with the same name. Nothing else tells two
    /// builds of a player apart, so put its version in the name. Other kinds of engine need no entry.
    pub fn player(mut self, engine: Engine) -> Self {
        if let Source::Custom { id, factory: Some(factory) } = engine.0.source {
            self.0.players.insert(id, factory);
        }
        self
    }

    /// The worker's name in the records.
    pub fn name(mut self, name: &str) -> Self {
        name.clone_into(&mut self.0.name);
        self
    }

    /// The cores to use. By default all, but timed games do not share a physical core.
    pub fn concurrency(mut self, cores: usize) -> Self {
        self.0.concurrency = Some(cores);
        self
    }

    /// Lets it run any program that is sent from the cluster.
    pub fn allow_engines(mut self) -> Self {
        self.0.allow_engines = true;
        self
    }

    /// Lets it take runs that use Syzygy tables, which it checks now.
    pub fn syzygy(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self, Error> {
        let folders: Vec<PathBuf> = folders.into_iter().map(Into::into).collect();
        self.0.tables = Some(Tables::open(&folders).map_err(Error::input)?);
        Ok(self)
    }

    /// Serves one run after another until `stop` is set, and then hands its work back. It prints
    /// nothing, and must not be called from an async task.
    pub fn run_until(self, stop: &AtomicBool) -> Result<(), Error> {
        cluster::serve(self.0, stop, &drop).map_err(|error| error.worded_for(FrontEnd::Library))
    }
}
