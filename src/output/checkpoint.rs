//! `checkpoint.json`: how far a self-play run's files are known to be whole.
//!
//! Training data has no marks between games, so a resume cuts every file back to a length that
//! was noted after a sync. The one before is kept too, in case a file's end is lost even so.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::run_folder::{GAMES_CSV, GAMES_PGN, Lengths, RunFolder};
use crate::base::Error;
use crate::model::DataCounts;

pub(super) const CHECKPOINT: &str = "checkpoint.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) lengths: Lengths,
    #[serde(rename = "harvest")]
    pub(crate) counts: DataCounts,
}

/// The latest first.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Checkpoints([Checkpoint; 2]);

impl Checkpoints {
    /// Reads the stored checkpoints that the folder's files are long enough for.
    pub(crate) fn read(folder: &Path, data_file: &str) -> Result<Self, Error> {
        let found @ [csv, pgn, data] = [GAMES_CSV, GAMES_PGN, data_file]
            .map(|name| folder.join(name).metadata().map_or(0, |file| file.len()));
        if found == [0; 3] && !folder.join(CHECKPOINT).exists() {
            return Ok(Self::default());
        }
        let is_held = |Checkpoint { lengths, .. }: &Checkpoint| {
            lengths.csv <= csv && lengths.pgn <= pgn && lengths.data <= data
        };
        let mut held = stored(folder)?.into_iter().filter(is_held);
        let latest = held
            .next()
            .ok_or_else(|| unusable(folder, "the records or the data are shorter than it says"))?;
        let earlier = held.next().unwrap_or_else(|| latest.clone());
        Ok(Self([latest, earlier]))
    }

    pub(crate) fn latest(&self) -> &Checkpoint {
        &self.0[0]
    }

    /// The folder's files must just have been synced.
    pub(crate) fn save(&mut self, folder: &RunFolder, counts: &DataCounts) -> Result<(), Error> {
        let lengths = folder.lengths();
        if lengths != self.latest().lengths {
            self.0.swap(0, 1);
        }
        self.0[0] = Checkpoint { lengths, counts: counts.clone() };
        folder.replace(
            CHECKPOINT,
            &(serde_json::to_string(self).expect("a checkpoint holds only numbers") + "\n"),
        )
    }
}

/// What a self-play run had written at its last checkpoint, and whether games follow that.
pub(crate) fn stored_counts(folder: &Path) -> Result<(DataCounts, bool), Error> {
    let [latest, _] = stored(folder)?;
    let is_behind = folder.join(GAMES_CSV).metadata().is_ok_and(|csv| csv.len() > latest.lengths.csv);
    Ok((latest.counts, is_behind))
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
