//! Plays the first look's games on this machine, under limits of its choosing. None is recorded.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::base::Error;
use crate::chess::Color;
use crate::formats::Opening;
use crate::model::{GameSettings, Job, Played};
use crate::referee::{Adjudication, EngineLimits, GameRecord, Ply, Termination};
use crate::workers::{LocalWorkforce, Window};

const TICK: Duration = Duration::from_millis(50);
/// A step takes far less, unless an engine is very slow.
const LONGEST_STEP: Duration = Duration::from_secs(60);
/// What the measurements take together, given all the time that they want.
const MEASURING_TIME: Duration = Duration::from_secs(40);

pub(super) struct Probe<'a> {
    /// The gate's own, with restarts once they are known to be needed.
    pub(super) setup: GameSettings,
    /// For games whose times are not measured.
    pub(super) threads: usize,
    /// By engine: its first crash, and its first illegal move.
    pub(super) failures: [BTreeMap<Termination, String>; 2],
    stop: &'a AtomicBool,
    deadline: Option<Instant>,
    /// Below 1 where the gate's time limit is short.
    time_share: f64,
}

/// Two games from an opening, with the colours swapped.
pub(super) fn pair(opening: Opening) -> Job {
    Job::new(0, opening, [[0, 1], [1, 0]])
}

pub(super) fn against_itself(engine: usize, opening: Opening) -> Job {
    Job::new(0, opening, [[engine; 2]])
}

pub(super) fn node_limit(nodes: u64) -> EngineLimits {
    EngineLimits { nodes: Some(nodes), ..EngineLimits::default() }
}

/// One engine's plies in all of a job's games.
pub(super) fn plies_by(engine: usize, played: &Played) -> impl Iterator<Item = &Ply> {
    played.job.seatings.iter().zip(&played.games).flat_map(move |(seating, game)| {
        let sides = Color::ALL.into_iter().filter(move |side| seating[side.index()] == engine);
        sides.flat_map(|side| game.plies_of(side, &played.job.opening))
    })
}

/// Each engine's number of moves in a job, and the seconds that they took.
pub(super) fn moves_and_seconds(played: &Played) -> [(f64, f64); 2] {
    let add = |(moves, seconds), ply: &Ply| (moves + 1.0, seconds + ply.time.as_secs_f64());
    [0, 1].map(|engine| plies_by(engine, played).fold((0.0, 0.0), add))
}

/// Whether both games of a pair have the same moves, as far as a fault let them go.
pub(super) fn is_same_play(pair: &Played) -> bool {
    pair.games[0].plies.iter().zip(&pair.games[1].plies).all(|(one, other)| one.played == other.played)
}

/// The engines that forfeited a game of this job, with the games.
pub(super) fn forfeits(played: &Played) -> impl Iterator<Item = (usize, &GameRecord)> {
    let games = played.job.seatings.iter().zip(&played.games);
    games.filter_map(|(seating, game)| Some((seating[game.outcome.fault.as_ref()?.side.index()], game)))
}

impl<'a> Probe<'a> {
    /// It takes at most half of the time until `gate_deadline`.
    pub(super) fn new(
        setup: GameSettings,
        threads: usize,
        stop: &'a AtomicBool,
        gate_deadline: Option<Instant>,
    ) -> Self {
        let now = Instant::now();
        let time = gate_deadline.map(|deadline| deadline.saturating_duration_since(now) / 2);
        let time_share = time.map_or(1.0, |time| time.div_duration_f64(MEASURING_TIME).min(1.0));
        Self {
            setup,
            threads,
            failures: Default::default(),
            stop,
            deadline: time.map(|time| now + time),
            time_share,
        }
    }

    pub(super) fn names_where(&self, flags: [bool; 2]) -> Vec<String> {
        self.setup
            .names()
            .into_iter()
            .zip(flags)
            .filter_map(|(name, is_set)| is_set.then_some(name))
            .collect()
    }

    /// The setup for games of at most `moves` moves under these limits, with no other adjudication.
    pub(super) fn short_games(&self, limits: [EngineLimits; 2], moves: u32) -> GameSettings {
        let mut setup = self.setup.clone();
        setup.engines.iter_mut().zip(limits).for_each(|(engine, limits)| engine.limits = limits);
        setup.rules.adjudication = Adjudication { max_moves: Some(moves), ..Adjudication::default() };
        setup
    }

    /// Plays the jobs, and returns them in order. Fewer come back if the time runs out.
    pub(super) fn play(
        &mut self,
        setup: GameSettings,
        threads: usize,
        jobs: Vec<Job>,
    ) -> Result<Vec<Played>, Error> {
        let mut all = Vec::new();
        self.run(setup, threads.min(jobs.len()), jobs.into_iter(), |played| {
            all.push(played);
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }

    /// Plays one game at a time, so that none disturbs another's times, until `take` has enough or
    /// the time is up. The last job is played to its end, so that a hang in it is seen.
    pub(super) fn measure(
        &mut self,
        setup: GameSettings,
        time: Duration,
        jobs: impl Iterator<Item = Job>,
        mut take: impl FnMut(Played) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let end = Instant::now() + time.mul_f64(self.time_share);
        self.run(setup, 1, jobs, |played| {
            take(played)?;
            if Instant::now() < end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    }

    fn run(
        &mut self,
        setup: GameSettings,
        threads: usize,
        jobs: impl Iterator<Item = Job>,
        mut take: impl FnMut(Played) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let time = LONGEST_STEP + setup.rules.stall_timeout.get();
        let end = self.deadline.into_iter().fold(Instant::now() + time, Instant::min);
        let mut window =
            Window::new(Box::new(LocalWorkforce::start(setup, threads, Default::default(), None)?));
        let mut jobs = jobs.zip(0..).map(|(job, index)| Job { index, ..job });
        while Instant::now() < end {
            if self.stop.load(Ordering::Relaxed) {
                return Err(Error::aborted("the first look was interrupted"));
            }
            while window.has_room()
                && let Some(job) = jobs.next()
            {
                window.submit(job);
            }
            if window.is_empty() {
                break;
            }
            let Some(played) = window.next(TICK)? else { continue };
            self.note_failures(&played);
            if take(played).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Not stalls or losses on time, since the limits here are not the user's.
    fn note_failures(&mut self, played: &Played) {
        for (engine, game) in forfeits(played) {
            if let (Termination::Crash | Termination::IllegalMove, Some(fault)) =
                (game.outcome.termination, &game.outcome.fault)
            {
                let (name, position) =
                    (&self.setup.engines[engine].name, game.final_position(&played.job.opening));
                let (termination, detail, fen) =
                    (game.outcome.termination, fault.printable_detail(), position.fen());
                self.failures[engine].entry(termination).or_insert_with(|| {
                    format!("in the first look, {name} forfeited by {termination}: {detail}, in {fen}")
                });
            }
        }
    }
}
