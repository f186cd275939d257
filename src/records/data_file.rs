//! A self-play run's training data, and the checkpoints from which it resumes.

use std::path::Path;

use super::Entry;
use super::checkpoint::{Checkpoint, Lengths};
use super::journal::Journal;
use crate::error::Error;
use crate::settings::SelfPlay;
use crate::training::{self, Harvest};

pub(super) struct DataFile {
    settings: SelfPlay,
    pub(super) journal: Journal,
    pub(super) harvest: Harvest,
    /// The newest first.
    checkpoints: [Checkpoint; 2],
}

impl DataFile {
    pub(super) fn open(folder: &Path, settings: SelfPlay, from: &Checkpoint) -> Result<Self, Error> {
        let mut journal = Journal::open(&folder.join(settings.format.file_name()), from.lengths.data)?;
        if from.lengths.data == 0 {
            journal.pending.extend_from_slice(settings.format.header().as_bytes());
        }
        Ok(Self {
            settings,
            journal,
            harvest: from.harvest.clone(),
            checkpoints: [from.clone(), from.earlier.as_deref().unwrap_or(from).clone()],
        })
    }

    pub(super) fn append(&mut self, entry: Entry<'_>) -> Result<(), Error> {
        training::add_game(&self.settings, entry, &mut self.harvest, &mut self.journal.pending)
    }

    /// The text of `checkpoint.json`, once files of these lengths are synced.
    pub(super) fn checkpoint(&mut self, lengths: Lengths) -> String {
        if lengths != self.checkpoints[0].lengths {
            self.checkpoints.swap(0, 1);
        }
        self.checkpoints[0] = Checkpoint { lengths, harvest: self.harvest.clone(), earlier: None };
        serde_json::to_string(&self.checkpoints).expect("a checkpoint holds only numbers") + "\n"
    }
}
