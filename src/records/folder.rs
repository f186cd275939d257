//! A run's folder on disk.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::fault_file::FaultFiles;
use super::games_pgn::PgnWriter;
use super::journal::Journal;
use super::recovery::{self, Recovery};
use super::{Destination, Entry, Manifest, Row, Summary, games_csv, utc_now};
use crate::error::Error;
use crate::os;

pub(crate) const MANIFEST: &str = "run.json";
pub(crate) const GAMES_CSV: &str = "games.csv";
pub(crate) const GAMES_PGN: &str = "games.pgn";
pub(crate) const SUMMARY: &str = "summary.json";
const WARNINGS: &str = "warnings.txt";

/// The games that a torn last record costs, and the most that a kill between two writes usually does.
const USUAL_LOSS: u64 = 2;
const USUAL_BATCH: u64 = 100;

/// Quick games are written in batches, at least this often and this large.
const WRITE_INTERVAL: Duration = Duration::from_millis(50);
const WRITE_BYTES: usize = 256 << 10;
const SYNC_INTERVAL: Duration = Duration::from_secs(2);
/// A killed run's lock may outlast it for a moment, in a child that it was starting.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

/// A folder that no other process is writing.
pub(crate) struct LockedFolder {
    path: PathBuf,
    lock: File,
}

/// The games that a stopped run is known to hold, to be counted again.
pub(crate) trait Replay {
    /// The opening and the seating of each game in the next job.
    fn expected(&self) -> Vec<(u64, [usize; 2])>;

    fn enter(&mut self, rows: &[Row]);
}

impl LockedFolder {
    fn lock(path: &Path) -> Result<Self, Error> {
        let (shown, began) = (path.display(), Instant::now());
        loop {
            match os::lock_folder(path) {
                Ok(Some(lock)) => return Ok(Self { path: path.to_owned(), lock }),
                Ok(None) if began.elapsed() < LOCK_PATIENCE => std::thread::sleep(LOCK_PATIENCE / 10),
                Ok(None) => {
                    return Err(Error::input(format!("another process is writing {shown}; stop it first")));
                }
                Err(cause) => return Err(Error::input(format!("cannot open {shown}: {cause}"))),
            }
        }
    }

    pub(crate) fn create(destination: &Destination, manifest: &Manifest) -> Result<RunFolder, Error> {
        let text = manifest.to_json()?;
        let folder = Self::lock(&destination.make()?)?;
        destination.check()?;
        // First, since from here on the run can be resumed.
        folder.replace(MANIFEST, &text)?;
        RunFolder::open(folder, manifest, (0, 0), 0)
    }

    pub(crate) fn open(path: &Path) -> Result<(Self, Manifest), Error> {
        if !path.join(MANIFEST).exists() {
            return Err(Error::input(format!(
                "{} holds no {MANIFEST}; give the folder of a run",
                path.display()
            )));
        }
        let folder = Self::lock(path)?;
        Ok((folder, Manifest::read(&path.join(MANIFEST))?))
    }

    /// Replays the whole jobs in the records, changing nothing.
    pub(crate) fn recover(self, names: &[String], replay: &mut impl Replay) -> Result<Recovered, Error> {
        let (csv, pgn) = (self.path.join(GAMES_CSV), self.path.join(GAMES_PGN));
        let mut recovered = Recovered { folder: self, lengths: (0, 0), games: 0 };
        let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
        if size(&pgn) == 0 && size(&csv) <= games_csv::HEADER.len() as u64 {
            return Ok(recovered);
        }
        let mut recovery = Recovery::open(&csv, &pgn, names)?;
        loop {
            recovered.lengths = recovery.offsets();
            let mut rows = Vec::new();
            for (opening, seating) in replay.expected() {
                match recovery.next_game(|row| row.opening == Some(opening) && row.engines == seating)? {
                    Some(row) => rows.push(row),
                    None => return Ok(recovered),
                }
            }
            recovered.games += rows.len() as u64;
            replay.enter(&rows);
        }
    }

    /// Writes a whole file, so that a reader or a crash finds the old one or the new one.
    fn replace(&self, name: &str, text: &str) -> Result<(), Error> {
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

pub(crate) struct Recovered {
    folder: LockedFolder,
    lengths: (u64, u64),
    games: u64,
}

impl Recovered {
    /// The games in whichever file has more.
    pub(crate) fn most_games(&self) -> Result<u64, Error> {
        let (csv, pgn) = (self.folder.path.join(GAMES_CSV), self.folder.path.join(GAMES_PGN));
        let rows = recovery::count_lines(&csv, self.lengths.0, |line| line[0].is_ascii_digit())?;
        let games = recovery::count_lines(&pgn, self.lengths.1, |line| line.starts_with(b"[GameNumber "))?;
        Ok(self.games + rows.max(games))
    }

    /// Cuts off what is torn, and stores the settings that the run goes on with. Also returns the
    /// warnings that still hold.
    pub(crate) fn reopen(self, manifest: &Manifest) -> Result<(RunFolder, Vec<String>), Error> {
        let stored = fs::read_to_string(self.folder.path.join(WARNINGS)).unwrap_or_default();
        let mut warnings: Vec<String> = stored.lines().map(str::to_owned).collect();
        let lost = self.most_games()? - self.games;
        if lost > USUAL_LOSS && (self.was_closed() || lost > self.games / 100 + USUAL_BATCH) {
            warnings.push(self.set_aside(lost)?);
        }
        self.folder.replace(MANIFEST, &manifest.to_json()?)?;
        // They would be untrue if this sitting were killed.
        for name in [SUMMARY, "report.html"] {
            let _ = fs::remove_file(self.folder.path.join(name));
        }
        Ok((RunFolder::open(self.folder, manifest, self.lengths, self.games)?, warnings))
    }

    fn was_closed(&self) -> bool {
        self.folder.path.join(SUMMARY).exists()
    }

    /// More is missing than a kill explains, so the longer file is kept.
    fn set_aside(&self, lost: u64) -> Result<String, Error> {
        let mut names = (1..).map(|number| self.folder.path.join(format!("before-resume-{number}")));
        let kept = names.find(|path| !path.exists()).unwrap_or_default();
        let copied = fs::create_dir(&kept).and_then(|()| {
            [GAMES_CSV, GAMES_PGN]
                .into_iter()
                .try_for_each(|name| fs::copy(self.folder.path.join(name), kept.join(name)).map(drop))
        });
        copied.map_err(|cause| Error::cannot_write(&kept, cause))?;
        Ok(format!(
            "{lost} games were in only one of {GAMES_CSV} and {GAMES_PGN}, and are played again; both files as they \
             were are in {}",
            kept.display()
        ))
    }
}

pub(crate) struct RunFolder {
    folder: LockedFolder,
    names: Vec<String>,
    pgn_writer: PgnWriter,
    date: String,
    csv: Journal,
    pgn: Journal,
    faults: FaultFiles,
    written_at: Instant,
    unsynced_since: Option<Instant>,
}

impl RunFolder {
    fn open(
        folder: LockedFolder,
        manifest: &Manifest,
        (csv, pgn): (u64, u64),
        games: u64,
    ) -> Result<Self, Error> {
        let mut opened = Self {
            names: manifest.settings.setup.names(),
            pgn_writer: PgnWriter::new(&manifest.settings),
            date: utc_now("%Y.%m.%d"),
            csv: Journal::open(&folder.path.join(GAMES_CSV), csv)?,
            pgn: Journal::open(&folder.path.join(GAMES_PGN), pgn)?,
            faults: FaultFiles::open(&folder.path, games),
            folder,
            written_at: Instant::now(),
            unsynced_since: None,
        };
        if csv == 0 {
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
            self.pgn_writer.write(entry, &self.date, &mut self.pgn.pending);
        }
        games_csv::write(entries.iter().map(|entry| entry.row), &self.names, &mut self.csv.pending);
        Ok(())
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
            Journal::commit(&mut [&mut self.pgn, &mut self.csv])?;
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
