//! What kind of run it is.

use serde::{Deserialize, Serialize};

use super::{BisectOptions, FastchessSchedule, TuningOptions};
use crate::base::{Cause, Error};
use crate::model::{Anchor, place_anchors};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RunKind {
    #[default]
    Match,
    Tournament {
        /// Only the first engine meets the others.
        gauntlet: bool,
        anchors: Vec<Anchor>,
    },
    SelfPlay(SelfPlayOptions),
    Tuning(TuningOptions),
    Bisect(BisectOptions),
    /// A fastchess command line, which leaves no folder.
    #[serde(skip)]
    Fastchess(FastchessSchedule),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SelfPlayOptions {
    pub(crate) format: DataFormat,
    pub(crate) random_plies: u32,
    pub(crate) positions: Option<u64>,
    pub(crate) keep: KeptPositions,
    pub(crate) pgn: bool,
    /// If the engine gives the start positions, the words to add to its `genfens` command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) genfens: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DataFormat {
    Viriformat,
    Bulletformat,
    Text,
    Csv,
}

/// The positions that a per-position format keeps, though it would drop them by default.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct KeptPositions {
    pub(crate) checks: bool,
    /// Positions whose best move is a capture or a promotion.
    pub(crate) tactics: bool,
    pub(crate) mates: bool,
    /// With this, only those whose score is no further from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) max_score: Option<u32>,
}

impl RunKind {
    /// Refuses engines that this kind of run cannot be played with.
    pub(super) fn check_engines(&self, names: &[String]) -> Result<(), Error> {
        match (self, names.len()) {
            (Self::Match | Self::Tuning(_), 2) | (Self::Fastchess(_), 2..) | (Self::SelfPlay(_), 1) => Ok(()),
            (Self::Bisect(_), _) => Ok(()),
            (Self::Tournament { anchors, .. }, 2..) => place_anchors(anchors, names).map(drop),
            (Self::Match, engines) => Err(Cause::NotTwoEngines { engines }.input()),
            (Self::Tournament { .. } | Self::Fastchess(_), _) => Err(Cause::TooFewEngines.input()),
            (Self::Tuning(_), _) => Err(Cause::NotOneEngineToTune.input()),
            (Self::SelfPlay(_), _) => Err(Cause::NotOneEngine.input()),
        }
    }

    /// The default number of games is rounded up to a multiple of this.
    pub(crate) fn games_a_round(&self, engines: usize) -> u64 {
        let opponents = engines.saturating_sub(1) as u64;
        match self {
            Self::Tournament { gauntlet: true, .. } => 2 * opponents,
            Self::Tournament { gauntlet: false, .. } => engines as u64 * opponents,
            _ => 2,
        }
    }

    /// With no book, whether games begin from the embedded suite, and not the start position.
    pub(crate) fn has_default_book(&self) -> bool {
        !matches!(self, Self::SelfPlay(_) | Self::Fastchess(_))
    }

    /// The random plies that follow each opening, if any do.
    pub(crate) fn random_plies(&self) -> Option<u32> {
        self.self_play().map(|options| options.random_plies)
    }

    pub(crate) fn self_play(&self) -> Option<&SelfPlayOptions> {
        if let Self::SelfPlay(options) = self { Some(options) } else { None }
    }

    pub(crate) fn tuning(&self) -> Option<&TuningOptions> {
        if let Self::Tuning(options) = self { Some(options) } else { None }
    }

    pub(crate) fn anchors(&self) -> &[Anchor] {
        if let Self::Tournament { anchors, .. } = self { anchors } else { &[] }
    }
}
