//! A match: two engines in colour-swapped pairs, for a number of games or until a test's verdict.

use super::{Mode, Next, RunStatus};
use crate::base::Notice;
use crate::model::{Row, Settings, Summary};
use crate::run::schedule::Schedule;
use crate::run::starts::Starts;
use crate::run::state::RunState;

pub(super) struct PlainMatch {
    schedule: Schedule,
    state: RunState,
}

impl PlainMatch {
    pub(super) fn new(settings: &Settings, starts: Starts) -> Self {
        let schedule = Schedule::of_pairs(settings, starts, vec![[0, 1]]);
        Self { state: schedule.new_state(settings), schedule }
    }
}

impl Mode for PlainMatch {
    fn next_job(&mut self) -> Next {
        self.schedule.next(&self.state, Schedule::pair)
    }

    fn absorb(&mut self, rows: &[Row]) {
        self.state.add_pair(rows);
    }

    fn state(&self) -> &RunState {
        &self.state
    }

    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
        warnings.extend(self.schedule.transpositions(&self.state));
        self.state.describe(now.status, warnings)
    }
}
