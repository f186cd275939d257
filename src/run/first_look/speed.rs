//! The candidate's speed over the base's, from the time that each takes over the same searches.

use std::time::{Duration, Instant};

use super::limits::{MOST_DEPTH, MOST_NODES};
use super::measurer::{
    BASE, CANDIDATE, Measurer, STALL_TIMEOUT, cap_stall_timeout, has_forfeit_by, is_same_play,
    moves_a_second, plies_by,
};
use super::play::{Compared, Likeness};
use crate::base::Error;
use crate::formats::Opening;
use crate::model::gate::ClockReason;
use crate::model::{GateRules, Job, Played};
use crate::referee::EngineLimits;
use crate::stats::{Rate, Speed, SpeedRounds};
use crate::workers::Probe;

/// In seconds. Long enough that the pipe counts for little, and short enough that a busy moment slows both.
const TIMED_SEARCH: f64 = 0.025;
/// Long enough to reach what a search does only at a high depth.
const LONG_SEARCH: f64 = 0.3;
const LONG_SEARCH_PAIRS: usize = 4;
/// A program that cannot be made to think for this long has no speed but the pipe's.
const INSTANT: f64 = 0.001;
const MOVES_A_ROUND: u32 = 4;
pub(super) const LEAST_ROUNDS: usize = 10;
const MOST_TIME: Duration = Duration::from_secs(120);
/// In percent. The use of a clock is compared at the measured speed, which must be this close for that.
const ENOUGH_PRECISION: f64 = 2.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Measured {
    /// `None` if the time ran out too soon, or there is no speed to measure.
    pub(super) speed: Option<Speed>,
    pub(super) is_instant: bool,
    /// What these searches showed of engines that played alike in shorter ones.
    pub(super) difference: Option<ClockReason>,
}

/// Searches that are to be timed, each round in new processes.
pub(super) struct Timing<'a> {
    pub(super) probe: Probe<'a>,
    /// The slower engine's seconds a search.
    seconds: f64,
    pub(super) rounds: SpeedRounds,
    pub(super) pairs: Vec<Played>,
}

impl<'a> Timing<'a> {
    /// Raises the look's limit until a search is worth timing.
    pub(super) fn new(measurer: &Measurer<'a>, positions: &[Opening]) -> Result<Self, Error> {
        let mut probe = measurer.short_games(&measurer.limits(), MOVES_A_ROUND);
        cap_stall_timeout(&mut probe, STALL_TIMEOUT);
        let (seconds, rounds, pairs) = Default::default();
        Self { probe, seconds, rounds, pairs }.lengthened_to(TIMED_SEARCH, positions)
    }

    fn lengthened_to(mut self, wanted: f64, positions: &[Opening]) -> Result<Self, Error> {
        let mut trial = self.probe.clone();
        trial.setup.rules.adjudication.max_moves = Some(1);
        loop {
            let pairs = trial.play(positions.iter().take(3).cloned().map(Job::pair))?;
            if pairs.is_empty() || pairs.iter().any(|pair| pair.forfeits().next().is_some()) {
                return Ok(self);
            }
            let seconds = |engine: usize| {
                Rate::of(
                    pairs.iter().map(|pair| moves_a_second(pair)[engine]).map(|rate| (rate.per, rate.amount)),
                )
            };
            self.seconds =
                seconds(CANDIDATE).get().into_iter().chain(seconds(BASE).get()).fold(0.0, f64::max);
            self.probe.setup.engines.clone_from(&trial.setup.engines);
            let factor = (wanted / self.seconds).min(16.0);
            let limits = trial.setup.engines.iter().map(|engine| longer(engine.limits, factor));
            match limits.collect::<Option<Vec<_>>>().filter(|_| factor > 1.3) {
                Some(limits) => trial = trial.short_games(&limits, 1),
                None => return Ok(self),
            }
        }
    }

    pub(super) fn is_instant(&self) -> bool {
        let are_programs =
            self.probe.setup.engines.iter().all(|engine| engine.source.child_bundle().is_some());
        are_programs && self.seconds > 0.0 && self.seconds < INSTANT
    }

    /// Plays rounds until `is_enough`, a forfeit or the `end`. False if the base cannot play them.
    pub(super) fn run(
        &mut self,
        measurer: &mut Measurer<'_>,
        positions: &[Opening],
        end: Instant,
        is_enough: impl Fn(&SpeedRounds) -> bool,
    ) -> Result<bool, Error> {
        for position in positions.iter().cycle() {
            if is_enough(&self.rounds) || Instant::now() >= end || self.has_forfeit() {
                break;
            }
            // The engines are started in the order of their seats, and the first to start can be the slower.
            let mut job = Job::pair(position.clone());
            job.seatings.rotate_left(self.pairs.len() % 2);
            let Some(mut pairs) = measurer.play_if_base_can(self.probe.clone(), [job])? else {
                return Ok(false);
            };
            let Some(pair) = pairs.pop() else { break };
            if !has_forfeit_by(CANDIDATE, &pair) {
                self.rounds.add(self.work_a_second(&pair));
            }
            self.pairs.push(pair);
        }
        Ok(true)
    }

    pub(super) fn has_forfeit(&self) -> bool {
        self.pairs.last().is_some_and(|pair| has_forfeit_by(CANDIDATE, pair))
    }

    /// Reported node counts serve only where the searches are of unequal size, since most engines give just that of
    /// their last whole iteration.
    fn work_a_second(&self, pair: &Played) -> [Rate; 2] {
        let setup = &self.probe.setup;
        let is_kept = |limit: u64| {
            pair.games.iter().flat_map(|game| &game.plies).all(|ply| ply.nodes <= Some(limit + limit / 5))
        };
        let has_hard_limit = setup.engines[BASE].limits.nodes.is_some_and(is_kept);
        let is_equal = setup.most_threads() == 1 && (has_hard_limit || is_same_play(pair));
        let by_nodes = [CANDIDATE, BASE].map(|engine| {
            Rate::of(
                plies_by(engine, pair).map(|ply| (ply.nodes.unwrap_or(0) as f64, ply.time.as_secs_f64())),
            )
        });
        if is_equal || by_nodes.iter().any(|rate| rate.get().is_none()) {
            moves_a_second(pair)
        } else {
            by_nodes
        }
    }

    /// Limits for a few searches that are far longer than the timed ones.
    fn long_limits(&self) -> [EngineLimits; 2] {
        let factor = LONG_SEARCH / self.seconds.max(TIMED_SEARCH);
        [CANDIDATE, BASE].map(|engine| {
            let limits = self.probe.setup.engines[engine].limits;
            // A ply about doubles a search.
            let depth = limits.depth.map(|depth| depth + factor.log2().max(0.0) as u32);
            EngineLimits { depth, ..longer(limits, factor.max(1.0)).unwrap_or(limits) }
        })
    }
}

/// This many times the nodes, and one more ply. `None` where an engine has shown that it ignores them.
fn longer(limits: EngineLimits, factor: f64) -> Option<EngineLimits> {
    let scale = |nodes: Option<u64>| nodes.map(|nodes| (nodes as f64 * factor).ceil() as u64);
    let (nodes, soft_nodes) = (scale(limits.nodes), scale(limits.soft_nodes));
    let depth = limits.depth.map(|depth| depth + 1);
    let is_within = nodes.max(soft_nodes) <= Some(MOST_NODES) && depth <= Some(MOST_DEPTH);
    (is_within && limits.limits_search()).then_some(EngineLimits { nodes, soft_nodes, depth, ..limits })
}

/// Measures until the speed can be told from the gate's limit. Engines that play alike are compared further on the way.
pub(super) fn measure(
    measurer: &mut Measurer<'_>,
    play: &mut Likeness,
    rules: &GateRules,
    will_compare_clocks: bool,
) -> Result<Measured, Error> {
    let (positions, is_alike) = (play.positions.clone(), play.difference.is_none());
    let mut timing = Timing::new(measurer, &positions)?;
    let differs = |reason| Ok(Measured { difference: Some(reason), ..Measured::default() });
    if timing.is_instant() {
        return Ok(Measured { is_instant: true, ..Measured::default() });
    }
    if is_alike {
        let few = &positions[..positions.len().min(LONG_SEARCH_PAIRS)];
        let reason = ClockReason::OnlyLongSearchesDiffer;
        match play.compare_from(measurer, few, timing.long_limits(), 1, reason)? {
            Compared::Alike => play.has_long_searches = true,
            Compared::BaseCannot => {}
            Compared::Not(reason) => return differs(reason),
        }
    }
    let limit = rules.slowdown_of_same_play();
    let is_told = |speed: Speed| {
        speed.is_surely_slower(limit)
            || (speed.rules_out_slowdown(limit)
                && (!will_compare_clocks || speed.is_known_to(ENOUGH_PRECISION)))
    };
    let is_enough =
        |rounds: &SpeedRounds| rounds.len() >= LEAST_ROUNDS && rounds.speed().is_some_and(is_told);
    let end = measurer.end_of_step(MOST_TIME);
    if !timing.run(measurer, &positions, end, is_enough)? || timing.has_forfeit() {
        return differs(ClockReason::ForfeitsInLongSearches);
    }
    if is_alike
        && let Some(reason) =
            play.sure_difference(&timing.probe, &timing.pairs, ClockReason::OnlyLongSearchesDiffer)?
    {
        return differs(reason);
    }
    Ok(Measured { speed: timing.rounds.speed(), ..Measured::default() })
}
