//! The candidate's speed over the base's, from the time that each takes under one node limit.
//!
//! Reported node counts are not used, since most engines give only that of their last whole iteration.

use std::ops::ControlFlow;
use std::time::Duration;

use super::probe::{Probe, forfeits, is_same_play, moves_and_seconds, node_limit, pair};
use crate::base::Error;
use crate::formats::Opening;
use crate::model::gate::{DEFAULT_NODES, Speed};
use crate::stats::SpeedSample;

/// Longer searches than the gate's, so that the pipe and the start of a search count for little.
const NODES: u64 = 4 * DEFAULT_NODES;
const MOVES: u32 = 3;
/// Each round starts new processes, since where one lies in memory alters its speed.
const ROUNDS: usize = 4;
const ROUND_TIME: Duration = Duration::from_millis(2500);
const PAIRS_A_ROUND: usize = 25;
const LEAST_PAIRS: usize = 4;

pub(super) struct Measured {
    pub(super) speed: Speed,
    pub(super) is_same_play: bool,
}

/// `None` if the time ran out too soon.
pub(super) fn measure(probe: &mut Probe<'_>, positions: &[Opening]) -> Result<Option<Measured>, Error> {
    let (mut sample, mut pairs, mut is_same) = (SpeedSample::default(), 0, true);
    for round in 0..ROUNDS {
        let jobs =
            positions.iter().cycle().skip(round * PAIRS_A_ROUND).take(PAIRS_A_ROUND).cloned().map(pair);
        // A slow engine gets more time, in which to play its share of the least number of pairs.
        let time = if pairs < round * LEAST_PAIRS / ROUNDS { 4 * ROUND_TIME } else { ROUND_TIME };
        probe.measure(probe.short_games([node_limit(NODES); 2], MOVES), time, jobs, |played| {
            is_same &= is_same_play(&played);
            if forfeits(&played).next().is_none() {
                sample.add(moves_and_seconds(&played));
                pairs += 1;
            }
            ControlFlow::Continue(())
        })?;
    }
    let speed = sample.ratio().zip(sample.interval()).filter(|_| pairs >= LEAST_PAIRS);
    Ok(speed.map(|(ratio, interval)| Measured { speed: Speed { ratio, interval }, is_same_play: is_same }))
}
