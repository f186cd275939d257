//! A schedule in which each job follows from its index alone, so that a long run starts at once.

use std::collections::BTreeSet;

use super::modes::Next;
use super::starts::Starts;
use super::state::RunState;
use crate::base::Notice;
use crate::model::{Job, Settings, Status};

pub(super) struct Schedule {
    pub(super) starts: Starts,
    /// Who meets whom in one round.
    pairings: Vec<[usize; 2]>,
    games_a_job: u64,
    pub(super) next: u64,
    /// The number of jobs, if there is an end to them.
    jobs: Option<u64>,
    /// Shards' games under a clock count as they come, and leave gaps that are filled later.
    is_unordered: bool,
    /// The jobs after `next` that the records hold already.
    played_early: BTreeSet<u64>,
}

impl Schedule {
    pub(super) fn new(
        settings: &Settings,
        starts: Starts,
        pairings: Vec<[usize; 2]>,
        games_a_job: u64,
    ) -> Self {
        Self {
            starts,
            pairings,
            games_a_job,
            next: 0,
            is_unordered: settings.shards.is_some() && settings.setup.is_timed(),
            played_early: BTreeSet::new(),
            jobs: settings.games.map(|games| games.div_ceil(games_a_job)),
        }
    }

    /// The state before the first game.
    pub(super) fn new_state(&self, settings: &Settings) -> RunState {
        let games = self.jobs.map(|jobs| jobs.saturating_mul(self.games_a_job));
        let mut state = RunState::new(settings, self.starts.len(), games);
        state.planned_jobs = self.jobs;
        state
    }

    /// `job` makes the job with a given index.
    pub(super) fn next(&mut self, state: &RunState, job: impl FnOnce(&Self, u64) -> Job) -> Next {
        if self.jobs.is_none_or(|jobs| self.next + (self.played_early.len() as u64) < jobs) {
            let index = self.next;
            self.leave_out(index + 1);
            Next::Job(job(self, index))
        } else if state.jobs_left() > 0 {
            Next::Wait
        } else {
            Next::Done(Status::Finished)
        }
    }

    pub(super) fn if_unordered(&mut self) -> Option<&mut Self> {
        self.is_unordered.then_some(self)
    }

    /// By its number in the records, which is from 1.
    pub(super) fn unplayed_pair(&self, number: u64) -> Option<Job> {
        let index = number
            .checked_sub(1)
            .filter(|index| *index >= self.next && !self.played_early.contains(index))?;
        (index < u64::MAX / 2).then(|| self.pair(index))
    }

    /// The job of this number is not handed out any more.
    pub(super) fn leave_out(&mut self, number: u64) {
        self.played_early.insert(number - 1);
        while self.played_early.remove(&self.next) {
            self.next += 1;
        }
    }

    pub(super) fn pairing(&self, index: u64) -> [usize; 2] {
        self.pairings[(index % self.pairings.len() as u64) as usize]
    }

    /// Two colour-swapped games from the opening of their round.
    pub(super) fn pair(&self, index: u64) -> Job {
        let ([first, second], round) = (self.pairing(index), index / self.pairings.len() as u64);
        Job::new(index, self.starts.opening(round), [[first, second], [second, first]])
    }

    /// A warning if over 1% of the pairs so far began in a transposition of an earlier opening.
    pub(super) fn transpositions(&self, state: &RunState) -> Option<Notice> {
        let (pairs, pairings) = (state.jobs, self.pairings.len() as u64);
        let repeats = self.starts.transpositions(pairs / pairings) * pairings;
        (repeats * 100 > pairs).then_some(Notice::Transpositions { repeats, pairs })
    }
}
