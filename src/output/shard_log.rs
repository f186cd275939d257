//! `shards.json`: each shard whose part a run has seen, and what was found of its machine.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::replace_file;
use crate::base::Error;
use crate::formats::input;
use crate::model::ShardId;

pub(super) const SHARD_LOG: &str = "shards.json";
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ShardRecord {
    #[serde(flatten)]
    pub(crate) id: ShardId,
    pub(crate) concurrency: u32,
    pub(crate) jobs: u64,
    pub(crate) seconds: f64,
    pub(crate) refusal: Option<String>,
    /// All its engines gave their signatures after its last game.
    pub(crate) is_signed: bool,
    /// Another shard played one of its jobs differently.
    pub(crate) is_contradicted: bool,
    /// The shard's games with a crash, a stall or an illegal move do not count.
    pub(crate) is_suspect: bool,
    /// None of its games counts.
    pub(crate) is_barred: bool,
    /// The jobs whose failures were put down to its machine, from 0.
    pub(crate) doubted_failures: BTreeSet<u64>,
}

/// In the order of their ids.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ShardLog(Vec<ShardRecord>);

impl ShardLog {
    pub(crate) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(SHARD_LOG);
        if !path.exists() {
            return Ok(Self::default());
        }
        let mut log: Self = serde_json::from_slice(input::read_to_string(&path, LARGEST_FILE)?.as_bytes())
            .map_err(|cause| {
                Error::input(format!("{}: {cause}; put the file back as the run wrote it", path.display()))
            })?;
        log.0.sort_by_key(|record| record.id);
        Ok(log)
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(self).expect("a record holds only numbers and text");
        replace_file(&folder.join(SHARD_LOG), &(text + "\n"))
    }

    pub(crate) fn records(&self) -> &[ShardRecord] {
        &self.0
    }

    pub(crate) fn get(&self, id: ShardId) -> Option<&ShardRecord> {
        self.0.binary_search_by_key(&id, |record| record.id).ok().map(|place| &self.0[place])
    }

    /// Adds the shard if it is new.
    pub(crate) fn record(&mut self, id: ShardId) -> &mut ShardRecord {
        let place = self.0.binary_search_by_key(&id, |record| record.id).unwrap_or_else(|place| {
            self.0.insert(place, ShardRecord { id, ..ShardRecord::default() });
            place
        });
        &mut self.0[place]
    }

    /// The earliest first.
    pub(crate) fn waves(&self) -> impl DoubleEndedIterator<Item = &[ShardRecord]> {
        self.0.chunk_by(|one, other| one.id.wave == other.id.wave)
    }

    pub(crate) fn next_wave(&self) -> u32 {
        self.0.last().map_or(1, |record| record.id.wave.saturating_add(1))
    }

    /// Each wave takes as long as its slowest shard.
    pub(crate) fn seconds_played(&self) -> f64 {
        self.waves().map(|wave| wave.iter().map(|record| record.seconds).fold(0.0, f64::max)).sum()
    }
}
