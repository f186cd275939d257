//! A match, a round robin or a gauntlet. In each round, every pairing plays a pair from the same opening.

use super::{Mode, Next, RunStatus};
use crate::base::{Error, Notice};
use crate::model::{Row, RunKind, Settings, Status, Summary, place_anchors};
use crate::run::schedule::Schedule;
use crate::run::starts::Starts;
use crate::run::state::RunState;
use crate::stats::GivenRating;

pub(super) struct Pairings {
    schedule: Schedule,
    state: RunState,
    /// By engine.
    anchors: Vec<Option<GivenRating>>,
}

impl Pairings {
    pub(super) fn new(settings: &Settings, starts: Starts) -> Result<Self, Error> {
        let is_gauntlet = matches!(settings.kind, RunKind::Tournament { gauntlet: true, .. });
        let engines = settings.setup.engines.len();
        let pairings =
            if is_gauntlet { (1..engines).map(|other| [0, other]).collect() } else { round_robin(engines) };
        let schedule = Schedule::new(settings, starts, pairings, 2);
        let anchors = place_anchors(settings.kind.anchors(), &settings.setup.names())?;
        Ok(Self { state: schedule.new_state(settings), schedule, anchors })
    }
}

/// By the circle method, so that even within a round no engine gets more than a pair ahead of another.
fn round_robin(engines: usize) -> Vec<[usize; 2]> {
    let circle = engines.next_multiple_of(2) - 1;
    let pairing = |turn: usize, board: usize| {
        let (a, b) =
            ((turn + board) % circle, if board == 0 { circle } else { (turn + circle - board) % circle });
        (b < engines).then_some([a.min(b), a.max(b)])
    };
    (0..circle)
        .flat_map(|turn| (0..circle.div_ceil(2)).filter_map(move |board| pairing(turn, board)))
        .collect()
}

impl Mode for Pairings {
    fn next_job(&mut self) -> Next {
        self.schedule.next(&self.state, Schedule::pair)
    }

    fn absorb(&mut self, rows: &[Row]) {
        self.state.add_pair(rows);
    }

    fn state(&self) -> &RunState {
        &self.state
    }

    fn unordered_schedule(&mut self) -> Option<&mut Schedule> {
        self.schedule.if_unordered()
    }

    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
        warnings.extend(self.schedule.transpositions(&self.state));
        let mut summary = self.state.describe(now.status, warnings);
        warnings.extend(summary.rate(&self.state.tally, &self.anchors));
        if matches!(now.status, None | Some(Status::AwaitingShards)) {
            // Their games are still to come.
            warnings.retain(|warning| !matches!(warning, Notice::GroupsNeverMet(_)));
        }
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_robin_has_each_pairing_once() {
        for engines in 2..12 {
            let mut pairings = round_robin(engines);
            pairings.sort_unstable();
            let all: Vec<_> = (0..engines).flat_map(|a| (a + 1..engines).map(move |b| [a, b])).collect();
            assert_eq!(pairings, all);
        }
    }
}
