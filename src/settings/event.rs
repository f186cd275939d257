//! What kind of run it is.

use serde::{Deserialize, Serialize};

use super::Rounds;
use crate::records::Anchor;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    #[default]
    Match,
    Tournament {
        /// Only the first engine meets the others.
        gauntlet: bool,
        anchors: Vec<Anchor>,
    },
    SelfPlay(SelfPlay),
    /// A fastchess command line, which leaves no folder.
    #[serde(skip)]
    Rounds(Rounds),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SelfPlay {
    pub(crate) format: DataFormat,
    pub(crate) random_plies: u32,
    pub(crate) positions: Option<u64>,
    pub(crate) keep: Kept,
    pub(crate) pgn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DataFormat {
    Viriformat,
    Bulletformat,
    Text,
    Csv,
}

/// The positions that a per-position format keeps, though it would drop them by default.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub(crate) checks: bool,
    /// Those whose best move is a capture or a promotion.
    pub(crate) tactics: bool,
    pub(crate) mates: bool,
}

impl Event {
    pub(crate) fn self_play(&self) -> Option<&SelfPlay> {
        if let Self::SelfPlay(self_play) = self { Some(self_play) } else { None }
    }

    /// The random plies that follow each opening, if any do.
    pub(crate) fn random_plies(&self) -> Option<u32> {
        self.self_play().map(|self_play| self_play.random_plies)
    }

    pub(crate) fn rounds(&self) -> Option<Rounds> {
        if let Self::Rounds(rounds) = self { Some(*rounds) } else { None }
    }

    pub(crate) fn anchors(&self) -> &[Anchor] {
        if let Self::Tournament { anchors, .. } = self { anchors } else { &[] }
    }

    /// Who meets whom in one round. A round robin goes by the circle method, so that even within a
    /// round no engine gets more than a pair ahead of another.
    pub(crate) fn pairings(&self, engines: usize) -> Vec<[usize; 2]> {
        if let Self::Rounds(rounds) = self {
            return rounds.pairings(engines);
        }
        if matches!(self, Self::Tournament { gauntlet: true, .. }) {
            return (1..engines).map(|other| [0, other]).collect();
        }
        let circle = engines.next_multiple_of(2) - 1;
        let meeting = |turn: usize, table: usize| {
            let (a, b) =
                ((turn + table) % circle, if table == 0 { circle } else { (turn + circle - table) % circle });
            (b < engines).then_some([a.min(b), a.max(b)])
        };
        (0..circle)
            .flat_map(|turn| (0..circle.div_ceil(2)).filter_map(move |table| meeting(turn, table)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_robin_has_each_pairing_once() {
        for engines in 2..12 {
            let mut pairings = Event::Tournament { gauntlet: false, anchors: Vec::new() }.pairings(engines);
            pairings.sort_unstable();
            let all: Vec<_> = (0..engines).flat_map(|a| (a + 1..engines).map(move |b| [a, b])).collect();
            assert_eq!(pairings, all);
        }
    }
}
