//! Whether the engines keep to a node limit, and to a quick clock.

use super::clock_use::INSTANT;
use super::probe::{Probe, against_itself, forfeits, moves_and_seconds, node_limit, plies_by};
use crate::base::{Error, Seconds};
use crate::formats::Opening;
use crate::model::gate::DEFAULT_NODES;
use crate::model::{GameSettings, Played};
use crate::referee::{EngineLimits, Ply, Termination};
use crate::run::engine_warnings::ignored_limit;

/// An engine that does not know `go nodes` searches until it is stopped.
const STALL_TIMEOUT: Seconds = Seconds::whole(3);
/// Ten times the nodes must give this much more search. Some engines count only every few thousand.
const LEAST_GROWTH: f64 = 1.5;

/// Each engine's game against itself, or `None` if the time ran out.
fn each_alone(
    probe: &mut Probe<'_>,
    setup: GameSettings,
    opening: &Opening,
) -> Result<Option<[Played; 2]>, Error> {
    let jobs = [0, 1].map(|engine| against_itself(engine, opening.clone()));
    Ok(probe.play(setup, probe.threads, jobs.into())?.try_into().ok())
}

fn stalled(played: &Played) -> bool {
    forfeits(played).any(|(_, game)| game.outcome.termination == Termination::Stall)
}

/// By engine: whether its search ends at a node limit, and grows with it.
pub(super) fn obeys_nodes(probe: &mut Probe<'_>, opening: &Opening) -> Result<Option<[bool; 2]>, Error> {
    let mut play = |nodes| {
        let mut setup = probe.short_games([node_limit(nodes); 2], 6);
        setup.rules.stall_timeout = setup.rules.stall_timeout.min(STALL_TIMEOUT);
        each_alone(probe, setup, opening)
    };
    let Some(short) = play(DEFAULT_NODES / 10)? else { return Ok(None) };
    if short.iter().all(stalled) {
        return Ok(Some([false; 2]));
    }
    let Some(long) = play(DEFAULT_NODES)? else { return Ok(None) };
    Ok(Some([0, 1].map(|engine| {
        let [short, long] = [&short[engine], &long[engine]];
        let reports_nodes = plies_by(engine, long).any(|ply| ply.nodes.is_some());
        let effort =
            |ply: &Ply| if reports_nodes { ply.nodes.unwrap_or(0) as f64 } else { ply.time.as_secs_f64() };
        let mean = |played: &Played| {
            plies_by(engine, played).map(effort).sum::<f64>() / played.games[0].plies.len().max(1) as f64
        };
        !stalled(short)
            && !stalled(long)
            && mean(long) > LEAST_GROWTH * mean(short)
            && ignored_limit(&node_limit(DEFAULT_NODES), long.games[0].plies.iter()).is_none()
    })))
}

/// By engine: whether it gives no move under these limits, within the user's own timeout.
pub(super) fn stalls(
    probe: &mut Probe<'_>,
    limits: [EngineLimits; 2],
    opening: &Opening,
) -> Result<[bool; 2], Error> {
    let games = each_alone(probe, probe.short_games(limits, 1), opening)?;
    Ok(games.map_or([false; 2], |games| games.each_ref().map(stalled)))
}

/// Whether the base can play under this clock. An engine in a slow language may lose on time, and one
/// that keeps a large reserve may not search at all.
pub(super) fn base_can_use(
    probe: &mut Probe<'_>,
    clock: EngineLimits,
    opening: &Opening,
) -> Result<bool, Error> {
    let played =
        probe.play(probe.short_games([clock; 2], 30), 1, vec![against_itself(1, opening.clone())])?;
    Ok(played.iter().all(|game| {
        let (moves, seconds) = moves_and_seconds(game)[1];
        seconds >= INSTANT * moves
            && forfeits(game).all(|(_, game)| game.outcome.termination != Termination::TimeForfeit)
    }))
}
