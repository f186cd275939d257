//! The gate's first look at both engines, which chooses how to test them.
//!
//! A clock is always fair, but slow and never the same twice. A short node limit can prove that two
//! engines play the same moves, but it cannot rank engines that differ: a pruning change that gains 25
//! Elo under a clock can lose 180 at 5,000 nodes. So whatever is not shown to be the same gets a clock.

mod clock_use;
mod limits;
mod measurer;
mod play;
mod rules;
mod speed;

use std::time::Duration;

use measurer::{Measurer, is_same_play, node_limit};
use rules::{Findings, Question};

use super::Cutoff;
use super::starts::Starts;
use crate::base::{Cause, Error};
use crate::formats::Opening;
use crate::model::gate::{DEFAULT_NODES, FirstLook, Method, Repeatability};
use crate::model::{DEFAULT_CLOCK, Settings, Source};
use crate::referee::EngineLimits;
use crate::workers::Probe;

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

fn names_where(names: &[String], flags: [bool; 2]) -> Vec<String> {
    names.iter().zip(flags).filter(|(_, is_set)| *is_set).map(|(name, _)| name.clone()).collect()
}

/// Takes the first look of a new gate, and writes its choice into the settings.
pub(super) fn take(
    settings: &mut Settings,
    has_given_limit: bool,
    requires_clock: bool,
    starts: &Starts,
    threads: usize,
    cutoff: Cutoff<'_>,
) -> Result<(), Error> {
    let (Some(rules), setup) = (&mut settings.gate, &mut settings.setup) else { return Ok(()) };
    let deadline = settings.max_time.map(|limit| cutoff.began + limit.get());
    let measurer =
        &mut Measurer::new(Probe { deadline, stop: Some(cutoff.stop), ..Probe::new(setup) }, threads);
    let mut found = Findings {
        names: setup.names(),
        has_given_limit,
        are_same_engine: setup.engines[0].is_same_as(&setup.engines[1]),
        are_built_in: setup.engines.iter().all(|engine| matches!(engine.source, Source::Builtin { .. })),
        is_linked: [0, 1].map(|engine| matches!(setup.engines[engine].source, Source::Custom { .. })),
        obeys_clock: requires_clock.then_some([true; 2]),
        ..Findings::default()
    };
    let mut positions = Vec::new();
    let method = loop {
        match found.choose(rules) {
            Ok(method) => break method,
            Err(question) => answer(question, &mut found, &mut positions, measurer, starts)?,
        }
    };
    set_limits(measurer, starts, &method)?;
    rules.first_look = Some(FirstLook {
        method,
        repeats: found.repeats.unwrap_or(Repeatability::Unknown),
        speed: found.speed.and_then(|measured| measured.speed),
        fault: measurer.candidates_fault().filter(|_| !has_given_limit),
        base_failures: measurer.failures[1].keys().copied().collect(),
    });
    setup.engines = std::mem::take(&mut measurer.gate.setup.engines);
    Ok(())
}

/// Takes one measurement. The first pairs supply the `positions` for those that follow.
fn answer(
    question: Question,
    found: &mut Findings,
    positions: &mut Vec<Opening>,
    measurer: &mut Measurer<'_>,
    starts: &Starts,
) -> Result<(), Error> {
    let (opening, own_limits) =
        (starts.opening(0), [0, 1].map(|engine| measurer.gate.setup.engines[engine].limits));
    match question {
        Question::ObeysClock => {
            let obeys = |engine: usize| {
                Ok::<_, Error>(!found.is_linked[engine] || limits::obeys_clock(measurer, engine, &opening)?)
            };
            found.obeys_clock = Some([obeys(0)?, obeys(1)?]);
        }
        Question::ObeysNodes => {
            found.obeys_nodes = limits::obeys_nodes(measurer, &opening)?;
            if let Some([_, false]) = found.obeys_nodes {
                // The base cannot play under a node limit either, whichever way each shows it.
                measurer.failures = Default::default();
            }
            found.is_out_of_time = found.obeys_nodes.is_none();
            found.has_fault = !found.is_out_of_time && measurer.candidates_fault().is_some();
        }
        Question::Repeats if found.has_given_limit => {
            found.repeats = Some(check_given_limit(measurer, own_limits, starts)?)
        }
        Question::Repeats => {
            found.repeats = Some(play::check_repeats(measurer, [node_limit(DEFAULT_NODES); 2], starts)?)
        }
        Question::PlaysAlike => {
            let pairs = play::first_pairs(measurer, starts, &mut found.repeats)?;
            found.has_fault = measurer.candidates_fault().is_some();
            found.is_out_of_time = pairs.len() < FirstLook::PAIRS as usize;
            found.is_same_play = Some(pairs.iter().all(is_same_play));
            *positions = play::positions(&pairs);
        }
        Question::Speed => {
            let limits = if found.has_given_limit { own_limits } else { [node_limit(speed::NODES); 2] };
            found.speed = Some(speed::measure(measurer, limits, positions)?);
        }
        Question::ClockUse(speed) => found.clock_use = Some(clock_use::compare(measurer, positions, speed)?),
    }
    Ok(())
}

/// Refuses a limit that neither engine obeys, and finds out whether they must be restarted.
fn check_given_limit(
    measurer: &mut Measurer<'_>,
    given: [EngineLimits; 2],
    starts: &Starts,
) -> Result<Repeatability, Error> {
    if measurer.gate.setup.is_timed() {
        return Ok(Repeatability::Unknown);
    }
    let lowered = given.map(|limits| EngineLimits {
        nodes: limits.nodes.map(|nodes| nodes.min(MOST_NODES)),
        soft_nodes: limits.soft_nodes.map(|nodes| nodes.min(MOST_NODES)),
        depth: limits.depth.map(|depth| depth.min(MOST_DEPTH)),
        ..limits
    });
    match limits::stalls(measurer, lowered, &starts.opening(0))? {
        [true, true] => Err(Cause::NeitherObeysLimit { limit: given[0].to_string() }.input()),
        [false, false] => {
            let repeats = play::check_repeats(measurer, lowered, starts)?;
            // Beside games that are too slow to check, a restart costs nothing.
            if repeats == Repeatability::Unknown {
                play::set_restarts(measurer, [true; 2]);
            }
            Ok(repeats)
        }
        _ => Ok(Repeatability::Unknown),
    }
}

/// Until now both engines have the default node limit, or the given limit.
fn set_limits(measurer: &mut Measurer<'_>, starts: &Starts, method: &Method) -> Result<(), Error> {
    match method {
        Method::Clock(_) => {
            let can_be_quick = limits::base_can_use(measurer, clock(QUICK_CLOCK), &starts.opening(0))?;
            let chosen = clock(if can_be_quick { QUICK_CLOCK } else { DEFAULT_CLOCK });
            for engine in &mut measurer.gate.setup.engines {
                engine.limits = EngineLimits { nodes: None, ..engine.limits }.or(chosen);
            }
        }
        // One pair that differs undoes `identical`, and a rare leak does not show in ten.
        Method::SamePlay => {
            play::set_restarts(measurer, [true; 2]);
        }
        _ => {}
    }
    Ok(())
}
