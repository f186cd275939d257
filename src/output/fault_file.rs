//! `faults/game-N.txt`: what an engine's author needs to see a fault again.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::Error;
use crate::model::Entry;
use crate::referee::Fault;

const FOLDER: &str = "faults";
/// A resumed gate reads this field back.
const POSITION_FIELD: &str = "Position: ";
/// An engine that forfeits every game of a long run must not fill the disk.
const MOST_FILES: usize = 10_000;

pub(crate) struct FaultFiles {
    folder: PathBuf,
    written: usize,
}

impl FaultFiles {
    /// Removes the files of games after the first `games`, which are to be played again.
    pub(super) fn open(run: &Path, games: u64) -> Self {
        let (folder, mut written) = (run.join(FOLDER), 0);
        for file in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = file.file_name();
            let game = name
                .to_str()
                .and_then(|name| name.strip_prefix("game-")?.strip_suffix(".txt")?.parse::<u64>().ok());
            match game {
                Some(game) if game > games => drop(fs::remove_file(file.path())),
                Some(_) => written += 1,
                None => {}
            }
        }
        Self { folder, written }
    }

    pub(super) fn write(&mut self, entry: Entry<'_>, fault: &Fault, names: &[String]) -> Result<(), Error> {
        self.store(&path_of(&self.folder, entry.row.game), || describe(entry, fault, names))
    }

    /// For a worker's or a shard's game that does not count.
    pub(crate) fn write_uncounted(&mut self, entry: Entry<'_>, names: &[String]) -> Result<(), Error> {
        let Some(fault) = &entry.game.outcome.fault else { return Ok(()) };
        let mut paths =
            (1..).map(|copy| self.folder.join(format!("uncounted-{}-{copy}.txt", entry.row.game)));
        let text = format!("Not counted. On worker {}, {}", entry.row.worker, describe(entry, fault, names));
        // A part may be merged twice.
        let path = paths.find(|path| fs::read(path).ok().is_none_or(|stored| stored == text.as_bytes()));
        self.store(&path.unwrap_or_default(), || text)
    }

    fn store(&mut self, path: &Path, text: impl FnOnce() -> String) -> Result<(), Error> {
        if self.written >= MOST_FILES {
            return Ok(());
        }
        self.written += 1;
        let written = fs::create_dir_all(&self.folder).and_then(|()| fs::write(path, text()));
        written.map_err(|cause| Error::cannot_write(path, cause))
    }
}

fn path_of(folder: &Path, game: u64) -> PathBuf {
    folder.join(format!("game-{game}.txt"))
}

/// The forfeit and the position that a run stored for this game.
pub(crate) fn stored_forfeit(run: &Path, game: u64) -> Option<(String, String)> {
    let text = fs::read_to_string(path_of(&run.join(FOLDER), game)).ok()?;
    let position = text.lines().find_map(|line| line.strip_prefix(POSITION_FIELD))?;
    Some((text.lines().next()?.to_owned(), position.to_owned()))
}

fn describe(entry @ Entry { row, opening, game }: Entry<'_>, fault: &Fault, names: &[String]) -> String {
    let moves: Vec<String> = game.moves(opening).map(|played| opening.start.uci(played)).collect();
    format!(
        "{}\n\nWhite:    {}\nBlack:    {}\n{POSITION_FIELD}{}\nStart:    {}\nMoves:    {}\n\n{}\n",
        entry.forfeit(names).map(|forfeit| forfeit.to_string()).unwrap_or_default(),
        names[row.engines[0]],
        names[row.engines[1]],
        game.final_position(opening).fen(),
        opening.start.fen(),
        moves.join(" "),
        fault.evidence.trim_end()
    )
}
