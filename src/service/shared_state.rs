//! What the service's parts share: its folder, its database, and the figures of the runs that are playing.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};
use tokio::sync::watch;

use super::config::Config;
use super::database::Database;
use super::live::Live;
use super::record::{Record, State};
use super::{ServiceSettings, environment};
use crate::base::{Error, lock, os};
use crate::engines::bundle::Store;

pub(super) const RUNS: &str = "runs";
pub(super) const FILES: &str = "files";
pub(super) const BUILDS: &str = "builds";
pub(super) const MOST_PRIORITY: i64 = 1_000_000;
/// A killed service's lock may outlast it for a moment, in a child that it was starting.
const LOCK_TRIES: u32 = 10;

pub(super) struct Service {
    pub(super) settings: ServiceSettings,
    /// The full path.
    pub(super) folder: PathBuf,
    pub(super) files: Store,
    /// As the config last had it, so that a slip in editing that fails no run.
    environment: Mutex<Vec<String>>,
    database: Mutex<Database>,
    /// By run, with the cores that it has.
    playing: Mutex<HashMap<u64, (usize, Live)>>,
    /// Held while a folder is given an id, and while the folders are indexed.
    intake: Mutex<()>,
    pub(super) changes: watch::Sender<()>,
    wake: Sender<()>,
    _lock: File,
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Stop,
    Resume,
    Priority(i64),
}

pub(super) fn check_priority(priority: i64) -> Result<(), Error> {
    if !(-MOST_PRIORITY..=MOST_PRIORITY).contains(&priority) {
        return Err(Error::input(format!("a priority is from -{MOST_PRIORITY} to {MOST_PRIORITY}")));
    }
    Ok(())
}

impl Service {
    /// The receiver hears of each change to the queue.
    pub(super) fn open(settings: ServiceSettings) -> Result<(Arc<Self>, Receiver<()>), Error> {
        let unusable =
            |cause| Error::input(format!("cannot use the folder {}: {cause}", settings.folder.display()));
        // They hold source, engines and logs.
        for inner in [RUNS, FILES, BUILDS].map(|name| settings.folder.join(name)) {
            fs::create_dir_all(&inner).map_err(unusable)?;
            os::make_private(&inner);
        }
        let folder = os::canonicalize(&settings.folder).map_err(unusable)?;
        let lock = File::create(folder.join("serve.lock")).map_err(unusable)?;
        let is_taken = |_| {
            matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
                .then(|| std::thread::sleep(Duration::from_millis(50)))
                .is_some()
        };
        if (0..LOCK_TRIES).all(is_taken) {
            return Err(Error::input(format!(
                "another service is using {}; stop it first",
                folder.display()
            )));
        }
        let environment = Config::read(&folder)?.environment.into();
        let (wake, wakes) = bounded(1);
        let service = Self {
            files: Store::open(&folder.join(FILES)).map_err(unusable)?,
            database: Database::open(&folder)?.into(),
            settings,
            folder,
            environment,
            playing: Mutex::default(),
            intake: Mutex::default(),
            changes: watch::Sender::new(()),
            wake,
            _lock: lock,
        };
        Ok((service.into(), wakes))
    }

    pub(super) fn database(&self) -> MutexGuard<'_, Database> {
        lock(&self.database)
    }

    pub(super) fn playing(&self) -> MutexGuard<'_, HashMap<u64, (usize, Live)>> {
        lock(&self.playing)
    }

    pub(super) fn lock_intake(&self) -> MutexGuard<'_, ()> {
        lock(&self.intake)
    }

    pub(super) fn config(&self) -> Result<Config, Error> {
        Config::read(&self.folder)
    }

    pub(super) fn child_command(&self) -> Command {
        let mut more = lock(&self.environment);
        self.config().into_iter().for_each(|config| *more = config.environment);
        environment::child_command(&more)
    }

    pub(super) fn folder_of(&self, record: &Record) -> PathBuf {
        self.folder.join(&record.folder)
    }

    pub(super) fn announce_change(&self) {
        self.changes.send_replace(());
        let _ = self.wake.try_send(());
    }

    /// With the figures of this moment.
    pub(super) fn current(&self, mut record: Record) -> Record {
        if let Some((_, live)) = self.playing().get(&record.id).filter(|_| !record.state.has_ended()) {
            record.figures.take_live(live);
        }
        record
    }

    /// `None` if there is no such run.
    pub(super) fn update(
        &self,
        id: u64,
        change: impl FnOnce(&mut Record) -> Result<(), Error>,
    ) -> Result<Option<Record>, Error> {
        let database = self.database();
        let Some(before) = database.run(id)? else { return Ok(None) };
        let mut record = before.clone();
        change(&mut record)?;
        if record != before {
            // With its folder gone or the disk full, the index must still learn that the run has failed.
            if let Err(error) = record.write(&self.folder_of(&record)) {
                (self.settings.tell)(format!("warning: {error}"));
            }
            database.save(&record)?;
            self.announce_change();
        }
        Ok(Some(record))
    }

    pub(super) fn change(&self, id: u64, change: Change) -> Result<Option<Record>, Error> {
        self.update(id, |run| {
            match (change, run.state) {
                (Change::Priority(priority), _) => {
                    run.priority = check_priority(priority).map(|()| priority)?
                }
                (Change::Stop, State::Failed) => {}
                (_, State::Finished) => {
                    return Err(Error::input(format!("run {id} has finished; submit it again to play more")));
                }
                (Change::Stop, State::Queued) => (run.stopped, run.state) = (true, State::Paused),
                (Change::Stop, _) => run.stopped = true,
                (Change::Resume, State::Failed | State::Paused) if !run.is_waiting_or_playing() => {
                    (run.stopped, run.state, run.ended, run.exit_code) = (
                        false,
                        if run.figures.games > 0 { State::Paused } else { State::Queued },
                        None,
                        None,
                    );
                }
                (Change::Resume, _) => run.stopped = false,
            }
            Ok(())
        })
    }
}
