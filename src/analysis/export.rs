//! The files that an analysis writes, which are never its inputs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::pool::{Member, Pool};
use super::source;
use crate::base::{Error, InputError, os};
use crate::formats::PgnError;
use crate::output::report::Replay;
use crate::output::{REPORT, is_run_file};

/// Where an output goes, with links followed.
pub(super) struct Target(PathBuf);

impl Target {
    /// Refuses a path that is one of `taken`, or a record of any run.
    pub(super) fn new(path: &Path, taken: &[&Path]) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::input(format!("cannot write {}: {cause}", path.display()));
        let file = os::real_path(path);
        if !file.parent().is_none_or(Path::is_dir) {
            Err(refuse("no such folder; create it first"))
        } else if file.is_dir() {
            Err(refuse("this is a folder; name a file"))
        } else if taken.iter().any(|other| os::real_path(other) == file) {
            Err(refuse("this file is an input or another output; choose another name"))
        } else if file.exists() && is_run_file(&file, None) && !file.ends_with(REPORT) {
            Err(refuse("this file is a run's record; choose another name"))
        } else {
            Ok(Self(file))
        }
    }

    /// Replaces the file whole, so that neither a failure nor a hard link can harm an input.
    pub(super) fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let write_to = |path: &Path| {
            let mut out = BufWriter::new(File::create(path)?);
            fill(&mut out).and_then(|()| out.flush())
        };
        let written = if self.0.exists() && !self.0.is_file() {
            write_to(&self.0)
        } else {
            let draft = self.0.with_added_extension(format!("{}.part", std::process::id()));
            TempPath::try_from_path(draft).and_then(|draft| {
                write_to(&draft)?;
                os::persist(draft, &self.0)
            })
        };
        // `fill` may have failed for a reason of its own.
        written.map_err(|cause| cause.downcast().unwrap_or_else(|cause| Error::cannot_write(&self.0, cause)))
    }
}

/// The moves of these games, in their order, as far as a PGN file holds them.
pub(super) fn replays(pool: &Pool, games: &[u64], warnings: &mut Vec<String>) -> Vec<Replay> {
    let mut found = HashMap::new();
    for member in &pool.members {
        if let Err(error) = fetch(member, games, &mut found) {
            warnings.push(format!("the report lacks some games' moves: {error}"));
        }
    }
    games.iter().filter_map(|game| found.remove(game)).collect()
}

fn fetch(member: &Member, games: &[u64], found: &mut HashMap<u64, Replay>) -> Result<(), InputError> {
    let Member { source, games_before, .. } = member;
    let file = if source.is_pgn { Some(&source.path) } else { source.folder_pgn.as_ref() };
    // A pipe cannot be read a second time.
    let Some(file) = file.filter(|file| file.is_file()) else { return Ok(()) };
    // A PGN file's games are known by their lines, and a folder's by their numbers.
    let mut wanted: HashMap<u64, _> = (source.games.iter())
        .filter(|game| games.contains(&(game.game + games_before)))
        .map(|game| (if source.is_pgn { game.line.into() } else { game.game }, game))
        .collect();
    let mut reader = source::open_pgn(file)?;
    while !wanted.is_empty() {
        let pgn = match reader.next_game() {
            Ok(Some(pgn)) => pgn,
            Ok(None) => break,
            Err(PgnError::BadGame(_)) => continue,
            Err(PgnError::Fatal(error)) => return Err(error),
        };
        let key = if source.is_pgn {
            Some(pgn.first_line)
        } else {
            pgn.tag("GameNumber").and_then(|tag| tag.parse().ok())
        };
        if let Some(game) = key.and_then(|key| wanted.remove(&key)) {
            let number = game.game + games_before;
            found.extend(Replay::from_pgn(number, pgn, game.score_side).map(|replay| (number, replay)));
        }
    }
    Ok(())
}
