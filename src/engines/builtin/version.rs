//! The released versions. Each is a setting of the one search, and its play never changes.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use super::constants::Constants;

/// A built-in engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Version {
    Random,
    V1,
    V2,
    V3,
}

/// What sets one searching version apart from another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Features {
    /// Repetition, the fifty-move rule and insufficient material score 0.
    pub(super) sees_draws: bool,
    /// Pruning, reductions and the check extension.
    pub(super) selective: bool,
    /// The evaluation goes beyond material and placement.
    pub(super) positional: bool,
}

/// An integer option, as UCI's `spin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpinOption {
    pub(crate) name: &'static str,
    pub(crate) default: i64,
    pub(crate) min: i64,
    pub(crate) max: i64,
}

/// In MiB. A small table stays in the processor's cache, which short searches gain most from.
pub(super) const HASH: SpinOption = SpinOption { name: "Hash", default: 1, min: 1, max: 4096 };
/// In milliseconds.
pub(super) const MOVE_OVERHEAD: SpinOption =
    SpinOption { name: "Move Overhead", default: 30, min: 0, max: 5000 };
/// The range is what other programs can hold in a `spin`.
pub(super) const SEED: SpinOption = SpinOption { name: "Seed", default: 0, min: 0, max: i32::MAX as i64 };

impl Version {
    pub(crate) const ALL: [Self; 4] = [Self::Random, Self::V1, Self::V2, Self::V3];
    pub(crate) const NEWEST: Self = Self::V3;
    pub(crate) const PREVIOUS: Self = Self::V2;

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    pub(crate) fn options(self) -> impl Iterator<Item = &'static SpinOption> {
        let (usual, constants): (&[_], &[_]) = match self {
            Self::Random => (&[SEED], &[]),
            Self::V1 | Self::V2 => (&[HASH, MOVE_OVERHEAD], &[]),
            Self::V3 => (&[HASH, MOVE_OVERHEAD], Constants::OPTIONS),
        };
        usual.iter().chain(constants)
    }

    /// The node count of [`bench`](super::bench), which identifies this version's play.
    pub(crate) fn signature(self) -> u64 {
        match self {
            Self::Random => 47_294,
            Self::V1 => 1_115_768,
            Self::V2 => 1_132_832,
            Self::V3 => 944_921,
        }
    }

    /// `None` for the version that does not search.
    pub(super) fn features(self) -> Option<Features> {
        let v1 = Features { sees_draws: false, selective: false, positional: false };
        let v2 = Features { sees_draws: true, ..v1 };
        match self {
            Self::Random => None,
            Self::V1 => Some(v1),
            Self::V2 => Some(v2),
            Self::V3 => Some(Features { selective: true, positional: true, ..v2 }),
        }
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|version| version.name() == name).ok_or_else(|| {
            format!(
                "there is no built-in engine `{name}`; choose from {}",
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }
}
