//! Self-play: one engine against itself from distinct start positions, written as training data.

use std::path::Path;

use super::random_starts::RandomStarts;
use super::{Mode, Next, RunStatus};
use crate::base::{Error, Notice};
use crate::model::{
    DataCounts, Entry, Goal, Job, Played, Row, SelfPlayOptions, Settings, Snapshot, Status, Summary,
};
use crate::output::training::{self, ScoredGame};
use crate::output::{Checkpoints, Files, Recovered, RunFolder, replay_rows};
use crate::referee::Adjudication;
use crate::run::starts::Starts;
use crate::run::state::RunState;

const MOST_LOPSIDED_IN_A_ROW: u64 = 10_000;
const MOST_UNSCORED_MOVES: u64 = 100_000;
/// A high guess, since more games can be played, but those beyond the goal are lost.
const POSITIONS_A_GAME: u64 = 150;

pub(super) struct SelfPlay {
    options: SelfPlayOptions,
    adjudication: Adjudication,
    starts: RandomStarts,
    /// Jobs that were handed out and have not come back.
    outstanding: u64,
    state: RunState,
    counts: DataCounts,
    checkpoints: Checkpoints,
    /// The positions that were written before the run was resumed.
    positions_before: u64,
    /// The run's games may come from many machines and waves, so it has no one speed.
    is_sharded: bool,
}

impl SelfPlay {
    pub(super) fn new(settings: &Settings, options: SelfPlayOptions, starts: Starts) -> Self {
        Self {
            adjudication: settings.setup.rules.adjudication.clone(),
            state: RunState::new(settings, starts.len(), settings.games),
            starts: RandomStarts::new(starts, settings, &options),
            options,
            outstanding: 0,
            counts: DataCounts::default(),
            checkpoints: Checkpoints::default(),
            positions_before: 0,
            is_sharded: settings.shards.is_some(),
        }
    }
}

impl Mode for SelfPlay {
    fn next_job(&mut self) -> Next {
        match self.starts.next_from(self.counts.next_job) {
            Next::Done(_) if self.outstanding > 0 => Next::Wait,
            next => {
                self.outstanding += u64::from(matches!(next, Next::Job(_)));
                next
            }
        }
    }

    fn absorb(&mut self, rows: &[Row]) {
        self.state.add_single_games(rows);
    }

    fn state(&self) -> &RunState {
        &self.state
    }

    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
        let mut summary = self.state.describe(now.status, warnings);
        let written = self.counts.positions - self.positions_before;
        let rate = (written > 0 && !self.is_sharded).then(|| written as f64 / now.elapsed.as_secs_f64());
        summary.self_play = Some(self.counts.figures(rate));
        warnings.extend(self.counts.warnings(now.status == Some(Status::OutOfOpenings)));
        summary
    }

    fn early_stop(&self) -> Option<Result<Status, Error>> {
        let Self { state, counts, options, .. } = self;
        if let Some(error) = state.fault_error() {
            Some(Err(error))
        } else if state.planned_games.is_some_and(|games| state.tally.games >= games)
            || options.positions.is_some_and(|goal| counts.positions >= goal)
        {
            Some(Ok(Status::Finished))
        } else if counts.lopsided_in_a_row >= MOST_LOPSIDED_IN_A_ROW {
            Some(Ok(Status::OutOfOpenings))
        } else if let Some(failure) = self.starts.failure().filter(|_| self.outstanding == 0) {
            Some(Err(Error::aborted(failure)))
        } else if counts.positions == 0
            && counts.unscored_moves >= MOST_UNSCORED_MOVES
            && state.planned_games.is_none()
        {
            Some(Err(Error::aborted(
                "the engine gives no scores, so there will never be a position to write",
            )))
        } else {
            None
        }
    }

    fn jobs_wanted(&self) -> u64 {
        let (games, jobs) = (self.state.tally.games, self.state.tally.games + self.counts.lopsided_starts);
        let jobs_for = |goal: u64, reached: u64, guess: u64| match goal.saturating_sub(reached) {
            left if reached == 0 => left.div_ceil(guess).max(2 * jobs),
            left if reached == jobs => left,
            // With some to spare, which cost less than another wave.
            left => (1.05 * left as f64 * jobs as f64 / reached as f64 + 10.0) as u64,
        };
        let by_games = self.state.planned_games.map(|goal| jobs_for(goal, games, 1));
        let by_positions =
            self.options.positions.map(|goal| jobs_for(goal, self.counts.positions, POSITIONS_A_GAME));
        by_games.into_iter().chain(by_positions).min().unwrap_or(u64::MAX)
    }

    fn snapshot(&self) -> Snapshot {
        let goal = Goal { unit: "positions", reached: self.counts.positions, target: self.options.positions };
        Snapshot { goal: Some(goal), ..self.state.snapshot() }
    }

    fn keeps(&mut self, Played { job, games, .. }: &Played) -> bool {
        let is_lopsided = self.adjudication.is_lopsided(games[0].plies.first().and_then(|ply| ply.score));
        self.outstanding -= 1;
        self.counts.note_start(job.index, is_lopsided);
        !is_lopsided
    }

    fn inspect(&mut self, entries: &[Entry<'_>], data: &mut Vec<u8>) -> Result<(), Error> {
        let SelfPlayOptions { format, keep, .. } = self.options;
        let mut games = entries.iter().copied().filter_map(ScoredGame::of);
        games.try_for_each(|game| training::add_game(&game, format, keep, &mut self.counts, data))
    }

    fn files(&self) -> Files {
        Files { has_pgn: self.options.pgn, data: Some(self.options.format) }
    }

    fn checkpoint(&mut self, folder: &RunFolder) -> Result<(), Error> {
        self.starts.engine_starts().map(|starts| starts.save(folder.path())).transpose()?;
        self.checkpoints.save(folder, &self.counts)
    }

    /// Games past the checkpoint are played again. No checkpoint is known to be from before a barred worker's.
    fn recover(&mut self, folder: &Path, barred: &[String]) -> Result<(Recovered, Option<Job>), Error> {
        self.starts.engine_starts().into_iter().for_each(|starts| starts.recover(folder));
        self.checkpoints = Checkpoints::read(folder, self.options.format.file_name())?;
        let (lengths, names) = (self.checkpoints.latest().lengths, self.state.tally.names.clone());
        let mut has_barred = false;
        let look = |row: Row| has_barred |= barred.iter().any(|worker| **worker == *row.worker);
        (!barred.is_empty()).then(|| replay_rows(folder, lengths.csv, &names, look)).transpose()?;
        if has_barred {
            self.checkpoints = Checkpoints::default();
            return Ok(Default::default());
        }
        self.counts = self.checkpoints.latest().counts.clone();
        self.positions_before = self.counts.positions;
        let games = replay_rows(folder, lengths.csv, &names, |row| self.absorb(&[row]))?;
        Ok((Recovered { lengths, games, lost_games: 0 }, None))
    }
}
