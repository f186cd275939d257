//! A run's folder on disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::games_pgn::PgnWriter;
use super::{Entry, Summary, games_csv};
use crate::error::Error;
use crate::settings::Settings;

const FORMAT: u32 = 1;
const MANIFEST: &str = "run.json";
const GAMES_CSV: &str = "games.csv";
const GAMES_PGN: &str = "games.pgn";
const SUMMARY: &str = "summary.json";
const RESULTS: &str = "results";

/// Quick games are written in batches, at least this often and this large.
const WRITE_INTERVAL: Duration = Duration::from_millis(50);
const WRITE_BYTES: usize = 256 << 10;
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// `run.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u32,
    runner_version: String,
    started: String,
    #[serde(flatten)]
    pub(crate) settings: Settings,
    pub(crate) book_sha256: Option<String>,
}

impl Manifest {
    pub(crate) fn new(settings: Settings, book_sha256: Option<String>) -> Self {
        let started = utc_now("%Y-%m-%dT%H:%M:%SZ");
        Self {
            format: FORMAT,
            runner_version: env!("CARGO_PKG_VERSION").into(),
            started,
            settings,
            book_sha256,
        }
    }
}

fn utc_now(format: &str) -> String {
    jiff::Timestamp::now().strftime(format).to_string()
}

/// Where a new run's folder goes.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Chosen(PathBuf),
    /// A new folder under `results/`.
    Fresh,
}

impl Destination {
    /// Refuses a folder that holds a run, before anything slow is done for the new one.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Chosen(path)
                if [MANIFEST, GAMES_CSV, GAMES_PGN, SUMMARY].iter().any(|file| path.join(file).exists()) =>
            {
                Err(occupied(path))
            }
            _ => Ok(()),
        }
    }

    fn make(&self) -> Result<PathBuf, Error> {
        let unusable = |path: &Path, cause| {
            Error::input(format!(
                "cannot make the folder {}: {cause}; choose another with --out",
                path.display()
            ))
        };
        match self {
            Self::Chosen(path) => {
                fs::create_dir_all(path).map(|()| path.clone()).map_err(|cause| unusable(path, cause))
            }
            Self::Fresh => make_fresh().map_err(|cause| unusable(Path::new(RESULTS), cause)),
        }
    }
}

fn make_fresh() -> io::Result<PathBuf> {
    fs::create_dir_all(RESULTS)?;
    let stamp = utc_now("%Y%m%d-%H%M%S");
    let (mut path, mut attempt) = (Path::new(RESULTS).join(&stamp), 1);
    while let Err(cause) = fs::create_dir(&path) {
        if cause.kind() != io::ErrorKind::AlreadyExists {
            return Err(cause);
        }
        attempt += 1;
        path.set_file_name(format!("{stamp}-{attempt}"));
    }
    fs::write(path.join(".gitignore"), "*\n")?;
    Ok(path)
}

fn occupied(path: &Path) -> Error {
    Error::input(format!("{} already holds a run; choose another folder with --out", path.display()))
}

/// A file that only grows, and what waits to be added to it.
struct Journal {
    path: PathBuf,
    file: File,
    pending: Vec<u8>,
    /// The length that the other journal matches.
    committed: u64,
}

impl Journal {
    fn create(folder: &Path, name: &str) -> Result<Self, Error> {
        let path = folder.join(name);
        let file = File::create_new(&path).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => occupied(folder),
            _ => Error::cannot_write(&path, cause),
        })?;
        Ok(Self { path, file, pending: Vec::new(), committed: 0 })
    }

    fn write(&mut self) -> Result<(), Error> {
        self.file.write_all(&self.pending).map_err(|cause| Error::cannot_write(&self.path, cause))
    }

    /// Keeps or takes back what was last written.
    fn settle(&mut self, keep: bool) {
        if keep {
            self.committed += self.pending.len() as u64;
        } else {
            let _ = self.file.set_len(self.committed);
        }
        self.pending.clear();
    }

    fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(|cause| Error::cannot_write(&self.path, cause))
    }
}

pub(crate) struct RunFolder {
    path: PathBuf,
    names: Vec<String>,
    pgn_writer: PgnWriter,
    date: String,
    csv: Journal,
    pgn: Journal,
    written_at: Instant,
    unsynced_since: Option<Instant>,
}

impl RunFolder {
    pub(crate) fn create(destination: &Destination, manifest: &Manifest) -> Result<Self, Error> {
        destination.check()?;
        let path = destination.make()?;
        let mut csv = Journal::create(&path, GAMES_CSV)?;
        csv.pending.extend_from_slice(games_csv::HEADER.as_bytes());
        csv.write()?;
        csv.settle(true);
        let folder = Self {
            names: manifest.settings.setup.names(),
            pgn_writer: PgnWriter::new(&manifest.settings),
            date: utc_now("%Y.%m.%d"),
            pgn: Journal::create(&path, GAMES_PGN)?,
            csv,
            path,
            written_at: Instant::now(),
            unsynced_since: None,
        };
        let text = serde_json::to_string_pretty(manifest)
            .map_err(|cause| Error::cannot_write(&folder.path, cause))?;
        folder.replace(MANIFEST, &(text + "\n"))?;
        Ok(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Adds one job's games.
    pub(crate) fn append(&mut self, entries: &[Entry<'_>]) {
        for &entry in entries {
            self.pgn_writer.write(entry, &self.date, &mut self.pgn.pending);
        }
        games_csv::write(entries.iter().map(|entry| entry.row), &self.names, &mut self.csv.pending);
    }

    /// Writes and syncs what is due. Call it often.
    pub(crate) fn keep_up(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        if self.pgn.pending.len() >= WRITE_BYTES || now - self.written_at >= WRITE_INTERVAL {
            self.write()?;
        }
        if self.unsynced_since.is_some_and(|since| now - since >= SYNC_INTERVAL) {
            self.sync()?;
        }
        Ok(())
    }

    fn write(&mut self) -> Result<(), Error> {
        if !self.csv.pending.is_empty() {
            // Even on a full disk, the two files hold the same whole games.
            let written = self.pgn.write().and_then(|()| self.csv.write());
            self.pgn.settle(written.is_ok());
            self.csv.settle(written.is_ok());
            written?;
            self.written_at = Instant::now();
            self.unsynced_since.get_or_insert(self.written_at);
        }
        Ok(())
    }

    /// Puts every game so far on the disk.
    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        self.write()?;
        self.pgn.sync()?;
        self.csv.sync()?;
        self.unsynced_since = None;
        self.date = utc_now("%Y.%m.%d");
        Ok(())
    }

    pub(crate) fn write_summary(&self, summary: &Summary) -> Result<(), Error> {
        self.replace(SUMMARY, &(summary.to_json() + "\n"))
    }

    /// Writes a whole file, so that a reader or a crash finds the old one or the new one.
    pub(crate) fn replace(&self, name: &str, text: &str) -> Result<(), Error> {
        let (path, draft) = (self.path.join(name), self.path.join(format!("{name}.part")));
        let written = File::create(&draft).and_then(|mut file| {
            file.write_all(text.as_bytes())?;
            file.sync_data()?;
            fs::rename(&draft, &path)
        });
        written.map_err(|cause| {
            let _ = fs::remove_file(&draft);
            Error::cannot_write(&path, cause)
        })
    }
}
