//! Reading a stopped run's games back, up to the last job that both files hold whole.
//!
//! A kill or a power cut leaves a torn end or a hole of zeros, and what follows is played again.
//! Any other damage is somebody's edit, and is refused so that no game is thrown away.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::games_csv;
use super::report::StoredGames;
use super::run_folder::{GAMES_CSV, GAMES_PGN, Lengths};
use crate::base::Error;
use crate::model::{Job, Row};

/// Longer than any line that the runner writes.
const LONGEST_LINE: u64 = 1 << 16;

/// How much of a stopped run's files a resumed run keeps.
#[derive(Default)]
pub(crate) struct Recovered {
    pub(crate) lengths: Lengths,
    pub(crate) games: u64,
    /// The games that follow those in either file, and are to be played again.
    pub(crate) lost_games: u64,
}

/// A file's whole lines, with the offset of the next.
struct WholeLines {
    path: PathBuf,
    reader: BufReader<File>,
    line: Vec<u8>,
    number: u64,
    offset: u64,
}

impl WholeLines {
    fn open(path: &Path) -> Result<Self, Error> {
        let reader =
            BufReader::with_capacity(1 << 16, File::open(path).map_err(|cause| unreadable(path, &cause))?);
        Ok(Self { path: path.to_owned(), reader, line: Vec::new(), number: 0, offset: 0 })
    }

    /// False at the end, or where the file is torn.
    fn advance(&mut self) -> Result<bool, Error> {
        self.line.clear();
        let read = self.reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut self.line);
        self.offset += read.map_err(|cause| unreadable(&self.path, &cause))? as u64;
        self.number += 1;
        Ok(self.line.ends_with(b"\n") && !self.line.contains(&0))
    }

    /// Takes what was just found wrong for a torn end if nothing follows it.
    fn damaged<T>(&mut self, cause: &str) -> Result<Option<T>, Error> {
        let line = self.number;
        if line > 1 && !self.advance()? {
            return Ok(None);
        }
        let cure = "a run resumes only from its files as it wrote them, so put the original back";
        Err(Error::input(format!("{}, line {line}: {cause}; {cure}", self.path.display())))
    }
}

/// Gives each row in the first `length` bytes of the CSV, all of which must be whole. Returns their number.
pub(crate) fn replay_rows(
    folder: &Path,
    length: u64,
    names: &[String],
    mut enter: impl FnMut(Row),
) -> Result<u64, Error> {
    if length == 0 {
        return Ok(0);
    }
    let path = folder.join(GAMES_CSV);
    let (mut lines, mut rows, mut games) = (WholeLines::open(&path)?, games_csv::RowReader::default(), 0);
    let mut is_whole = lines.advance()? && lines.line == games_csv::HEADER.as_bytes();
    while is_whole && lines.offset < length {
        games += 1;
        is_whole = lines.advance()?
            && rows.read(&lines.line, names).filter(|row| row.game == games).map(&mut enter).is_some();
    }
    if is_whole && lines.offset == length {
        return Ok(games);
    }
    Err(Error::input(format!(
        "{}, line {}: this is not what the run wrote; put the original back",
        path.display(),
        lines.number
    )))
}

/// How many whole lines of this kind a file has from `offset` on.
fn count_lines(path: &Path, offset: u64, counts: impl Fn(&[u8]) -> bool) -> Result<u64, Error> {
    let (mut lines, mut count) = (WholeLines::open(path)?, 0);
    lines.reader.seek(SeekFrom::Start(offset)).map_err(|cause| unreadable(path, &cause))?;
    loop {
        match lines.advance()? {
            true => count += u64::from(counts(&lines.line)),
            false if lines.line.is_empty() => return Ok(count),
            false => {}
        }
    }
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::input(format!("cannot read {}: {cause}; put the file back", path.display()))
}

/// Reads a stopped run's games, job by job, and changes nothing.
pub(crate) struct Recovery<'a> {
    names: &'a [String],
    barred: &'a [String],
    csv: WholeLines,
    pgn: WholeLines,
    rows: games_csv::RowReader,
    moves: StoredGames,
    games: u64,
    /// Up to the last whole job.
    kept: Recovered,
}

impl<'a> Recovery<'a> {
    /// `None` if the run had written no game. It reads only up to the first game of a `barred` worker.
    pub(crate) fn open(
        folder: &Path,
        names: &'a [String],
        barred: &'a [String],
        needs_moves: bool,
    ) -> Result<Option<Self>, Error> {
        let (csv, pgn) = (folder.join(GAMES_CSV), folder.join(GAMES_PGN));
        let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
        if size(&pgn) == 0 && size(&csv) <= games_csv::HEADER.len() as u64 {
            return Ok(None);
        }
        let mut csv = WholeLines::open(&csv)?;
        if csv.advance()? && csv.line != games_csv::HEADER.as_bytes() {
            csv.damaged::<()>("this is not the header that the run wrote")?;
        }
        if csv.line != games_csv::HEADER.as_bytes() {
            csv.offset = 0;
        }
        let kept =
            Recovered { lengths: Lengths { csv: csv.offset, ..Lengths::default() }, ..Recovered::default() };
        let moves = if needs_moves { StoredGames::open(&pgn) } else { StoredGames::default() };
        let (pgn, rows) = (WholeLines::open(&pgn)?, games_csv::RowReader::default());
        Ok(Some(Self { names, barred, csv, pgn, rows, moves, games: 0, kept }))
    }

    /// The next job's games, if both files hold them whole. `job_of` says which job a first game must belong to.
    pub(crate) fn next_job<J: Borrow<Job>>(
        &mut self,
        mut job_of: impl FnMut(&Row) -> Option<J>,
    ) -> Result<Option<Vec<Row>>, Error> {
        let fits = |row: &Row, job: &Job, game: usize| {
            row.opening == Some(job.opening.number) && row.engines == job.seatings[game]
        };
        let mut job = None;
        let first = self.next_game(&mut |row| {
            job = job_of(row);
            job.as_ref().is_some_and(|job| fits(row, job.borrow(), 0))
        })?;
        let Some((first, job)) = first.zip(job) else { return Ok(None) };
        let (mut rows, job) = (vec![first], job.borrow());
        for game in 1..job.seatings.len() {
            match self.next_game(&mut |row| fits(row, job, game))? {
                Some(row) => rows.push(row),
                None => return Ok(None),
            }
        }
        (self.kept.lengths.csv, self.kept.lengths.pgn, self.kept.games) =
            (self.csv.offset, self.pgn.offset, self.games);
        Ok(Some(rows))
    }

    /// Refuses edits after the end of the schedule too.
    pub(crate) fn check_the_rest(&mut self) -> Result<(), Error> {
        while self.next_game(&mut |_| true)?.is_some() {}
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Recovered, Error> {
        let Lengths { csv, pgn, .. } = self.kept.lengths;
        let rows = count_lines(&self.csv.path, csv, |line| line[0].is_ascii_digit())?;
        let games = count_lines(&self.pgn.path, pgn, |line| line.starts_with(b"[GameNumber "))?;
        Ok(Recovered { lost_games: rows.max(games), ..self.kept })
    }

    /// The next game, if both files hold it. `fits` says whether the schedule has such a game.
    fn next_game(&mut self, fits: &mut dyn FnMut(&Row) -> bool) -> Result<Option<Row>, Error> {
        if self.csv.offset == 0 || !self.csv.advance()? {
            return Ok(None);
        }
        self.games += 1;
        let row =
            self.rows.read(&self.csv.line, self.names).filter(|row| row.game == self.games && fits(row));
        let Some(mut row) = row else {
            return self.csv.damaged(&format!("this is not game {} of the run", self.games));
        };
        if self.barred.iter().any(|worker| **worker == *row.worker) {
            return Ok(None);
        }
        Ok(self.pass_pgn_game(&row)?.map(|()| {
            self.moves.complete(&mut row, self.games);
            row
        }))
    }

    fn pass_pgn_game(&mut self, row: &Row) -> Result<Option<()>, Error> {
        let number_tag = format!("[GameNumber \"{}\"]\n", row.game);
        let ending = format!("{}\n", row.result.as_str());
        let (mut numbered, mut ended, mut blank_lines) = (false, false, 0);
        while blank_lines < 2 {
            if !self.pgn.advance()? {
                return Ok(None);
            }
            match &self.pgn.line[..] {
                b"\n" => blank_lines += 1,
                line if line.ends_with(b"\r\n") => {
                    return self.pgn.damaged("its line ends have been changed");
                }
                line => {
                    numbered |= line == number_tag.as_bytes();
                    ended = line.ends_with(ending.as_bytes());
                }
            }
        }
        if numbered && ended {
            Ok(Some(()))
        } else {
            self.pgn.damaged(&format!("game {} should end here", row.game))
        }
    }
}
