//! A run's folder, open for writing.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::checkpoint::CHECKPOINT;
use super::fault_file::FaultFiles;
use super::games_pgn::PgnWriter;
use super::gate_files::{JUNIT_FILE, MARKDOWN_FILE};
use super::journal::Journal;
use super::part::WAITING;
use super::shard_log::SHARD_LOG;
use super::tuning_files::{OPTIONS_FILE, PATH_FILE};
use super::{LockedFolder, Manifest, Recovered, games_csv, utc_now};
use crate::base::{Error, os};
use crate::model::{DataFormat, Entry, MovetextWriter, Settings, Summary};

pub(crate) const MANIFEST: &str = "run.json";
pub(crate) const GAMES_CSV: &str = "games.csv";
pub(crate) const GAMES_PGN: &str = "games.pgn";
pub(crate) const SUMMARY: &str = "summary.json";
pub(crate) const REPORT: &str = "report.html";
pub(crate) const GENFENS_FILE: &str = "genfens.epd";
pub(super) const WARNINGS: &str = "warnings.txt";
/// The workers on whose games no verdict may rest, one to a line.
const DISPUTED: &str = "disputed.txt";
pub(super) const LOCK: &str = "run.lock";

/// Quick games are written in batches, at least this often and this large.
const WRITE_INTERVAL: Duration = Duration::from_millis(50);
const WRITE_BYTES: usize = 256 << 10;
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// Which files grow with each job, besides `games.csv`. They are always written together.
#[derive(Clone, Copy)]
pub(crate) struct Files {
    pub(crate) has_pgn: bool,
    pub(crate) data: Option<DataFormat>,
}

/// The lengths of those files, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lengths {
    pub(crate) csv: u64,
    pub(crate) pgn: u64,
    pub(crate) data: u64,
}

pub(crate) struct RunFolder {
    folder: LockedFolder,
    names: Vec<String>,
    pgn_writer: PgnWriter,
    date: String,
    csv: Journal,
    pgn: Option<Journal>,
    data: Option<Journal>,
    pub(crate) faults: FaultFiles,
    written_at: Instant,
    unsynced_since: Option<Instant>,
}

impl RunFolder {
    /// Cuts the files back to what is `kept`. Nothing is added to them before [`Self::write_headers`].
    pub(crate) fn open(
        folder: LockedFolder,
        settings: &Settings,
        files: Files,
        kept: &Recovered,
    ) -> Result<Self, Error> {
        let journal = |name: &str, length: u64, header: &str| {
            let mut journal = Journal::open(&folder.path.join(name), length)?;
            if length == 0 {
                journal.pending.extend_from_slice(header.as_bytes());
            }
            Ok::<_, Error>(journal)
        };
        let Lengths { csv, pgn, data } = kept.lengths;
        Ok(Self {
            names: settings.setup.names(),
            pgn_writer: PgnWriter::new(settings),
            date: utc_now("%Y.%m.%d"),
            csv: journal(GAMES_CSV, csv, games_csv::HEADER)?,
            pgn: files.has_pgn.then(|| journal(GAMES_PGN, pgn, "")).transpose()?,
            data: files.data.map(|format| journal(format.file_name(), data, format.header())).transpose()?,
            faults: FaultFiles::open(&folder.path, kept.games),
            folder,
            written_at: Instant::now(),
            unsynced_since: None,
        })
    }

    pub(crate) fn write_headers(&mut self) -> Result<(), Error> {
        self.write()?;
        // Makes the files' names last too. Not every file system can.
        let _ = self.folder.folder.sync_all();
        Ok(())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.folder.path
    }

    /// `None` if the run writes no PGN.
    pub(crate) fn movetext_writer(&self) -> Option<MovetextWriter> {
        self.pgn.as_ref().map(|_| self.pgn_writer.movetext_writer())
    }

    /// Adds one job's games, with their movetexts if the run writes PGN, and its part of the data file.
    pub(crate) fn append(
        &mut self,
        entries: &[Entry<'_>],
        movetexts: &[Vec<u8>],
        data: &[u8],
    ) -> Result<(), Error> {
        for (place, &entry) in entries.iter().enumerate() {
            if let Some(fault) = &entry.game.outcome.fault {
                self.folder.check_in_place()?;
                self.faults.write(entry, fault, &self.names)?;
            }
            if let Some(pgn) = &mut self.pgn {
                self.pgn_writer.write(entry, &movetexts[place], &self.date, &mut pgn.pending);
            }
        }
        self.data.iter_mut().for_each(|journal| journal.pending.extend_from_slice(data));
        games_csv::write(entries.iter().map(|entry| entry.row), &self.names, &mut self.csv.pending);
        Ok(())
    }

    pub(crate) fn write_if_due(&mut self) -> Result<(), Error> {
        let is_full = self.journals().any(|journal| journal.pending.len() >= WRITE_BYTES);
        if is_full || self.written_at.elapsed() >= WRITE_INTERVAL { self.write() } else { Ok(()) }
    }

    pub(crate) fn is_sync_due(&self) -> bool {
        self.unsynced_since.is_some_and(|since| since.elapsed() >= SYNC_INTERVAL)
    }

    /// The CSV comes last, so that a row is never ahead of its game.
    fn journals(&mut self) -> impl Iterator<Item = &mut Journal> {
        self.data.iter_mut().chain(&mut self.pgn).chain([&mut self.csv])
    }

    /// Of what has been written.
    pub(super) fn lengths(&self) -> Lengths {
        let length = |journal: &Option<Journal>| journal.as_ref().map_or(0, |journal| journal.committed);
        Lengths { csv: self.csv.committed, pgn: length(&self.pgn), data: length(&self.data) }
    }

    fn write(&mut self) -> Result<(), Error> {
        if !self.csv.pending.is_empty() {
            Journal::commit(&mut self.journals().collect::<Vec<_>>())?;
            self.written_at = Instant::now();
            self.unsynced_since.get_or_insert(self.written_at);
        }
        Ok(())
    }

    /// Puts every game so far on the disk.
    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        self.write()?;
        self.folder.check_in_place()?;
        self.journals().try_for_each(|journal| journal.sync())?;
        self.unsynced_since = None;
        self.date = utc_now("%Y.%m.%d");
        Ok(())
    }

    /// Keeps a warning for a resumed run.
    pub(crate) fn store_warning(&self, warning: &str) -> Result<(), Error> {
        self.folder.check_in_place()?;
        let path = self.path().join(WARNINGS);
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(format!("{warning}\n").as_bytes()))
            .map_err(|cause| Error::cannot_write(&path, cause))
    }

    pub(crate) fn remove_warning(&self, warning: &str) -> Result<(), Error> {
        let stored = std::fs::read_to_string(self.path().join(WARNINGS)).unwrap_or_default();
        self.replace(WARNINGS, &stored.replace(&format!("{warning}\n"), ""))
    }

    pub(crate) fn store_disputed(&self, workers: &[String]) -> Result<(), Error> {
        if workers.is_empty() {
            let _ = std::fs::remove_file(self.path().join(DISPUTED));
            return Ok(());
        }
        self.replace(DISPUTED, &(workers.join("\n") + "\n"))
    }

    /// Makes this the number of games of the stored run.
    pub(crate) fn store_length(&self, games: u64) -> Result<(), Error> {
        let mut manifest = Manifest::read_unedited(&self.path().join(MANIFEST))?;
        manifest.settings.games = Some(games);
        self.replace(MANIFEST, &manifest.to_json()?)
    }

    pub(crate) fn replace(&self, name: &str, text: &str) -> Result<(), Error> {
        self.folder.replace(name, text)
    }

    /// Closes its files, which must just have been synced.
    pub(crate) fn into_locked(self) -> LockedFolder {
        self.folder
    }
}

pub(crate) fn disputed_workers(folder: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(folder.join(DISPUTED)).unwrap_or_default();
    text.lines().filter(|line| !line.is_empty()).map(Into::into).collect()
}

/// The summary as the run last wrote it.
pub(crate) fn stored_summary(folder: &Path) -> Option<Summary> {
    serde_json::from_slice(&std::fs::read(folder.join(SUMMARY)).ok()?).ok()
}

/// Whether a run writes this file: one that is there already, or the one that is to be in `new_folder`.
pub(crate) fn is_run_file(real_path: &Path, new_folder: Option<&Path>) -> bool {
    const NAMES: [&str; 15] = [
        MANIFEST,
        GAMES_CSV,
        GAMES_PGN,
        SUMMARY,
        REPORT,
        WARNINGS,
        DISPUTED,
        CHECKPOINT,
        SHARD_LOG,
        WAITING,
        MARKDOWN_FILE,
        JUNIT_FILE,
        OPTIONS_FILE,
        PATH_FILE,
        GENFENS_FILE,
    ];
    let is_in_run = real_path.with_file_name(MANIFEST).exists()
        || new_folder.is_some_and(|folder| real_path.parent() == Some(&os::real_path(folder)));
    let data_files = DataFormat::VARIANTS.iter().map(|&format| format.file_name());
    is_in_run && NAMES.into_iter().chain(data_files).any(|name| real_path.ends_with(name))
}
