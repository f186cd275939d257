//! Self-play: one engine against itself from distinct start positions, written as training data.

use std::collections::HashSet;
use std::path::Path;

use super::{Mode, Next, RunStatus};
use crate::base::{Error, Notice, Rng, mix};
use crate::model::{
    DataCounts, Entry, Goal, Job, Played, Row, SelfPlayOptions, Settings, Snapshot, Status, Summary,
};
use crate::output::{Checkpoints, Files, Recovered, RunFolder, replay_rows, training};
use crate::referee::Adjudication;
use crate::run::starts::Starts;
use crate::run::state::RunState;

/// After this many useless draws in a row, and a whole pass through the book, no start is left.
const MOST_USELESS_DRAWS: usize = 100_000;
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
    /// Its games may come from many machines and waves, so it has no one speed.
    is_sharded: bool,
}

impl SelfPlay {
    pub(super) fn new(settings: &Settings, options: SelfPlayOptions, starts: Starts) -> Self {
        Self {
            options,
            adjudication: settings.setup.rules.adjudication.clone(),
            state: RunState::new(settings, starts.len(), settings.games),
            starts: RandomStarts::new(starts, settings.seed, options.random_plies),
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
        // A resumed run draws the starts that it has played again, so as not to repeat them.
        match self.starts.find(|job| job.index >= self.counts.next_job) {
            Some(job) => {
                self.outstanding += 1;
                Next::Job(job)
            }
            None if self.outstanding > 0 => Next::Wait,
            None => Next::Done(Status::OutOfOpenings),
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
        if let Some(error) = state.too_many_faults().or_else(|| state.only_faults()) {
            Some(Err(error))
        } else if state.planned_games.is_some_and(|games| state.tally.games >= games)
            || options.positions.is_some_and(|goal| counts.positions >= goal)
        {
            Some(Ok(Status::Finished))
        } else if counts.lopsided_in_a_row >= MOST_LOPSIDED_IN_A_ROW {
            Some(Ok(Status::OutOfOpenings))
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
        entries.iter().try_for_each(|&entry| training::add_game(&self.options, entry, &mut self.counts, data))
    }

    fn files(&self) -> Files {
        Files { has_pgn: self.options.pgn, data: Some(self.options.format) }
    }

    fn checkpoint(&mut self, folder: &RunFolder) -> Result<(), Error> {
        self.checkpoints.save(folder, &self.counts)
    }

    /// Games past the checkpoint are played again. No checkpoint is known to be from before a barred worker's.
    fn recover(&mut self, folder: &Path, barred: &[String]) -> Result<(Recovered, Option<Job>), Error> {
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

/// A book line and then seeded random plies, never to the same position twice. Job N plays the Nth
/// start that was drawn, so the indexes skip the draws that were of no use.
struct RandomStarts {
    book: Starts,
    seed: u64,
    plies: u32,
    draws: u64,
    seen: HashSet<u64>,
    /// Final, or how often the run asks again would decide which starts are found.
    has_run_out: bool,
}

impl RandomStarts {
    fn new(book: Starts, seed: u64, plies: u32) -> Self {
        Self { book, seed, plies, draws: 0, seen: HashSet::new(), has_run_out: false }
    }

    /// `None` if the game ends on the way, or arrives where an earlier one began.
    fn draw(&mut self) -> Option<Job> {
        let index = self.draws;
        self.draws += 1;
        let (mut opening, mut rng) = (self.book.opening(index), Rng::new(mix(self.seed, index)));
        let mut game = opening.game();
        for _ in 0..self.plies {
            let moves = game.position().legal_moves();
            game.play(moves[rng.below(moves.len() as u64) as usize]).ok()?;
            game.ending().is_none().then_some(())?;
        }
        game.moves().clone_into(&mut opening.moves);
        self.seen.insert(game.position().key()).then(|| Job::new(index, opening, [[0, 0]]))
    }
}

impl Iterator for RandomStarts {
    type Item = Job;

    fn next(&mut self) -> Option<Job> {
        let draws = if self.has_run_out { 0 } else { MOST_USELESS_DRAWS + self.book.len() };
        let job = (0..draws).find_map(|_| self.draw());
        self.has_run_out = job.is_none();
        job
    }
}
