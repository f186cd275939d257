//! Syzygy win/draw/loss tables.
//!
//! Of the crates that read them, one is under the GPL, one does not compile for Arm and splits `C:\tb` at its
//! colon, and one wraps C that opens files by the local code page.

mod bytes;
mod checksum;
mod compression;
mod header;
mod index;
mod inventory;
mod table;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use crate::chess::{Color, PieceKind, Position};
use table::Table;

const MOST_PIECES: usize = 7;

/// Splits a list of folders as `PATH` is split, skipping empty entries.
pub(crate) fn folders(paths: &OsStr) -> Vec<PathBuf> {
    std::env::split_paths(paths).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// The result for the side to move. A `Cursed` win or a `Blessed` loss is drawn by the fifty-move rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wdl {
    Loss,
    Blessed,
    Draw,
    Cursed,
    Win,
}

impl Wdl {
    const ALL: [Self; 5] = [Self::Loss, Self::Blessed, Self::Draw, Self::Cursed, Self::Win];

    fn for_opponent(self) -> Self {
        Self::ALL[Self::Win as usize - self as usize]
    }
}

pub(crate) struct Tables {
    /// The number of pieces in the largest table, kings included.
    most_pieces: u32,
    /// By name. Each is mapped when it is first needed.
    files: BTreeMap<String, (PathBuf, OnceLock<Option<Table>>)>,
}

impl fmt::Debug for Tables {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Tables").field(&self.files.keys()).finish()
    }
}

impl Tables {
    /// Checks every table first, since a damaged one would give wrong results.
    pub(crate) fn open(folders: &[PathBuf]) -> Result<Arc<Self>, String> {
        let paths = inventory::scan(folders)?;
        let most_pieces = paths.keys().map(|name| name.len() as u32 - 1).fold(0, u32::max);
        let files = paths.into_iter().map(|(name, path)| (name, (path, OnceLock::new()))).collect();
        Ok(Arc::new(Self { most_pieces, files }))
    }

    pub(crate) fn most_pieces(&self) -> u32 {
        self.most_pieces
    }

    /// A hash of the names of the tables with up to this many pieces, to compare two machines' sets.
    pub(crate) fn digest(&self, pieces: u32) -> String {
        let used: Vec<&str> =
            self.files.keys().map(String::as_str).filter(|name| name.len() - 1 <= pieces as usize).collect();
        hex::encode(&Sha256::digest(used.join(" "))[..8])
    }

    /// Ignores the halfmove clock. `None` if the position has castling rights or a table that it needs is missing.
    pub(crate) fn probe(&self, position: &Position) -> Option<Wdl> {
        if !position.castling_rooks().is_empty() || position.occupied().count() > self.most_pieces() {
            return None;
        }
        // A table knows nothing of en passant, and saves space by understating what a capture gets anyway.
        let (moves, mut best) = (position.legal_moves(), Wdl::Loss);
        for &capture in moves.iter().filter(|&&mv| position.is_capture(mv)) {
            best = best.max(self.probe(&position.after_legal(capture))?.for_opponent());
            if best == Wdl::Win {
                return Some(best);
            }
        }
        if !moves.is_empty() && moves.iter().all(|&mv| position.is_capture(mv)) {
            return Some(best);
        }
        Some(best.max(self.stored(position)?))
    }

    fn stored(&self, position: &Position) -> Option<Wdl> {
        if position.occupied().count() == 2 {
            return Some(Wdl::Draw);
        }
        let [white, black] = Color::ALL.map(|side| {
            let letters = |(kind, letter): (PieceKind, char)| {
                position.pieces(side, kind).into_iter().map(move |_| letter)
            };
            PieceKind::ALL.into_iter().rev().zip("KQRBNP".chars()).flat_map(letters).collect::<String>()
        });
        let names = [format!("{white}v{black}"), format!("{black}v{white}")];
        let (name, (path, table)) = names.iter().find_map(|name| self.files.get_key_value(name))?;
        table.get_or_init(|| Table::open(path, name)).as_ref()?.stored(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Variant;

    #[test]
    #[ignore = "needs python-chess, and tables in SYZYGY_PATH"]
    fn agrees_with_python_chess() {
        let folder = std::env::var("SYZYGY_PATH").expect("SYZYGY_PATH");
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/python/random_endgames.py");
        let output = std::process::Command::new("python3").args([script, &folder, "10000"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let (tables, lines) =
            (Tables::open(&[folder.into()]).unwrap(), String::from_utf8(output.stdout).unwrap());
        for (wdl, fen) in lines.lines().map(|line| line.split_once(' ').unwrap()) {
            let found = tables.probe(&Position::from_fen(fen, Variant::Standard).unwrap());
            assert_eq!(found.map(|wdl| wdl as i32 - 2), wdl.parse().ok(), "{fen}");
        }
        assert_eq!(lines.lines().count(), 10_000);
    }
}
