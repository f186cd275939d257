//! Fetching games from a run's own PGN. They are in order there, so bisection finds each in a few
//! reads however large the file is.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use super::Replay;
use crate::formats::{Lines, PgnReader};

/// Those of these games that can be read.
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
                return Replay::from_pgn(game, PgnReader::new(lines).next_game().ok()??);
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
