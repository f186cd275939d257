//! `checkpoint.json`: how far a self-play run's files are known to be whole.
//!
//! Training data has no marks between games, so a resume cuts every file back to a length that
//! was noted after a sync. The one before is kept too, in case a file's end is lost even so.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::{GAMES_CSV, GAMES_PGN};
use crate::error::Error;
use crate::settings::DataFormat;
use crate::training::Harvest;

pub(super) const CHECKPOINT: &str = "checkpoint.json";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Lengths {
    pub(super) csv: u64,
    pub(super) pgn: u64,
    pub(super) data: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub(super) lengths: Lengths,
    pub(super) harvest: Harvest,
    /// The one to fall back on, when this one was read from a file.
    #[serde(skip)]
    pub(super) earlier: Option<Box<Checkpoint>>,
}

impl Lengths {
    pub(super) fn of_files(folder: &Path, format: DataFormat) -> Self {
        let [csv, pgn, data] = [GAMES_CSV, GAMES_PGN, format.file_name()]
            .map(|name| folder.join(name).metadata().map_or(0, |file| file.len()));
        Self { csv, pgn, data }
    }
}

impl Checkpoint {
    /// The latest one that files of these lengths hold.
    pub(super) fn read(folder: &Path, found: Lengths) -> Result<Self, Error> {
        if found == Lengths::default() && !folder.join(CHECKPOINT).exists() {
            return Ok(Self::default());
        }
        let is_held = |Self { lengths, .. }: &Self| {
            lengths.csv <= found.csv && lengths.pgn <= found.pgn && lengths.data <= found.data
        };
        let mut held = stored(folder)?.into_iter().filter(is_held);
        let latest = held
            .next()
            .ok_or_else(|| unusable(folder, "the records or the data are shorter than it says"))?;
        Ok(Self { earlier: held.next().map(Box::new), ..latest })
    }
}

/// What a self-play run had written at its last checkpoint, and a warning if games follow that.
pub(crate) fn stored_harvest(folder: &Path) -> Result<(Harvest, Option<String>), Error> {
    let [latest, _] = stored(folder)?;
    let is_behind = folder.join(GAMES_CSV).metadata().is_ok_and(|csv| csv.len() > latest.lengths.csv);
    let warning = is_behind.then(|| {
        let folder = folder.display();
        format!("{folder}: the data's figures are those of the last checkpoint, before the last games; resume the run")
    });
    Ok((latest.harvest, warning))
}

fn stored(folder: &Path) -> Result<[Checkpoint; 2], Error> {
    let text = std::fs::read(folder.join(CHECKPOINT)).map_err(|cause| unusable(folder, cause))?;
    serde_json::from_slice(&text).map_err(|cause| unusable(folder, cause))
}

fn unusable(folder: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!(
        "{}: {cause}; put the run's files back as it wrote them",
        folder.join(CHECKPOINT).display()
    ))
}
