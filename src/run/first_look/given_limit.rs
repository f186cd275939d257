//! Preparing the look at a limit that the user gave.

use super::measurer::Measurer;
use super::{limits, repeats};
use crate::base::{Cause, Error};
use crate::model::gate::{DEFAULT_NODES, Repeatability};
use crate::referee::EngineLimits;
use crate::run::starts::Starts;

/// The user's limit is lowered to these for the look, to keep it short.
const MOST_NODES: u64 = 20_000;
const MOST_DEPTH: u32 = 6;

/// Refuses a limit that neither engine obeys, and finds out whether they must be restarted. The look goes on under
/// a lower one.
pub(super) fn check(measurer: &mut Measurer<'_>, starts: &Starts) -> Result<Repeatability, Error> {
    if measurer.gate.setup.is_timed() {
        return Ok(Repeatability::Unknown);
    }
    let given = measurer.limits();
    let lowered = |most_nodes: u64| {
        given.map(|limits| EngineLimits {
            nodes: limits.nodes.map(|nodes| nodes.min(most_nodes)),
            soft_nodes: limits.soft_nodes.map(|nodes| nodes.min(most_nodes)),
            depth: limits.depth.map(|depth| depth.min(MOST_DEPTH)),
            ..limits
        })
    };
    for (engine, limits) in measurer.gate.setup.engines.iter_mut().zip(lowered(DEFAULT_NODES)) {
        engine.limits = limits;
    }
    match limits::stalls(measurer, lowered(MOST_NODES), &starts.opening(0))? {
        [true, true] => Err(Cause::NeitherObeysLimit { limit: given[0].to_string() }.input()),
        [false, false] => {
            let repeats = repeats::check_repeats(measurer, lowered(MOST_NODES), starts)?;
            // Beside games that are too slow to check, a restart costs nothing.
            if repeats == Repeatability::Unknown {
                repeats::set_restarts(measurer, [true; 2]);
            }
            Ok(repeats)
        }
        _ => Ok(Repeatability::Unknown),
    }
}
