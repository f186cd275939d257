//! The gate's first look at both engines, which chooses how to test them.
//!
//! A clock is always fair, but slow and never the same twice. So it looks for proof that a node limit
//! is fair too, and chooses a clock wherever that proof is lacking.

mod clock_use;
mod limits;
mod play;
mod probe;
mod speed;

use std::time::Duration;

use probe::{Probe, is_same_play, node_limit};

use super::Preparation;
use super::starts::Starts;
use crate::base::{Cause, Error};
use crate::model::gate::{ClockReason, DEFAULT_NODES, FirstLook, Method, Repeats};
use crate::model::{DEFAULT_CLOCK, GateRules, Settings};
use crate::referee::EngineLimits;

const QUICK_CLOCK: &str = "1+0.01";
/// So that a busy machine does not cost games.
const TIME_MARGIN: Duration = Duration::from_millis(100);
/// A limit that the user gave is lowered to these for the look, to keep it short.
const MOST_NODES: u64 = 20_000;
const MOST_DEPTH: u32 = 6;
/// A scaled node limit is a multiple of this, since the speed is known to about 1%.
const NODE_STEP: u64 = DEFAULT_NODES / 100;

fn clock(control: &str) -> EngineLimits {
    EngineLimits {
        tc: control.parse().ok(),
        time_margin: Some(TIME_MARGIN.into()),
        ..EngineLimits::default()
    }
}

/// Takes the first look if the settings ask for one, and writes its choice into them.
pub(super) fn settle(
    settings: &mut Settings,
    starts: &Starts,
    threads: usize,
    preparation: Preparation<'_>,
) -> Result<(), Error> {
    let Some(rules) = settings.gate.as_mut().filter(|rules| rules.wants_first_look) else { return Ok(()) };
    let deadline = settings.max_time.map(|limit| preparation.began + limit.get());
    let probe = &mut Probe::new(settings.setup.clone(), threads, preparation.stop, deadline);
    let mut look =
        FirstLook { method: Method::GivenLimit, repeats: Repeats::Unknown, speed: None, fault: None };
    if rules.has_given_limit {
        look.repeats = check_given_limit(probe, starts)?;
    } else {
        look.method = choose(probe, starts, rules, &mut look)?;
        set_limits(probe, starts, &look)?;
        look.fault = candidates_fault(probe);
    }
    settings.setup.engines = std::mem::take(&mut probe.setup.engines);
    rules.first_look = Some(look);
    Ok(())
}

/// The limit stays as it is, so all that is left to choose is whether to restart the engines.
fn check_given_limit(probe: &mut Probe<'_>, starts: &Starts) -> Result<Repeats, Error> {
    if probe.setup.is_timed() {
        return Ok(Repeats::Unknown);
    }
    let lowered = [0, 1].map(|engine| probe.setup.engines[engine].limits).map(|limits| EngineLimits {
        nodes: limits.nodes.map(|nodes| nodes.min(MOST_NODES)),
        soft_nodes: limits.soft_nodes.map(|nodes| nodes.min(MOST_NODES)),
        depth: limits.depth.map(|depth| depth.min(MOST_DEPTH)),
        ..limits
    });
    match limits::stalls(probe, lowered, &starts.opening(0))? {
        [true, true] => {
            Err(Cause::NeitherObeysLimit { limit: probe.setup.engines[0].limits.to_string() }.input())
        }
        [false, false] => play::check_repeats(probe, lowered, starts),
        _ => Ok(Repeats::Unknown),
    }
}

/// Asks its questions in turn, the cheapest first, and notes what it learns in `look`.
fn choose(
    probe: &mut Probe<'_>,
    starts: &Starts,
    rules: &GateRules,
    look: &mut FirstLook,
) -> Result<Method, Error> {
    const NO_TIME: Result<Method, Error> = Ok(Method::Clock(ClockReason::TooLittleTime));
    let opening = starts.opening(0);
    let Some(obeys) = limits::obeys_nodes(probe, &opening)? else { return NO_TIME };
    if candidates_fault(probe).is_some() {
        return Ok(Method::Fault);
    }
    if obeys != [true; 2] {
        let names =
            probe.setup.names().into_iter().zip(obeys).filter_map(|(name, obeys)| (!obeys).then_some(name));
        return Ok(Method::Clock(ClockReason::IgnoresNodes(names.collect())));
    }
    look.repeats = play::check_repeats(probe, [node_limit(DEFAULT_NODES); 2], starts)?;
    match look.repeats {
        Repeats::Unknown => return NO_TIME,
        Repeats::No(_) => return Ok(Method::Clock(ClockReason::DoesNotRepeat)),
        Repeats::Yes | Repeats::OnlyAfterRestart(_) => {}
    }
    if probe.setup.engines[0].is_same_as(&probe.setup.engines[1]) {
        return Ok(Method::SamePlay);
    }

    let pairs = play::first_pairs(probe, starts, &mut look.repeats)?;
    if candidates_fault(probe).is_some() {
        return Ok(Method::Fault);
    }
    let positions = play::positions(&pairs);
    let Some(measured) = speed::measure(probe, &positions)? else { return NO_TIME };
    let (speed, is_same) = (*look.speed.insert(measured.speed), pairs.iter().all(is_same_play));
    if is_same && !measured.is_same_play {
        return Ok(Method::Clock(ClockReason::OnlyLongSearchesDiffer));
    }
    if is_same && speed.is_surely_slower(rules.slowdown_of_same_play()) {
        return Ok(Method::SlowerPlay);
    }
    match clock_use::is_alike(probe, &positions, is_same.then(|| speed.difference().unwrap_or(1.0)))? {
        None => return NO_TIME,
        Some(false) => return Ok(Method::Clock(ClockReason::ClockUseDiffers)),
        Some(true) => {}
    }
    // Where the same moves are not enough to pass, only a gain in speed can make the candidate win.
    if is_same && (rules.identical_pairs > 0 || speed.difference().is_none()) {
        return Ok(Method::SamePlay);
    }
    Ok(match (limits::keeps_nodes_closely(probe, &opening)?, speed.difference()) {
        (None, _) => return NO_TIME,
        (Some([candidate, base]), None) if candidate == base => Method::EqualNodes,
        (Some([true, true]), Some(_)) => Method::ScaledNodes,
        _ => Method::Clock(ClockReason::CoarseNodeLimit),
    })
}

/// What the base does too is not the candidate's doing.
fn candidates_fault(probe: &Probe<'_>) -> Option<String> {
    probe.failures[0].clone().filter(|_| probe.failures[1].is_none())
}

/// Both engines have the default node limit until now.
fn set_limits(probe: &mut Probe<'_>, starts: &Starts, look: &FirstLook) -> Result<(), Error> {
    match (&look.method, look.speed) {
        (Method::Clock(_), _) => {
            let is_too_quick = limits::base_loses_on_time(probe, clock(QUICK_CLOCK), &starts.opening(0))?;
            let chosen = clock(if is_too_quick { DEFAULT_CLOCK } else { QUICK_CLOCK });
            for engine in &mut probe.setup.engines {
                engine.limits = EngineLimits { nodes: None, ..engine.limits }.or(chosen);
            }
        }
        (Method::ScaledNodes, Some(speed)) => {
            let steps = (speed.ratio * (DEFAULT_NODES / NODE_STEP) as f64).round().max(1.0);
            probe.setup.engines[0].limits.nodes = Some(steps as u64 * NODE_STEP);
        }
        _ => {}
    }
    Ok(())
}
