//! A run's folder, open for writing.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use super::checkpoint::{CHECKPOINT, Checkpoint, Lengths};
use super::data_file::DataFile;
use super::fault_file::FaultFiles;
use super::games_pgn::PgnWriter;
use super::journal::Journal;
use super::{Entry, LockedFolder, Manifest, Summary, games_csv, utc_now};
use crate::error::Error;
use crate::training::Harvest;

pub(crate) const MANIFEST: &str = "run.json";
pub(crate) const GAMES_CSV: &str = "games.csv";
pub(crate) const GAMES_PGN: &str = "games.pgn";
pub(crate) const SUMMARY: &str = "summary.json";
pub(super) const WARNINGS: &str = "warnings.txt";

/// Quick games are written in batches, at least this often and this large.
const WRITE_INTERVAL: Duration = Duration::from_millis(50);
const WRITE_BYTES: usize = 256 << 10;
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct RunFolder {
    folder: LockedFolder,
    names: Vec<String>,
    pgn_writer: PgnWriter,
    date: String,
    csv: Journal,
    pgn: Option<Journal>,
    data: Option<DataFile>,
    faults: FaultFiles,
    written_at: Instant,
    unsynced_since: Option<Instant>,
}

impl RunFolder {
    /// Cuts the files back to what is `kept`, which is this many games.
    pub(super) fn open(
        folder: LockedFolder,
        manifest: &Manifest,
        kept: &Checkpoint,
        games: u64,
    ) -> Result<Self, Error> {
        let self_play = manifest.settings.event.self_play();
        let has_pgn = self_play.is_none_or(|self_play| self_play.pgn);
        let mut opened = Self {
            names: manifest.settings.setup.names(),
            pgn_writer: PgnWriter::new(&manifest.settings),
            date: utc_now("%Y.%m.%d"),
            csv: Journal::open(&folder.path.join(GAMES_CSV), kept.lengths.csv)?,
            pgn: has_pgn
                .then(|| Journal::open(&folder.path.join(GAMES_PGN), kept.lengths.pgn))
                .transpose()?,
            data: self_play.map(|&self_play| DataFile::open(&folder.path, self_play, kept)).transpose()?,
            faults: FaultFiles::open(&folder.path, games),
            folder,
            written_at: Instant::now(),
            unsynced_since: None,
        };
        // Before anything is written, so that no data is ever found without a checkpoint.
        opened.checkpoint()?;
        if kept.lengths.csv == 0 {
            opened.csv.pending.extend_from_slice(games_csv::HEADER.as_bytes());
            opened.write()?;
        }
        // Makes the files' names last too. Not every file system can.
        let _ = opened.folder.lock.sync_all();
        Ok(opened)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.folder.path
    }

    /// Adds one job's games.
    pub(crate) fn append(&mut self, entries: &[Entry<'_>]) -> Result<(), Error> {
        for &entry in entries {
            if let Some(fault) = &entry.game.outcome.fault {
                self.faults.write(entry, fault, &self.names)?;
            }
            if let Some(pgn) = &mut self.pgn {
                self.pgn_writer.write(entry, &self.date, &mut pgn.pending);
            }
            self.data.as_mut().map(|data| data.append(entry)).transpose()?;
        }
        games_csv::write(entries.iter().map(|entry| entry.row), &self.names, &mut self.csv.pending);
        Ok(())
    }

    /// Writes and syncs what is due. Call it often.
    pub(crate) fn keep_up(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        if self.journals().any(|journal| journal.pending.len() >= WRITE_BYTES)
            || now - self.written_at >= WRITE_INTERVAL
        {
            self.write()?;
        }
        if self.unsynced_since.is_some_and(|since| now - since >= SYNC_INTERVAL) {
            self.sync()?;
        }
        Ok(())
    }

    /// The CSV comes last, so that a row is never ahead of its game.
    fn journals(&mut self) -> impl Iterator<Item = &mut Journal> {
        self.data.iter_mut().map(|data| &mut data.journal).chain(&mut self.pgn).chain([&mut self.csv])
    }

    fn checkpoint(&mut self) -> Result<(), Error> {
        let Some(data) = &mut self.data else { return Ok(()) };
        let pgn = self.pgn.as_ref().map_or(0, Journal::length);
        let lengths = Lengths { csv: self.csv.length(), pgn, data: data.journal.length() };
        self.folder.replace(CHECKPOINT, &data.checkpoint(lengths))
    }

    /// What a self-play run has written.
    pub(crate) fn harvest(&mut self) -> Option<&mut Harvest> {
        self.data.as_mut().map(|data| &mut data.harvest)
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
        self.journals().try_for_each(|journal| journal.sync())?;
        self.checkpoint()?;
        self.unsynced_since = None;
        self.date = utc_now("%Y.%m.%d");
        Ok(())
    }

    /// A fault of an earlier sitting, from its file.
    pub(crate) fn offence_and_position(&self, game: u64) -> Option<String> {
        self.faults.offence_and_position(game)
    }

    /// Keeps a warning for a resumed run.
    pub(crate) fn remember(&self, warning: &str) -> Result<(), Error> {
        let path = self.path().join(WARNINGS);
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(format!("{warning}\n").as_bytes()))
            .map_err(|cause| Error::cannot_write(&path, cause))
    }

    pub(crate) fn write_summary(&self, summary: &Summary) -> Result<(), Error> {
        self.replace(SUMMARY, &(summary.to_json() + "\n"))
    }

    pub(crate) fn replace(&self, name: &str, text: &str) -> Result<(), Error> {
        self.folder.replace(name, text)
    }
}
