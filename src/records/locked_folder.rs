//! Taking hold of a run's folder: making it, or reading a stopped run back from it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::checkpoint::{Checkpoint, Lengths};
use super::folder::{GAMES_CSV, GAMES_PGN, MANIFEST, SUMMARY, WARNINGS};
use super::recovery::{self, Recovery};
use super::{Destination, Manifest, Row, RunFolder, games_csv};
use crate::error::Error;
use crate::notice::Notice;
use crate::os;
use crate::settings::Settings;

/// The games that a torn last record costs, and the most that a kill between two writes usually does.
const USUAL_LOSS: u64 = 2;
const USUAL_BATCH: u64 = 100;

/// A killed run's lock may outlast it for a moment, in a child that it was starting.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

/// A folder that no other process is writing.
pub(crate) struct LockedFolder {
    pub(super) path: PathBuf,
    pub(super) lock: File,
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
        RunFolder::open(folder, manifest, &Checkpoint::default(), 0)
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
    pub(crate) fn recover(self, settings: &Settings, replay: &mut impl Replay) -> Result<Recovered, Error> {
        let (csv, pgn, names) =
            (self.path.join(GAMES_CSV), self.path.join(GAMES_PGN), &settings.setup.names());
        let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
        let mut recovered =
            Recovered { folder: self, kept: Checkpoint::default(), is_self_play: false, games: 0 };
        if let Some(self_play) = settings.event.self_play() {
            let folder = &recovered.folder.path;
            let kept = Checkpoint::read(folder, Lengths::of_files(folder, self_play.format))?;
            let games = recovery::replay_rows(&csv, kept.lengths.csv, names, |row| replay.enter(&[row]))?;
            return Ok(Recovered { kept, is_self_play: true, games, ..recovered });
        }
        if size(&pgn) == 0 && size(&csv) <= games_csv::HEADER.len() as u64 {
            return Ok(recovered);
        }
        let mut recovery = Recovery::open(&csv, &pgn, names)?;
        loop {
            (recovered.kept.lengths.csv, recovered.kept.lengths.pgn) = recovery.offsets();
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
    pub(super) fn replace(&self, name: &str, text: &str) -> Result<(), Error> {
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
    /// What is kept.
    kept: Checkpoint,
    is_self_play: bool,
    games: u64,
}

impl Recovered {
    /// The games in whichever file has more.
    pub(crate) fn most_games(&self) -> Result<u64, Error> {
        if self.is_self_play {
            // Games past the checkpoint are always played again.
            return Ok(self.games);
        }
        let (csv, pgn) = (self.folder.path.join(GAMES_CSV), self.folder.path.join(GAMES_PGN));
        let rows = recovery::count_lines(&csv, self.kept.lengths.csv, |line| line[0].is_ascii_digit())?;
        let games =
            recovery::count_lines(&pgn, self.kept.lengths.pgn, |line| line.starts_with(b"[GameNumber "))?;
        Ok(self.games + rows.max(games))
    }

    /// Cuts off what is torn, and stores the settings that the run goes on with. Also returns the
    /// warnings that still hold.
    pub(crate) fn reopen(self, manifest: &Manifest) -> Result<(RunFolder, Vec<Notice>), Error> {
        let stored = fs::read_to_string(self.folder.path.join(WARNINGS)).unwrap_or_default();
        let mut warnings: Vec<Notice> = stored.lines().map(|line| Notice::Stored(line.to_owned())).collect();
        let lost = self.most_games()? - self.games;
        if lost > USUAL_LOSS && (self.was_closed() || lost > self.games / 100 + USUAL_BATCH) {
            warnings.push(self.set_aside(lost)?);
        }
        self.folder.replace(MANIFEST, &manifest.to_json()?)?;
        // They would be untrue if this sitting were killed.
        for name in [SUMMARY, "report.html"] {
            let _ = fs::remove_file(self.folder.path.join(name));
        }
        Ok((RunFolder::open(self.folder, manifest, &self.kept, self.games)?, warnings))
    }

    fn was_closed(&self) -> bool {
        self.folder.path.join(SUMMARY).exists()
    }

    /// More is missing than a kill explains, so the longer file is kept.
    fn set_aside(&self, lost: u64) -> Result<Notice, Error> {
        let mut names = (1..).map(|number| self.folder.path.join(format!("before-resume-{number}")));
        let kept = names.find(|path| !path.exists()).unwrap_or_default();
        let copied = fs::create_dir(&kept).and_then(|()| {
            [GAMES_CSV, GAMES_PGN]
                .into_iter()
                .try_for_each(|name| fs::copy(self.folder.path.join(name), kept.join(name)).map(drop))
        });
        copied.map_err(|cause| Error::cannot_write(&kept, cause))?;
        Ok(Notice::GamesPlayedAgain { games: lost, backup: kept })
    }
}
