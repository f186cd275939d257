//! Plays the first look's games within its time, and notes the engines' failures in them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::base::{Error, Seconds};
use crate::chess::Color;
use crate::model::{Job, Played};
use crate::referee::{EngineLimits, Ply, Termination};
use crate::stats::Rate;
use crate::workers::Probe;

pub(super) const CANDIDATE: usize = 0;
pub(super) const BASE: usize = 1;
/// Each may be a stall, which is slow.
const ENOUGH_FORFEITS: usize = 3;
/// A step takes far less, unless an engine is very slow.
const LONGEST_STEP: Duration = Duration::from_secs(60);
/// What the measurements take together, given all the time that they want.
const MEASURING_TIME: Duration = Duration::from_secs(40);
/// The longest wait for a move from engines that are known to obey their limit.
pub(super) const STALL_TIMEOUT: Seconds = Seconds::whole(15);

pub(super) struct Measurer<'a> {
    /// Has the gate's own settings, with restarts once they are known to be needed.
    pub(super) gate: Probe<'a>,
    /// For games whose times are not measured.
    pub(super) threads: usize,
    /// By engine: its first crash, and its first illegal move.
    pub(super) failures: [BTreeMap<Termination, String>; 2],
    /// Below 1 where the gate's time limit is short.
    time_share: f64,
}

pub(super) fn node_limit(nodes: u64) -> EngineLimits {
    EngineLimits { nodes: Some(nodes), ..EngineLimits::default() }
}

pub(super) fn depth_limit(depth: u32) -> EngineLimits {
    EngineLimits { depth: Some(depth), ..EngineLimits::default() }
}

/// One engine's plies in all of a job's games.
pub(super) fn plies_by(engine: usize, played: &Played) -> impl Iterator<Item = &Ply> {
    played.job.seatings.iter().zip(&played.games).flat_map(move |(seating, game)| {
        let sides = Color::ALL.into_iter().filter(move |side| seating[side.index()] == engine);
        sides.flat_map(|side| game.plies_of(side, &played.job.opening))
    })
}

/// By engine.
pub(super) fn moves_a_second(played: &Played) -> [Rate; 2] {
    [0, 1].map(|engine| Rate::of(plies_by(engine, played).map(|ply| (1.0, ply.time.as_secs_f64()))))
}

/// Whether both games of a pair have the same moves, as far as a fault let them go.
pub(super) fn is_same_play(pair: &Played) -> bool {
    same_plies(pair).all(|(one, other)| one.played == other.played)
        && (pair.games[0].plies.len() == pair.games[1].plies.len() || pair.forfeits().next().is_some())
}

/// Each ply of a pair's first game, with the other engine's in the second.
pub(super) fn same_plies(pair: &Played) -> impl Iterator<Item = (&Ply, &Ply)> {
    pair.games[0].plies.iter().zip(&pair.games[1].plies)
}

pub(super) fn has_forfeit_by(engine: usize, played: &Played) -> bool {
    played.forfeits().any(|(at_fault, _)| at_fault == engine)
}

impl<'a> Measurer<'a> {
    /// The look takes at most half of the time until the gate's deadline.
    pub(super) fn new(mut gate: Probe<'a>, threads: usize) -> Self {
        let now = Instant::now();
        let time = gate.deadline.map(|deadline| deadline.saturating_duration_since(now) / 2);
        let time_share = time.map_or(1.0, |time| time.div_duration_f64(MEASURING_TIME).min(1.0));
        gate.deadline = time.map(|time| now + time);
        Self { gate, threads, failures: Default::default(), time_share }
    }

    /// Both engines' limits in the look's games, unless a step has its own.
    pub(super) fn limits(&self) -> [EngineLimits; 2] {
        [CANDIDATE, BASE].map(|engine| self.gate.setup.engines[engine].limits)
    }

    /// When a step that would like this long must end, so as to leave as long again for those that follow.
    pub(super) fn end_of_step(&self, wanted: Duration) -> Instant {
        let now = Instant::now();
        let half = self.gate.deadline.map(|deadline| deadline.saturating_duration_since(now) / 2);
        now + half.map_or(wanted, |half| half.min(wanted))
    }

    pub(super) fn short_games(&self, limits: &[EngineLimits], moves: u32) -> Probe<'a> {
        self.gate.clone().short_games(limits, moves)
    }

    /// Plays the jobs, and returns them in order. Fewer come back if the time runs out.
    pub(super) fn play(
        &mut self,
        probe: Probe<'_>,
        jobs: impl IntoIterator<Item = Job>,
    ) -> Result<Vec<Played>, Error> {
        let all = for_one_step(probe).play(jobs)?;
        all.iter().for_each(|played| self.note_failures(played));
        Ok(all)
    }

    /// Plays under conditions that the user did not ask for. `None` if the base forfeits every time, and
    /// then no failure counts.
    pub(super) fn play_if_base_can(
        &mut self,
        probe: Probe<'_>,
        jobs: impl IntoIterator<Item = Job>,
    ) -> Result<Option<Vec<Played>>, Error> {
        let (probe, mut all) = (for_one_step(probe), Vec::new());
        let base_always_forfeits = |all: &[Played]| {
            let mut own = all.iter().filter(|played| played.job.seatings[0].contains(&BASE)).peekable();
            own.peek().is_some() && own.all(|played| has_forfeit_by(BASE, played))
        };
        for played in probe.start(jobs)? {
            all.push(played?);
            if all.len() == ENOUGH_FORFEITS && base_always_forfeits(&all) {
                break;
            }
        }
        if base_always_forfeits(&all) {
            return Ok(None);
        }
        all.iter().for_each(|played| self.note_failures(played));
        Ok(Some(all))
    }

    /// Plays until `take` has enough or the time is up. The last job is played to its end, so that a hang in
    /// it is seen.
    pub(super) fn measure(
        &mut self,
        probe: &Probe<'_>,
        time: Duration,
        jobs: impl Iterator<Item = Job>,
        mut take: impl FnMut(Played) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (probe, end) = (for_one_step(probe.clone()), Instant::now() + time.mul_f64(self.time_share));
        for played in probe.start(jobs)? {
            if take(played.inspect(|played| self.note_failures(played))?).is_break() || Instant::now() >= end
            {
                break;
            }
        }
        Ok(())
    }

    /// What the base does too is not the candidate's doing.
    pub(super) fn candidates_fault(&self) -> Option<String> {
        let [candidate, base] = &self.failures;
        candidate.iter().find(|(kind, _)| !base.contains_key(kind)).map(|(_, how)| how.clone())
    }

    /// Not stalls or losses on time, since the limits here are not the user's.
    fn note_failures(&mut self, played: &Played) {
        for (engine, game) in played.forfeits() {
            if let kind @ (Termination::Crash | Termination::IllegalMove) = game.outcome.termination {
                let forfeit = game.forfeit_text(&self.gate.setup.engines[engine].name, &played.job.opening);
                self.failures[engine].entry(kind).or_insert(format!("in the first look, {forfeit}"));
            }
        }
    }
}

/// The user's own timeout stays if it is shorter.
pub(super) fn cap_stall_timeout(probe: &mut Probe<'_>, most: Seconds) {
    probe.setup.rules.stall_timeout = probe.setup.rules.stall_timeout.min(most);
}

fn for_one_step(probe: Probe<'_>) -> Probe<'_> {
    let end = Instant::now() + LONGEST_STEP + probe.setup.rules.stall_timeout.get();
    Probe { deadline: Some(probe.deadline.map_or(end, |deadline| deadline.min(end))), ..probe }
}
