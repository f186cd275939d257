//! The candidate's speed over the base's, from the time that each takes under one limit.
//!
//! Reported node counts are not used, since most engines give only that of their last whole iteration.

use std::ops::ControlFlow;
use std::time::Duration;

use super::measurer::{Measurer, is_same_play, moves_a_second};
use crate::base::{Error, Seconds};
use crate::formats::Opening;
use crate::model::gate::DEFAULT_NODES;
use crate::model::{GateRules, Job};
use crate::referee::EngineLimits;
use crate::stats::{Speed, SpeedSample};

/// Longer searches than the gate's, so that the pipe and the start of a search count for little.
pub(super) const NODES: u64 = 4 * DEFAULT_NODES;
const MOVES: u32 = 3;
const STALL_TIMEOUT: Seconds = Seconds::whole(15);
/// Each round starts new processes, since where one lies in memory alters its speed.
const LEAST_ROUNDS: usize = 4;
/// A busy machine needs more rounds for a precise figure.
const MOST_ROUNDS: usize = 16;
const ROUND_TIME: Duration = Duration::from_millis(2500);
const PAIRS_A_ROUND: usize = 25;

#[derive(Clone, Copy)]
pub(super) struct Measured {
    /// `None` if the time ran out too soon.
    pub(super) speed: Option<Speed>,
    pub(super) is_same_play: bool,
    pub(super) has_forfeits: bool,
}

impl Measured {
    pub(super) fn is_slower_play(self, rules: &GateRules) -> bool {
        let is_slower = self.speed.is_some_and(|speed| speed.is_surely_slower(rules.slowdown_of_same_play()));
        is_slower && self.is_same_play && !self.has_forfeits
    }
}

pub(super) fn measure(
    measurer: &mut Measurer<'_>,
    limits: [EngineLimits; 2],
    positions: &[Opening],
) -> Result<Measured, Error> {
    let mut measured = Measured { speed: None, is_same_play: true, has_forfeits: false };
    let (mut sample, mut probe) = (SpeedSample::default(), measurer.short_games(&limits, MOVES));
    probe.setup.rules.stall_timeout = probe.setup.rules.stall_timeout.min(STALL_TIMEOUT);
    for round in 0..MOST_ROUNDS {
        let jobs =
            positions.iter().cycle().skip(round * PAIRS_A_ROUND).take(PAIRS_A_ROUND).cloned().map(Job::pair);
        measurer.measure(&probe, ROUND_TIME, jobs, |played| {
            measured.is_same_play &= is_same_play(&played);
            if played.forfeits().next().is_some() {
                measured.has_forfeits = true;
                return ControlFlow::Break(());
            }
            sample.add(moves_a_second(&played));
            ControlFlow::Continue(())
        })?;
        measured.speed = sample.speed();
        if measured.has_forfeits
            || (round + 1 >= LEAST_ROUNDS && measured.speed.is_some_and(Speed::is_precise))
        {
            break;
        }
    }
    Ok(measured)
}
