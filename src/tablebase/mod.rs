//! Syzygy win/draw/loss tables.

mod checksum;
mod inventory;

use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use pyrrhic_rs::{EngineAdapter, TableBases, WdlProbeResult};

use crate::chess::{Bitboard, Color, PieceKind, Position, Square, attacks};
use inventory::Inventory;

/// The prober keeps its tables in globals of its own, so a process has one set at a time.
static LOADED: Mutex<Option<Arc<Tables>>> = Mutex::new(None);

/// The folders in a list with colons between. A stray colon names none.
pub(crate) fn folders(paths: &OsStr) -> Vec<PathBuf> {
    std::env::split_paths(paths).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// For the side to move. The fifty-move rule saves a `Cursed` win or a `Blessed` loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    prober: TableBases<Attacks>,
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
        let inventory = Inventory::take(folders)?;
        let joined = std::env::join_paths(folders).ok().and_then(|joined| joined.into_string().ok());
        let joined = joined.ok_or("a Syzygy folder's path holds a colon or is not UTF-8; rename it")?;
        let prober = TableBases::new(&joined)
            .map_err(|cause| format!("cannot load the Syzygy tables in {joined}: {cause:?}"))?;
        Ok(Arc::clone(loaded.insert(Arc::new(Self { folders: folders.to_vec(), inventory, prober }))))
    }

    /// The pieces of the largest table, kings included.
    pub(crate) fn most_pieces(&self) -> u32 {
        self.prober.max_pieces()
    }

    /// Equal wherever the same tables of up to this many pieces are at hand.
    pub(crate) fn digest(&self, pieces: u32) -> String {
        self.inventory.digest(pieces)
    }

    /// With the halfmove clock taken as 0. `None` with castling rights, or if a table is missing.
    pub(crate) fn probe(&self, position: &Position) -> Option<Wdl> {
        if !position.castling_rooks().is_empty() || position.occupied().count() > self.most_pieces() {
            return None;
        }
        let [white, black] = Color::ALL.map(|side| position.by_color(side).bits());
        let [pawns, knights, bishops, rooks, queens, kings] =
            PieceKind::ALL.map(|kind| position.by_kind(kind).bits());
        let en_passant = position.en_passant().map_or(0, |square| square.index() as u32);
        let white_to_move = position.side_to_move() == Color::White;
        let found = self.prober.probe_wdl(
            white,
            black,
            kings,
            queens,
            rooks,
            bishops,
            knights,
            pawns,
            en_passant,
            white_to_move,
        );
        Some(match found.ok()? {
            WdlProbeResult::Loss => Wdl::Loss,
            WdlProbeResult::BlessedLoss => Wdl::Blessed,
            WdlProbeResult::Draw => Wdl::Draw,
            WdlProbeResult::CursedWin => Wdl::Cursed,
            WdlProbeResult::Win => Wdl::Win,
        })
    }
}

#[derive(Clone)]
struct Attacks;

fn square(index: u64) -> Square {
    Square::from_index(index as usize).expect("the prober names only squares of the board")
}

impl EngineAdapter for Attacks {
    fn pawn_attacks(color: pyrrhic_rs::Color, from: u64) -> u64 {
        attacks::pawn(
            if color == pyrrhic_rs::Color::White { Color::White } else { Color::Black },
            square(from),
        )
        .bits()
    }

    fn knight_attacks(from: u64) -> u64 {
        attacks::knight(square(from)).bits()
    }

    fn bishop_attacks(from: u64, occupied: u64) -> u64 {
        attacks::bishop(square(from), Bitboard::from(occupied)).bits()
    }

    fn rook_attacks(from: u64, occupied: u64) -> u64 {
        attacks::rook(square(from), Bitboard::from(occupied)).bits()
    }

    fn queen_attacks(from: u64, occupied: u64) -> u64 {
        attacks::queen(square(from), Bitboard::from(occupied)).bits()
    }

    fn king_attacks(from: u64) -> u64 {
        attacks::king(square(from)).bits()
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
