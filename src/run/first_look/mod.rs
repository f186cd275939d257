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
use crate::formats::Opening;
use crate::model::gate::{ClockReason, DEFAULT_NODES, FirstLook, Method, Repeats};
use crate::model::{DEFAULT_CLOCK, GateRules, Played, Settings};
use crate::referee::EngineLimits;

/// Under a shorter one, a gain that needs a long search, such as a new history table, may not show.
const QUICK_CLOCK: &str = "2+0.02";
/// So that a busy machine does not cost games.
const TIME_MARGIN: Duration = Duration::from_millis(100);
/// A limit that the user gave is lowered to these for the look, to keep it short.
const MOST_NODES: u64 = 20_000;
const MOST_DEPTH: u32 = 6;
/// Longer searches than the gate's, so that the pipe and the start of a search count for little.
const SPEED_NODES: u64 = 4 * DEFAULT_NODES;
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
    let mut look = FirstLook {
        method: Method::GivenLimit,
        repeats: Repeats::Unknown,
        speed: None,
        fault: None,
        base_failures: Vec::new(),
    };
    if rules.has_given_limit {
        look.repeats = check_given_limit(probe, starts)?;
    } else {
        look.method = choose(probe, starts, rules, &mut look)?;
        set_limits(probe, starts, &look)?;
        look.fault = candidates_fault(probe);
    }
    look.base_failures = probe.failures[1].keys().copied().collect();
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
        [false, false] => {
            let repeats = play::check_repeats(probe, lowered, starts)?;
            // Beside games that are too slow to check, a restart costs nothing.
            if repeats == Repeats::Unknown {
                play::set_restarts(probe, [true; 2]);
            }
            Ok(repeats)
        }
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
    if !obeys[1] {
        // The base cannot play under a node limit either, whichever way each shows it.
        probe.failures = Default::default();
    }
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
    if pairs.len() < FirstLook::PAIRS as usize {
        return NO_TIME;
    }
    compare(probe, &pairs, rules, look)
}

/// Compares the speed, and the use of a clock, of engines that can be tested under a node limit.
fn compare(
    probe: &mut Probe<'_>,
    pairs: &[Played],
    rules: &GateRules,
    look: &mut FirstLook,
) -> Result<Method, Error> {
    let (positions, is_same) = (play::positions(pairs), pairs.iter().all(is_same_play));
    let measured = speed::measure(probe, &positions, SPEED_NODES)?;
    if measured.has_forfeits {
        return Ok(Method::Clock(ClockReason::ForfeitsInLongSearches));
    }
    look.speed = measured.speed;
    let speed = match measured.speed {
        _ if is_same && !measured.is_same_play => {
            return Ok(Method::Clock(ClockReason::OnlyLongSearchesDiffer));
        }
        Some(speed) if is_same && speed.is_surely_slower(rules.slowdown_of_same_play()) => {
            return Ok(Method::SlowerPlay);
        }
        Some(speed) if speed.is_precise() => speed.difference(),
        _ => return Ok(Method::Clock(ClockReason::SpeedUnclear)),
    };
    if let Some(reason) = clock_use::compare(probe, &positions, is_same.then_some(speed.unwrap_or(1.0)))? {
        return Ok(Method::Clock(reason));
    }
    // Where the same moves are not enough to pass, only a gain in speed can make the candidate win.
    if is_same && (rules.identical_pairs > 0 || speed.is_none()) {
        return Ok(Method::SamePlay);
    }
    Ok(match (limits::keeps_nodes_closely(probe, &pairs[0].job.opening)?, speed) {
        (None, _) => Method::Clock(ClockReason::TooLittleTime),
        (Some([true, true]), Some(_)) => Method::ScaledNodes,
        (Some([true, true]), None) => Method::EqualNodes,
        (Some(_), None) if round_nodes_alike(probe, &positions)? => Method::EqualNodes,
        _ => Method::Clock(ClockReason::CoarseNodeLimit),
    })
}

/// Whether engines of equal speed also take equally long under the gate's own node limit.
fn round_nodes_alike(probe: &mut Probe<'_>, positions: &[Opening]) -> Result<bool, Error> {
    let speed = speed::measure(probe, positions, DEFAULT_NODES)?.speed;
    Ok(speed.is_some_and(|speed| speed.is_precise() && speed.difference().is_none()))
}

/// What the base does too is not the candidate's doing.
fn candidates_fault(probe: &Probe<'_>) -> Option<String> {
    let [candidate, base] = &probe.failures;
    candidate.iter().find(|(kind, _)| !base.contains_key(kind)).map(|(_, how)| how.clone())
}

/// Both engines have the default node limit until now.
fn set_limits(probe: &mut Probe<'_>, starts: &Starts, look: &FirstLook) -> Result<(), Error> {
    match (&look.method, look.speed) {
        (Method::Clock(_), _) => {
            let can_be_quick = limits::base_can_use(probe, clock(QUICK_CLOCK), &starts.opening(0))?;
            let chosen = clock(if can_be_quick { QUICK_CLOCK } else { DEFAULT_CLOCK });
            for engine in &mut probe.setup.engines {
                engine.limits = EngineLimits { nodes: None, ..engine.limits }.or(chosen);
            }
        }
        (Method::ScaledNodes, Some(speed)) => {
            let steps = (speed.ratio * (DEFAULT_NODES / NODE_STEP) as f64).round().max(1.0);
            probe.setup.engines[0].limits.nodes = Some(steps as u64 * NODE_STEP);
        }
        // One pair that differs undoes `identical`, and a rare leak does not show in ten.
        (Method::SamePlay, _) => {
            play::set_restarts(probe, [true; 2]);
        }
        _ => {}
    }
    Ok(())
}
