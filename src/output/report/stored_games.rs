//! Fetching games from a run's own PGN, where they are in order.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::Replay;
use crate::chess::Position;
use crate::formats::{Lines, PgnError, PgnGame, PgnReader};
use crate::model::Row;
use crate::model::diagnosis::{Course, MoveReport, PlayedMoves, ScoreSide};

/// Reads a run's PGN in step with its rows. A game that cannot be read is only missing from the diagnosis.
#[derive(Default)]
pub(crate) struct StoredGames {
    reader: Option<PgnReader>,
    /// Of the game that the reader holds.
    number: u64,
}

impl StoredGames {
    pub(crate) fn open(pgn: &Path) -> Self {
        Self { reader: Lines::open(pgn, u64::MAX).ok().map(PgnReader::new), number: 0 }
    }

    /// Gives the row of the run's game `number` its course, and returns the game. Ask in rising order.
    pub(crate) fn complete(&mut self, row: &mut Row, number: u64) -> Option<&PgnGame> {
        while self.number < number {
            match self.reader.as_mut()?.next_game() {
                Ok(Some(game)) => {
                    self.number = game.tag("GameNumber").and_then(|tag| tag.parse().ok()).unwrap_or(0)
                }
                Err(PgnError::BadGame(_)) => self.number = 0,
                Ok(None) | Err(PgnError::Fatal(_)) => self.reader = None,
            }
        }
        let game = self.reader.as_ref()?.game();
        (self.number == number && game.result == Some(row.result.as_str())).then(|| {
            row.course = course(game, row).map(Arc::new);
            game
        })
    }
}

fn course(game: &PgnGame, row: &Row) -> Option<Course> {
    let variant = game.variant()?;
    let start = game.fen().map_or(Some(Position::startpos()), |fen| Position::from_fen(fen, variant).ok())?;
    let words: Vec<&str> = game.moves().map(|played| played.word).collect();
    let book_plies = game.book_plies();
    let after = |position: Position, word: &&str| Some(position.after_legal(position.parse_san(word).ok()?));
    let moves = PlayedMoves {
        start: &words[..book_plies].iter().try_fold(start, after)?,
        book_plies,
        reports: &MoveReport::of_pgn(game, false).0[book_plies..],
        score_side: ScoreSide::Mover,
        result: row.result,
    };
    Some(Course::new(moves, |ply, position| position.parse_san(words[book_plies + ply]).ok()))
}

/// Replays these games, where they can be read. Bisection finds each in a few reads, however large the file is.
pub(crate) fn replays_from_run(pgn: &Path, games: &[u64]) -> Vec<Replay> {
    games.iter().filter_map(|&game| fetch(pgn, game)).collect()
}

fn fetch(pgn: &Path, game: u64) -> Option<Replay> {
    let mut file = BufReader::new(File::open(pgn).ok()?);
    // The game begins somewhere in `low..high`.
    let (mut low, mut high) = (0, file.get_ref().metadata().ok()?.len());
    while low < high {
        let middle = low.midpoint(high);
        match first_game_from(&mut file, middle) {
            Some((start, number)) if number == game => {
                file.seek(SeekFrom::Start(start)).ok()?;
                let lines = Lines::from_reader(&pgn.display().to_string(), file).ok()?;
                return Replay::from_pgn(game, PgnReader::new(lines).next_game().ok()??, ScoreSide::Mover);
            }
            Some((start, number)) if number < game => low = start + 1,
            _ => high = middle,
        }
    }
    None
}

/// The offset and the number of the first game that begins at or after `offset`.
fn first_game_from(file: &mut BufReader<File>, offset: u64) -> Option<(u64, u64)> {
    let mut at = file.seek(SeekFrom::Start(offset)).ok()?;
    let (mut line, mut start) = (Vec::new(), None);
    loop {
        line.clear();
        let length = file.read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
        if line.trim_ascii_end() == b"[Event \"runner\"]" {
            start = Some(at);
        } else if let (Some(start), Some(rest)) = (start, line.strip_prefix(b"[GameNumber \"")) {
            return Some((start, str::from_utf8(rest).ok()?.split('"').next()?.parse().ok()?));
        }
        at += length as u64;
    }
}
