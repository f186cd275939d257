//! Short games of an engine against itself, to learn what this machine does with it.

use std::time::Duration;

use crate::base::Error;
use crate::chess::Position;
use crate::formats::Opening;
use crate::model::{Job, Setup};
use crate::referee::{Adjudication, EngineLimits, Fault, GameRecord, Termination};
use crate::workers::{LocalWorkforce, Workforce};

/// The base engine's nodes a second with `threads` games at once, if it reports nodes.
pub(super) fn base_speed(setup: &Setup, threads: usize) -> Result<Option<f64>, Error> {
    let games = play(setup, setup.engines.len() - 1, (Duration::from_millis(100), 6), threads)?;
    let counted = games
        .iter()
        .flat_map(|game| &game.plies)
        .filter_map(|ply| Some((ply.nodes? as f64, ply.time.as_secs_f64())));
    let (nodes, seconds) = counted.fold((0.0, 0.0), |sums, ply| (sums.0 + ply.0, sums.1 + ply.1));
    // Fewer nodes than this are no search, and their rate would be that of the pipe.
    Ok((nodes >= 100.0 && seconds > 0.0).then(|| nodes / seconds))
}

/// An engine that is built for another processor, or lacks a file, often starts well and dies only
/// when it searches. Says which engine did, and how.
pub(super) fn first_crash(setup: &Setup) -> Result<Option<(&str, Fault)>, Error> {
    for (place, engine) in
        setup.engines.iter().enumerate().filter(|(_, engine)| engine.source.program().is_some())
    {
        if let Some(fault) = play(setup, place, (Duration::from_millis(10), 1), 1)?.iter().find_map(crash) {
            return Ok(Some((&engine.name, fault.clone())));
        }
    }
    Ok(None)
}

/// How an engine died in this game, if one did.
pub(super) fn crash(game: &GameRecord) -> Option<&Fault> {
    game.outcome.fault.as_ref().filter(|_| game.outcome.termination == Termination::Crash)
}

fn play(
    setup: &Setup,
    engine: usize,
    (move_time, moves): (Duration, u32),
    threads: usize,
) -> Result<Vec<GameRecord>, Error> {
    let mut setup = setup.clone();
    let time_margin = Some(Duration::from_secs(2).into());
    setup.engines[engine].limits =
        EngineLimits { st: Some(move_time.into()), time_margin, ..EngineLimits::default() };
    setup.rules.adjudication = Adjudication { max_moves: Some(moves), ..Adjudication::default() };
    let opening = Opening { number: 0, start: Position::usual_start(setup.variant), moves: Vec::new() };
    let mut workforce = LocalWorkforce::start(setup, threads, Default::default())?;
    for index in 0..threads as u64 {
        workforce.submit(Job::new(index, opening.clone(), [[engine; 2]]));
    }
    let mut games = Vec::new();
    while games.len() < threads {
        games.extend(workforce.collect(Duration::from_secs(1))?.into_iter().flat_map(|played| played.games));
    }
    Ok(games)
}
