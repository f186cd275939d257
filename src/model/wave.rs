//! The shards of a prepared run, and the waves in which they play.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::base::{plural, roughly};

pub(crate) const MOST_SHARDS: u32 = 4096;

/// Displays as the shard's name in the records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ShardId {
    pub(crate) wave: u32,
    /// How many shards share the wave.
    pub(crate) of: u32,
    /// From 1.
    pub(crate) number: u32,
}

impl Display for ShardId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "wave{}-{}of{}", self.wave, self.number, self.of)
    }
}

/// What an undecided run advises.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NextWave {
    pub(crate) number: u32,
    /// As many as the last wave had.
    pub(crate) shards: Option<u32>,
    /// `None` if the shards are to play their whole shares, and nothing tells yet how long that takes.
    pub(crate) seconds: Option<u64>,
}

impl Display for NextWave {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "wave {}", self.number)?;
        self.seconds.iter().try_for_each(|&seconds| write!(out, ", for {}", roughly(seconds as f64)))?;
        self.shards.iter().try_for_each(|&shards| write!(out, " on {shards} shard{}", plural(shards.into())))
    }
}
