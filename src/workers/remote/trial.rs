//! Short games of an engine against itself, to learn what this machine does with it.

use std::time::Duration;

use super::speed::{MEASURED_MOVES, nodes_a_second};
use crate::base::{Error, os};
use crate::chess::Position;
use crate::formats::Opening;
use crate::model::{GameSettings, HomeMachine, Job, Played};
use crate::referee::{EngineLimits, Fault, GameRecord, Termination};
use crate::workers::Probe;

/// Each gives a move about 40 ms.
const SPEED_CLOCK: &str = "0.8+0.02";
const SPEED_MOVE_TIME: Duration = Duration::from_millis(40);
/// An engine that crashes now and then must not make a sound machine refuse it.
const CRASH_TRIES: usize = 3;

pub(super) fn usual_start(setup: &GameSettings) -> Opening {
    Opening { number: 0, start: Position::usual_start(setup.variant), moves: Vec::new() }
}

fn timed(limits: EngineLimits) -> EngineLimits {
    EngineLimits { time_margin: Some(Duration::from_secs(2).into()), ..limits }
}

/// The base engine's nodes a second with `threads` games at once, if it reports nodes.
pub(crate) fn base_speed(
    setup: &GameSettings,
    openings: &[Opening],
    threads: usize,
) -> Result<Option<f64>, Error> {
    let base = setup.engines.len() - 1;
    // The run's kind of limit, since a search that is cut off may not report its last nodes.
    let limits = match setup.engines[base].limits {
        limits if limits.st.is_some() => {
            EngineLimits { st: Some(SPEED_MOVE_TIME.into()), tc: None, ..limits }
        }
        limits => EngineLimits { tc: SPEED_CLOCK.parse().ok(), ..limits },
    };
    let played = play(setup, base, (timed(limits), MEASURED_MOVES as u32), openings, threads)?;
    Ok(nodes_a_second(base, played.iter().map(|played| (&played.job, &played.games[..]))))
}

/// For others to compare themselves with.
pub(crate) fn this_machine(setup: &GameSettings, reference_nps: Option<f64>) -> Result<HomeMachine, Error> {
    Ok(HomeMachine {
        reference_nps: reference_nps.filter(|_| setup.is_timed()),
        crashes_in_trial: first_crash(setup)?.is_some(),
        platform: os::platform(),
        cpu_features: os::cpu_features(),
    })
}

/// An engine that is built for another processor, or lacks a file, often starts well and dies only
/// when it searches. Says which engine does so each time, and how.
pub(super) fn first_crash(setup: &GameSettings) -> Result<Option<(&str, Fault)>, Error> {
    let limits =
        timed(EngineLimits { st: Some(Duration::from_millis(10).into()), ..EngineLimits::default() });
    'engines: for (place, engine) in
        setup.engines.iter().enumerate().filter(|(_, engine)| engine.source.bundle().is_some())
    {
        let mut fault = None;
        for _ in 0..CRASH_TRIES {
            fault = crash(&play(setup, place, (limits, 1), &[usual_start(setup)], 1)?[0].games[0]).cloned();
            if fault.is_none() {
                continue 'engines;
            }
        }
        return Ok(fault.map(|fault| (&*engine.name, fault)));
    }
    Ok(None)
}

/// How an engine died in this game, if one did.
pub(super) fn crash(game: &GameRecord) -> Option<&Fault> {
    game.outcome.fault.as_ref().filter(|_| game.outcome.termination == Termination::Crash)
}

/// One game from each opening, and more if that leaves some of the `threads` idle.
fn play(
    setup: &GameSettings,
    engine: usize,
    (limits, moves): (EngineLimits, u32),
    openings: &[Opening],
    threads: usize,
) -> Result<Vec<Played>, Error> {
    let openings = openings.iter().cycle().take(threads.max(openings.len()));
    let probe = Probe { threads, ..Probe::new(setup) }.short_games(&[limits], moves);
    probe.play(openings.map(|opening| Job::against_itself(engine, opening.clone())))
}
