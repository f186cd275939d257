//! Syzygy win/draw/loss tables.

mod checksum;
mod header;
mod inventory;
#[cfg_attr(not(any(target_arch = "x86_64", target_vendor = "apple")), path = "no_prober.rs")]
mod prober;

use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::chess::Position;
use inventory::Inventory;
use prober::Prober;

/// The prober keeps its tables in globals of its own, so a process has one set at a time.
static LOADED: Mutex<Option<Arc<Tables>>> = Mutex::new(None);

/// Splits a colon-separated list of folders, skipping empty entries.
pub(crate) fn folders(paths: &OsStr) -> Vec<PathBuf> {
    std::env::split_paths(paths).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// The result for the side to move. A `Cursed` win or a `Blessed` loss is drawn by the fifty-move rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(any(target_arch = "x86_64", target_vendor = "apple")), allow(dead_code))]
pub(crate) enum Wdl {
    Loss,
    Blessed,
    Draw,
    Cursed,
    Win,
}

pub(crate) struct Tables {
    folders: Vec<PathBuf>,
    inventory: Inventory,
    prober: Prober,
}

impl fmt::Debug for Tables {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Tables").field(&self.folders).finish()
    }
}

impl Tables {
    /// Checks every table first, since the prober trusts what it reads.
    pub(crate) fn open(folders: &[PathBuf]) -> Result<Arc<Self>, String> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.take_if(|tables| Arc::strong_count(tables) == 1);
        match &*loaded {
            Some(tables) if tables.folders == folders => return Ok(Arc::clone(tables)),
            Some(_) => {
                return Err(
                    "other Syzygy tables are in use in this process; give every match the same folders"
                        .into(),
                );
            }
            None => {}
        }
        let inventory = Inventory::scan(folders)?;
        let joined = std::env::join_paths(folders).ok().and_then(|joined| joined.into_string().ok());
        let joined = joined.ok_or("a Syzygy folder's path holds a colon or is not UTF-8; rename it")?;
        let prober = Prober::load(&joined)
            .map_err(|cause| format!("cannot load the Syzygy tables in {joined}: {cause}"))?;
        Ok(Arc::clone(loaded.insert(Arc::new(Self { folders: folders.to_vec(), inventory, prober }))))
    }

    /// The number of pieces in the largest table, kings included.
    pub(crate) fn most_pieces(&self) -> u32 {
        // The prober's own answer is always 7.
        self.inventory.most_pieces
    }

    /// A hash of the names of the tables with up to this many pieces, to compare two machines' sets.
    pub(crate) fn digest(&self, pieces: u32) -> String {
        self.inventory.digest(pieces)
    }

    /// Ignores the halfmove clock. `None` if the position has castling rights or its table is missing.
    pub(crate) fn probe(&self, position: &Position) -> Option<Wdl> {
        if !position.castling_rooks().is_empty() || position.occupied().count() > self.most_pieces() {
            return None;
        }
        self.prober.probe(position)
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
