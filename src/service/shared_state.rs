//! What the service's parts share: its folder, its database, and the figures of the runs that are playing.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};

use super::clones::Fetches;
use super::config::Config;
use super::database::Database;
use super::live::Live;
use super::record::{Record, State};
use super::{ServiceSettings, environment};
use crate::base::{Error, lock, os};
use crate::engines::bundle::Store;
use crate::workers::cluster::{ListedWorker, Roster};

pub(super) const RUNS: &str = "runs";
pub(super) const FILES: &str = "files";
pub(super) const BUILDS: &str = "builds";
/// A killed service's lock may outlast it for a moment, in a child that it was starting.
const LOCK_TRIES: u32 = 10;

pub(super) struct Service {
    pub(super) settings: ServiceSettings,
    /// The full path.
    pub(super) folder: PathBuf,
    pub(super) files: Store,
    pub(super) roster: Roster,
    pub(super) fetches: Fetches,
    /// The last that could be read.
    config: Mutex<Arc<Config>>,
    /// Why no run is started now.
    hold: Mutex<Option<String>>,
    last_warning: Mutex<String>,
    database: Mutex<Database>,
    /// By run, with the cores that it has.
    playing: Mutex<HashMap<u64, (usize, Live)>>,
    /// Held while a folder is given an id, and while the folders are indexed.
    intake: Mutex<()>,
    /// Differs whenever a page may, also after a restart.
    version: AtomicU64,
    wake: Sender<()>,
    _lock: File,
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
        let config = Mutex::new(Config::read(&folder)?.into());
        let (wake, wakes) = bounded(1);
        let service = Self {
            files: Store::open(&folder.join(FILES)).map_err(unusable)?,
            database: Database::open(&folder)?.into(),
            settings,
            folder,
            config,
            roster: Roster::default(),
            fetches: Fetches::default(),
            hold: Mutex::default(),
            last_warning: Mutex::default(),
            playing: Mutex::default(),
            intake: Mutex::default(),
            version: os::entropy().into(),
            wake,
            _lock: lock,
        };
        Ok((service.into(), wakes))
    }

    /// The one in the folder now, since `runner token` changes that one.
    pub(super) fn database(&self) -> MutexGuard<'_, Database> {
        let mut database = lock(&self.database);
        if !database.is_in(&self.folder) && self.folder.exists() {
            match Database::open(&self.folder) {
                Ok(new) => *database = new,
                Err(error) => self.warn(&error),
            }
        }
        database
    }

    /// Says it once, however often it happens in a row.
    pub(super) fn warn(&self, warning: &dyn std::fmt::Display) {
        let line = format!("warning: {warning}");
        if std::mem::replace(&mut *lock(&self.last_warning), line.clone()) != line {
            (self.settings.tell)(line);
        }
    }

    /// The cores that the runs share now.
    pub(super) fn cores(&self) -> usize {
        let present = self.roster.workers().into_iter().filter(ListedWorker::is_present);
        self.settings
            .cluster
            .as_ref()
            .map_or(self.settings.cores, |_| present.map(|worker| worker.greeting.cores).sum())
    }

    pub(super) fn hold(&self) -> Option<String> {
        lock(&self.hold).clone().or_else(|| self.roster.outage())
    }

    pub(super) fn set_hold(&self, reason: Option<String>) {
        if std::mem::replace(&mut *lock(&self.hold), reason.clone()) != reason {
            (self.settings.tell)(
                reason.map_or("The queue goes on".into(), |why| format!("warning: the queue is held: {why}")),
            );
            self.renew_pages();
        }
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

    /// For what a slip in editing the file must not stop.
    pub(super) fn last_sound_config(&self) -> Arc<Config> {
        let (read, mut last) = (self.config(), lock(&self.config));
        read.into_iter().for_each(|config| *last = config.into());
        Arc::clone(&last)
    }

    pub(super) fn child_command(&self) -> Command {
        environment::child_command(&self.last_sound_config().environment)
    }

    pub(super) fn folder_of(&self, record: &Record) -> PathBuf {
        self.folder.join(&record.folder)
    }

    pub(super) fn version(&self) -> u64 {
        self.version.load(Ordering::Relaxed)
    }

    pub(super) fn renew_pages(&self) {
        self.version.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn announce_change(&self) {
        self.renew_pages();
        let _ = self.wake.try_send(());
    }

    /// With the figures of this moment.
    pub(super) fn current(&self, mut record: Record) -> Record {
        let playing = self.playing();
        let live = playing.get(&record.id).filter(|_| !record.state.has_ended());
        let mut obstacle = self.hold().filter(|_| live.is_none() && record.state != State::Building);
        if let Some((cores, live)) = live {
            let slots: usize = live.workers.iter().map(|worker| worker.slots).sum();
            record.figures.take_live(
                live,
                if self.settings.cluster.is_some() { slots / playing.len() } else { *cores },
            );
            if self.settings.cluster.is_some() {
                obstacle = self.roster.outage().or_else(|| (slots == 0).then(|| lack_of_workers(live)));
            }
        }
        record.obstacle = obstacle.filter(|_| record.is_waiting_or_playing());
        if record.obstacle.is_some() {
            (record.figures.seconds_left, record.figures.seconds_left_range) = (None, None);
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
            match record.write(&self.folder_of(&record)) {
                Err(error) if error.is_shortage() => return Err(error),
                // With its folder gone, the index must still learn that the run has failed.
                written => written.unwrap_or_else(|error| self.warn(&error)),
            }
            database.save(&record)?;
            self.announce_change();
        }
        Ok(Some(record))
    }
}

fn lack_of_workers(live: &Live) -> String {
    match live.workers.iter().find_map(|worker| Some((&worker.name, worker.refusal.as_ref()?))) {
        Some((name, refusal)) => format!("no worker can play it; {name} says: {refusal}"),
        None => "no worker has joined it".into(),
    }
}
