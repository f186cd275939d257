//! The rounds of a fastchess command line, scheduled and counted as fastchess does it.

use super::{Mode, Next, RunStatus};
use crate::base::{Error, Notice};
use crate::model::{Duplicates, FastchessSchedule, Job, Row, Settings, Status, Summary};
use crate::run::schedule::Schedule;
use crate::run::starts::Starts;
use crate::run::state::RunState;

pub(super) struct Fastchess {
    rounds: FastchessSchedule,
    schedule: Schedule,
    state: RunState,
}

impl Fastchess {
    pub(super) fn new(settings: &Settings, rounds: FastchessSchedule, starts: Starts) -> Self {
        let pairings = rounds.pairings(settings.setup.engines.len());
        let mut schedule = Schedule::new(settings, starts, pairings, rounds.games_a_job());
        let mut state = schedule.new_state(settings);
        state.tally.duplicates = Duplicates::Counted;
        state.start_from(&rounds);
        schedule.next = state.jobs;
        Self { rounds, schedule, state }
    }
}

/// One encounter: one or two games from an opening.
fn encounter(rounds: &FastchessSchedule, schedule: &Schedule, index: u64) -> Job {
    let [first, second] = schedule.pairing(index);
    let seating = |game: u64| {
        if (rounds.swap && game % 2 == 1) != rounds.reverse { [second, first] } else { [first, second] }
    };
    let games = index * rounds.games_a_job()..(index + 1) * rounds.games_a_job();
    Job::new(index, schedule.starts.opening(index % rounds.rounds), games.map(seating))
}

impl Mode for Fastchess {
    fn next_job(&mut self) -> Next {
        self.schedule.next(&self.state, |schedule, index| encounter(&self.rounds, schedule, index))
    }

    fn absorb(&mut self, rows: &[Row]) {
        if self.rounds.counts_pairs() {
            self.state.add_pair(rows);
        } else {
            self.state.add_single_games(rows);
        }
    }

    fn state(&self) -> &RunState {
        &self.state
    }

    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
        warnings.extend(self.schedule.transpositions(&self.state));
        // Duplicates of the saved games cannot be seen.
        if !self.rounds.earlier.is_empty() && self.state.jobs.min(self.rounds.rounds) > self.state.openings {
            warnings.push(Notice::SmallBook {
                pairs: self.state.jobs,
                openings: self.state.openings,
                effective_pairs: None,
            });
        }
        let mut summary = self.state.describe(now.status, warnings);
        warnings.extend(summary.rate(&self.state.tally, &vec![None; summary.engines.len()]));
        summary
    }

    /// The dialect's console decides which faults end the run.
    fn early_stop(&self) -> Option<Result<Status, Error>> {
        self.state.test_end().map(Ok)
    }
}
