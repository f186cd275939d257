//! What the gate's first look at both engines found, and how it therefore tests them.

use serde::{Deserialize, Serialize};

use crate::base::Notice;
use crate::referee::{EngineLimits, Termination};
use crate::stats::Speed;

/// `run.json` stores it, so that a resumed gate goes on as it began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FirstLook {
    pub(crate) method: Method,
    pub(crate) repeats: Repeatability,
    pub(crate) speed: Option<Speed>,
    /// How the candidate crashed or played an illegal move, if it did and the base did not do the same.
    pub(crate) fault: Option<String>,
    /// The ways in which the base did.
    pub(crate) base_failures: Vec<Termination>,
    /// Takes the place of a node limit under which the games would not repeat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) depth: Option<u32>,
    /// What it found to be the same, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) compared: Vec<String>,
    /// The look compared shorter searches than the gate's own, under a limit that the user gave.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) had_given_limit: bool,
    /// The look did not get as far as it wanted to with the speed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    GivenLimit,
    /// No games, since nothing that the engines could read differs.
    SameBuild,
    /// Equal node limits, to confirm that the moves are the same.
    SamePlay,
    /// Equal node limits, or the given limit, to confirm a slowdown.
    SlowerPlay,
    /// Equal limits, for a speed that could not be told from the limit.
    UnclearSpeed,
    /// Equal node limits, to see the candidate's fault again.
    Fault,
    /// For two built-in engines, which are known to rank the same under a clock.
    EqualNodes,
    /// Equal node limits, since these linked players could not play under a clock.
    NoClock(Vec<String>),
    Clock(ClockReason),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClockReason {
    #[error("a node limit is not obeyed by {}", .0.join(" or "))]
    IgnoresNodes(Vec<String>),
    #[error("games under a node limit do not repeat")]
    DoesNotRepeat,
    #[error("the engines use a clock differently")]
    ClockUseDiffers,
    #[error("the engines use their time differently at {0}")]
    ClockUseDiffersAt(EngineLimits),
    #[error("the candidate is far slower, or stalls, with two threads; both get two")]
    WorseWithThreads,
    #[error("the play differs in {0}")]
    PlayDiffersIn(RarePositions),
    #[error("the engines move at once under a quick one, so their use of it is unknown")]
    QuickClockUnused,
    #[error("the play differs only in longer searches")]
    OnlyLongSearchesDiffer,
    #[error("an engine fails in longer searches")]
    ForfeitsInLongSearches,
    #[error("the play differs, so speed is part of strength")]
    PlayDiffers,
    #[error("the moves are the same, and only the speed differs")]
    SpeedDiffers,
    #[error("the speed could not be measured")]
    SpeedUnclear,
    #[error("there was too little time to show that the engines play alike")]
    TooLittleTime,
}

impl ClockReason {
    /// The other reasons leave open whether the engines are alike.
    pub(crate) fn is_seen_difference(&self) -> bool {
        use ClockReason::*;
        matches!(
            self,
            PlayDiffers
                | PlayDiffersIn(_)
                | OnlyLongSearchesDiffer
                | ClockUseDiffers
                | ClockUseDiffersAt(_)
                | WorseWithThreads
        )
    }
}

/// What a few games from an opening book may never reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RarePositions {
    #[strum(to_string = "endgames")]
    Endgames,
    #[strum(to_string = "long halfmove clocks")]
    LongHalfmoveClocks,
    Chess960,
}

/// Whether the same opening gives the same games again. The names are those of the engines at fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Repeatability {
    Unknown,
    Yes,
    OnlyAfterRestart(Vec<String>),
    No(Vec<String>),
}

impl FirstLook {
    /// The pairs over which it compares the engines' moves. They are the gate's own first pairs.
    pub(crate) const PAIRS: u64 = 10;

    /// What it chose and why, in a line.
    pub(crate) fn text(&self) -> String {
        let ratio = self.speed.map_or(1.0, |speed| speed.ratio);
        let at_speed = format!("at {ratio:.2} of the base's speed");
        let limits = self.depth.map_or("equal node limits".into(), |depth| format!("depth {depth}"));
        let choice = match &self.method {
            Method::GivenLimit => "the limit that was given".to_owned(),
            Method::SameBuild => "no games, as both are the same build".into(),
            Method::SamePlay if self.speed.is_none() => format!("{limits}, as both are the same engine"),
            Method::SamePlay => {
                format!("{limits}, as the moves and the use of a clock are the same so far, {at_speed}")
            }
            Method::SlowerPlay | Method::UnclearSpeed => {
                format!("equal limits, as the moves are the same so far, but {at_speed}")
            }
            Method::Fault => format!("{limits}, as the candidate has already failed"),
            Method::EqualNodes => "equal node limits, as both engines are built in".into(),
            Method::NoClock(players) => {
                format!("equal node limits, as a clock is not obeyed by {}", players.join(" or "))
            }
            Method::Clock(reason @ ClockReason::PlayDiffersIn(RarePositions::Chess960)) => {
                format!("a clock and Chess960 starts, as {reason}")
            }
            Method::Clock(reason) => format!("a clock, as {reason}"),
        };
        match self.repeats {
            Repeatability::OnlyAfterRestart(_) => {
                choice + "; a restart for each game, as state leaks between games"
            }
            _ => choice,
        }
    }

    pub(crate) fn warning(&self) -> Option<Notice> {
        match &self.repeats {
            Repeatability::OnlyAfterRestart(engines) => Some(Notice::StateLeaks(engines.clone())),
            Repeatability::No(engines) => Some(Notice::DoesNotRepeat(engines.clone())),
            Repeatability::Unknown | Repeatability::Yes => None,
        }
    }
}
