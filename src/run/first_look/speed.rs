//! The candidate's speed over the base's, from the time that each takes under one node limit.
//!
//! Reported node counts are not used, since most engines give only that of their last whole iteration.

use std::ops::ControlFlow;
use std::time::Duration;

use super::probe::{Probe, forfeits, is_same_play, moves_and_seconds, node_limit, pair};
use crate::base::{Error, Seconds};
use crate::formats::Opening;
use crate::model::gate::{DEFAULT_NODES, Speed};
use crate::stats::SpeedSample;

/// Longer searches than the gate's, so that the pipe and the start of a search count for little.
const NODES: u64 = 4 * DEFAULT_NODES;
const MOVES: u32 = 3;
const STALL_TIMEOUT: Seconds = Seconds::whole(15);
/// Each round starts new processes, since where one lies in memory alters its speed.
const LEAST_ROUNDS: usize = 4;
/// A busy machine needs more rounds for a precise figure.
const MOST_ROUNDS: usize = 16;
const ROUND_TIME: Duration = Duration::from_millis(2500);
const PAIRS_A_ROUND: usize = 25;

pub(super) struct Measured {
    /// `None` if the time ran out too soon.
    pub(super) speed: Option<Speed>,
    pub(super) is_same_play: bool,
    pub(super) has_forfeits: bool,
}

pub(super) fn measure(probe: &mut Probe<'_>, positions: &[Opening]) -> Result<Measured, Error> {
    let mut measured = Measured { speed: None, is_same_play: true, has_forfeits: false };
    let (mut sample, mut setup) = (SpeedSample::default(), probe.short_games([node_limit(NODES); 2], MOVES));
    setup.rules.stall_timeout = setup.rules.stall_timeout.min(STALL_TIMEOUT);
    for round in 0..MOST_ROUNDS {
        let jobs =
            positions.iter().cycle().skip(round * PAIRS_A_ROUND).take(PAIRS_A_ROUND).cloned().map(pair);
        probe.measure(setup.clone(), ROUND_TIME, jobs, |played| {
            measured.is_same_play &= is_same_play(&played);
            if forfeits(&played).next().is_some() {
                measured.has_forfeits = true;
                return ControlFlow::Break(());
            }
            sample.add(moves_and_seconds(&played));
            ControlFlow::Continue(())
        })?;
        measured.speed =
            sample.ratio().zip(sample.interval()).map(|(ratio, interval)| Speed { ratio, interval });
        if measured.has_forfeits
            || (round + 1 >= LEAST_ROUNDS && measured.speed.is_some_and(Speed::is_precise))
        {
            break;
        }
    }
    Ok(measured)
}
