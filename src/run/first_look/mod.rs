//! The gate's first look at both engines, which chooses how to test them.
//!
//! A clock is always fair, but slow and never the same twice. A short node limit can prove that two
//! engines play the same moves, but it cannot rank engines that differ: a pruning change that gains 25
//! Elo under a clock can lose 180 at 5,000 nodes. So whatever is not shown to be the same gets a clock.

mod clock_use;
mod limits;
mod play;
mod probe;
mod speed;

use std::time::Duration;

use probe::{Probe, is_same_play, node_limit};

use super::Cutoff;
use super::starts::Starts;
use crate::base::{Cause, Error};
use crate::formats::Opening;
use crate::model::gate::{ClockReason, DEFAULT_NODES, FirstLook, Method, Repeatability};
use crate::model::{DEFAULT_CLOCK, GateRules, Settings, Source};
use crate::referee::EngineLimits;

/// Under a shorter one, a gain that needs a long search, such as a new history table, may not show.
const QUICK_CLOCK: &str = "2+0.02";
/// So that a busy machine does not cost games.
const TIME_MARGIN: Duration = Duration::from_millis(100);
/// A limit that the user gave is lowered to these for the look, to keep it short.
const MOST_NODES: u64 = 20_000;
const MOST_DEPTH: u32 = 6;

fn clock(control: &str) -> EngineLimits {
    EngineLimits {
        tc: control.parse().ok(),
        time_margin: Some(TIME_MARGIN.into()),
        ..EngineLimits::default()
    }
}

/// Takes the first look of a new gate, and writes its choice into the settings.
pub(super) fn take(
    settings: &mut Settings,
    has_given_limit: bool,
    starts: &Starts,
    threads: usize,
    cutoff: Cutoff<'_>,
) -> Result<(), Error> {
    let Some(rules) = &mut settings.gate else { return Ok(()) };
    let deadline = settings.max_time.map(|limit| cutoff.began + limit.get());
    let probe = &mut Probe::new(settings.setup.clone(), threads, cutoff.stop, deadline);
    let mut look = FirstLook {
        method: Method::GivenLimit,
        repeats: Repeatability::Unknown,
        speed: None,
        fault: None,
        base_failures: Vec::new(),
    };
    if has_given_limit {
        look.repeats = check_given_limit(probe, starts)?;
    } else {
        look.method = choose(probe, starts, rules, &mut look)?;
        set_limits(probe, starts, &look.method)?;
        look.fault = candidates_fault(probe);
    }
    look.base_failures = probe.failures[1].keys().copied().collect();
    settings.setup.engines = std::mem::take(&mut probe.setup.engines);
    rules.first_look = Some(look);
    Ok(())
}

/// The limit stays as it is, so all that is left to choose is whether to restart the engines.
fn check_given_limit(probe: &mut Probe<'_>, starts: &Starts) -> Result<Repeatability, Error> {
    if probe.setup.is_timed() {
        return Ok(Repeatability::Unknown);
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
            if repeats == Repeatability::Unknown {
                play::set_restarts(probe, [true; 2]);
            }
            Ok(repeats)
        }
        _ => Ok(Repeatability::Unknown),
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
        let ignoring = probe.names_where(obeys.map(|obeys| !obeys));
        return Ok(Method::Clock(ClockReason::IgnoresNodes(ignoring)));
    }
    look.repeats = play::check_repeats(probe, [node_limit(DEFAULT_NODES); 2], starts)?;
    match look.repeats {
        Repeatability::Unknown => return NO_TIME,
        Repeatability::No(_) => return Ok(Method::Clock(ClockReason::DoesNotRepeat)),
        Repeatability::Yes | Repeatability::OnlyAfterRestart(_) => {}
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
    let positions = play::positions(&pairs);
    if pairs.iter().all(is_same_play) {
        return compare_same_play(probe, &positions, rules, look);
    }
    if rules.max_slowdown.is_some() {
        look.speed = speed::measure(probe, &positions)?.speed;
    }
    let are_built_in =
        probe.setup.engines.iter().all(|engine| matches!(engine.source, Source::Builtin { .. }));
    Ok(if are_built_in { Method::EqualNodes } else { Method::Clock(ClockReason::PlayDiffers) })
}

/// Compares the speed, and the use of a clock, of engines that play the same moves.
fn compare_same_play(
    probe: &mut Probe<'_>,
    positions: &[Opening],
    rules: &GateRules,
    look: &mut FirstLook,
) -> Result<Method, Error> {
    let measured = speed::measure(probe, positions)?;
    if measured.has_forfeits {
        return Ok(Method::Clock(ClockReason::ForfeitsInLongSearches));
    }
    look.speed = measured.speed;
    let speed = match measured.speed {
        _ if !measured.is_same_play => return Ok(Method::Clock(ClockReason::OnlyLongSearchesDiffer)),
        Some(speed) if speed.is_surely_slower(rules.slowdown_of_same_play()) => {
            return Ok(Method::SlowerPlay);
        }
        Some(speed) if speed.is_precise() => speed.difference(),
        _ => return Ok(Method::Clock(ClockReason::SpeedUnclear)),
    };
    // Where the same moves are not enough to pass, only a gain in speed can make the candidate win.
    if rules.identical_pairs == 0 && speed.is_some() {
        return Ok(Method::Clock(ClockReason::SpeedDiffers));
    }
    Ok(clock_use::compare(probe, positions, speed.unwrap_or(1.0))?.map_or(Method::SamePlay, Method::Clock))
}

/// What the base does too is not the candidate's doing.
fn candidates_fault(probe: &Probe<'_>) -> Option<String> {
    let [candidate, base] = &probe.failures;
    candidate.iter().find(|(kind, _)| !base.contains_key(kind)).map(|(_, how)| how.clone())
}

/// Both engines have the default node limit until now.
fn set_limits(probe: &mut Probe<'_>, starts: &Starts, method: &Method) -> Result<(), Error> {
    match method {
        Method::Clock(_) => {
            let can_be_quick = limits::base_can_use(probe, clock(QUICK_CLOCK), &starts.opening(0))?;
            let chosen = clock(if can_be_quick { QUICK_CLOCK } else { DEFAULT_CLOCK });
            for engine in &mut probe.setup.engines {
                engine.limits = EngineLimits { nodes: None, ..engine.limits }.or(chosen);
            }
        }
        // One pair that differs undoes `identical`, and a rare leak does not show in ten.
        Method::SamePlay => {
            play::set_restarts(probe, [true; 2]);
        }
        _ => {}
    }
    Ok(())
}
