//! The results that have counted, kept on the disk.
//!
//! They serve to check a worker that has come into doubt. And if a run must be counted again without one worker,
//! the others' games need not be played twice, unless they are from before a resume.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::model::{GameSettings, Job, Played};
use crate::referee::GameRecord;
use crate::workers::cluster::wire::to_bytes;
use crate::workers::remote::WireJob;

/// Past this it starts afresh. That is over 100,000 pairs.
const LARGEST_FILE: u64 = 512 << 20;

struct Entry {
    worker: u64,
    offset: u64,
    bytes: usize,
}

/// The job, the worker's name, its clock scale and the games.
type Stored = (WireJob, String, Option<f64>, Vec<GameRecord>);

/// Whatever it cannot keep is played again, so a failure of the disk is no error.
pub(super) struct Ledger {
    setup: GameSettings,
    file: Option<File>,
    length: u64,
    /// By job.
    entries: BTreeMap<u64, Entry>,
    /// The jobs that another worker has played too, or has been asked to.
    compared: HashSet<u64>,
}

impl Ledger {
    pub(super) fn new(setup: &GameSettings) -> Self {
        let (length, entries, compared) = Default::default();
        Self { setup: setup.clone(), file: tempfile::tempfile().ok(), length, entries, compared }
    }

    pub(super) fn add(&mut self, worker: u64, Played { job, games, worker: name, .. }: &Played) {
        if self.length > LARGEST_FILE {
            (self.length, self.entries, self.compared) = Default::default();
        }
        let bytes = to_bytes(&(WireJob::of(job), &**name, job.clock_scale, games));
        if self.at(self.length).and_then(|mut file| file.write_all(&bytes)).is_ok() {
            self.entries.insert(job.index, Entry { worker, offset: self.length, bytes: bytes.len() });
            self.length += bytes.len() as u64;
        }
    }

    pub(super) fn mark_compared(&mut self, job: &Job) {
        self.compared.insert(job.index);
    }

    pub(super) fn forget(&mut self, worker: u64) {
        self.entries.retain(|_, entry| entry.worker != worker);
    }

    /// The games of this very job. In a tuning, its values may have changed since.
    pub(super) fn find(&self, job: &Job) -> Option<Played> {
        let (stored, name, clock_scale, games) = self.read(self.entries.get(&job.index)?)?;
        (stored == WireJob::of(job))
            .then(|| Played::new(Job { clock_scale, ..job.clone() }, games, name.into()))
    }

    /// A worker's latest results that no other has played. They count as compared from now on.
    pub(super) fn take_uncompared(&mut self, worker: u64, most: usize) -> Vec<Played> {
        let own = self
            .entries
            .iter()
            .rev()
            .filter(|(job, entry)| entry.worker == worker && !self.compared.contains(job));
        let restore =
            |(job, name, _, games): Stored| Some(Played::new(job.to_job(&self.setup)?, games, name.into()));
        let results: Vec<_> = own.filter_map(|(_, entry)| restore(self.read(entry)?)).take(most).collect();
        results.iter().for_each(|played| self.mark_compared(&played.job));
        results
    }

    fn at(&self, offset: u64) -> io::Result<&File> {
        let mut file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        file.seek(SeekFrom::Start(offset)).map(|_| file)
    }

    fn read(&self, entry: &Entry) -> Option<Stored> {
        let mut bytes = vec![0; entry.bytes];
        self.at(entry.offset).and_then(|mut file| file.read_exact(&mut bytes)).ok()?;
        postcard::from_bytes(&bytes).ok()
    }
}
