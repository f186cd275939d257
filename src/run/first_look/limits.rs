//! Whether the engines keep to a node limit, to a depth, and to a clock.

use super::clock_use::INSTANT;
use super::measurer::{Measurer, cap_stall_timeout, depth_limit, moves_a_second, node_limit};
use crate::base::{Error, Seconds};
use crate::formats::Opening;
use crate::model::gate::DEFAULT_NODES;
use crate::model::{Job, Played};
use crate::referee::{EngineLimits, Ply, Termination};
use crate::run::engine_warnings::ignored_limit;
use crate::workers::Probe;

/// An engine that does not know `go nodes` searches until it is stopped.
const SHORT_STALL_TIMEOUT: Seconds = Seconds::whole(3);
/// Ten times the nodes must give this much more search. Some engines count only every few thousand.
const LEAST_GROWTH: f64 = 1.5;
/// The first allows a long search, and the second next to none.
const LONG_AND_SHORT_CLOCK: [&str; 2] = ["20+0.2", "0.01"];
/// So that `Turn::should_stop` does not end the search of a player that never looks at its clock.
const WIDE_MARGIN: Seconds = Seconds::whole(15);
/// The seconds that two moves must take, for a shorter time to be no accident.
const LONG_SEARCHES: f64 = 0.2;
pub(super) const MOST_NODES: u64 = 25_000_000;
pub(super) const MOST_DEPTH: u32 = 20;
/// For a search of an engine that reports no nodes.
const ENOUGH_SECONDS: f64 = 0.02;

/// Each engine's game against itself, or `None` if the time ran out.
fn each_alone(
    measurer: &mut Measurer<'_>,
    probe: Probe<'_>,
    opening: &Opening,
) -> Result<Option<[Played; 2]>, Error> {
    let jobs = [0, 1].map(|engine| Job::against_itself(engine, opening.clone()));
    Ok(measurer.play(Probe { threads: measurer.threads, ..probe }, jobs)?.try_into().ok())
}

fn stalled(played: &Played) -> bool {
    played.forfeits().any(|(_, game)| game.outcome.termination == Termination::Stall)
}

/// The mean of some figure over the searches of an engine's game against itself.
fn mean(played: &Played, figure: impl Fn(&Ply) -> f64) -> f64 {
    let plies = &played.games[0].plies;
    plies.iter().map(figure).sum::<f64>() / plies.len().max(1) as f64
}

fn nodes(ply: &Ply) -> f64 {
    ply.nodes.unwrap_or(0) as f64
}

fn seconds(ply: &Ply) -> f64 {
    ply.time.as_secs_f64()
}

fn has_grown(short: &Played, long: &Played) -> bool {
    let effort = if mean(long, nodes) > 0.0 { nodes } else { seconds };
    mean(long, effort) > LEAST_GROWTH * mean(short, effort)
}

/// By engine: whether its search ends at a node limit, and grows with it.
pub(super) fn obeys_nodes(
    measurer: &mut Measurer<'_>,
    opening: &Opening,
) -> Result<Option<[bool; 2]>, Error> {
    let mut play = |nodes| {
        let mut probe = measurer.short_games(&[node_limit(nodes)], 6);
        cap_stall_timeout(&mut probe, SHORT_STALL_TIMEOUT);
        each_alone(measurer, probe, opening)
    };
    let Some(short) = play(DEFAULT_NODES / 10)? else { return Ok(None) };
    if short.iter().all(stalled) {
        return Ok(Some([false; 2]));
    }
    let Some(long) = play(DEFAULT_NODES)? else { return Ok(None) };
    Ok(Some([0, 1].map(|engine| {
        let [short, long] = [&short[engine], &long[engine]];
        !stalled(short)
            && !stalled(long)
            && has_grown(short, long)
            && ignored_limit(&node_limit(DEFAULT_NODES), long.games[0].plies.iter()).is_none()
    })))
}

/// The depth at which a search is about as long as under the default node limit, if both engines obey one.
pub(super) fn usual_depth(measurer: &Measurer<'_>, opening: &Opening) -> Result<Option<u32>, Error> {
    let mut shallowest = None;
    for depth in 1..=MOST_DEPTH {
        let mut probe = Probe { threads: measurer.threads, ..measurer.short_games(&[depth_limit(depth)], 3) };
        cap_stall_timeout(&mut probe, SHORT_STALL_TIMEOUT);
        let games = probe.play([0, 1].map(|engine| Job::against_itself(engine, opening.clone())))?;
        if games.len() < 2 || games.iter().any(|game| game.forfeits().next().is_some()) {
            break;
        }
        let shallowest = shallowest.get_or_insert_with(|| games.clone());
        let obey = shallowest.iter().zip(&games).all(|(short, long)| has_grown(short, long));
        let any_over = |figure: fn(&Ply) -> f64, least| games.iter().any(|game| mean(game, figure) >= least);
        if obey && (any_over(nodes, DEFAULT_NODES as f64 / 2.0) || any_over(seconds, ENOUGH_SECONDS)) {
            return Ok(Some(depth));
        }
        if depth > 2 && any_over(seconds, LONG_SEARCHES) {
            break;
        }
    }
    Ok(None)
}

/// Whether a short clock cuts a player's search short. Each search has a node limit too, since a player that
/// knows no clock might panic without one, or never return, and its thread could not be ended.
pub(super) fn obeys_clock(measurer: &Measurer<'_>, engine: usize, opening: &Opening) -> Result<bool, Error> {
    let seconds = |clock: &str, nodes| {
        let limits =
            EngineLimits { tc: clock.parse().ok(), time_margin: Some(WIDE_MARGIN), ..node_limit(nodes) };
        let played =
            measurer.short_games(&[limits], 1).play([Job::against_itself(engine, opening.clone())])?;
        let is_sound = |played: &&Played| played.forfeits().next().is_none();
        Ok::<_, Error>(played.first().filter(is_sound).map(|played| moves_a_second(played)[engine].per))
    };
    let ([long_clock, short_clock], mut nodes) = (LONG_AND_SHORT_CLOCK, DEFAULT_NODES);
    while nodes <= MOST_NODES
        && let Some(long) = seconds(long_clock, nodes)?
    {
        if long >= LONG_SEARCHES {
            let least = 3.0 * seconds(short_clock, nodes)?.unwrap_or(0.0);
            // A busy moment can lengthen one game, but hardly both.
            return Ok(long > least && seconds(long_clock, nodes)? > Some(least.max(LONG_SEARCHES / 2.0)));
        }
        nodes *= 4;
    }
    Ok(false)
}

/// By engine: whether it gives no move under these limits, within the user's own timeout.
pub(super) fn stalls(
    measurer: &mut Measurer<'_>,
    limits: [EngineLimits; 2],
    opening: &Opening,
) -> Result<[bool; 2], Error> {
    let games = each_alone(measurer, measurer.short_games(&limits, 1), opening)?;
    Ok(games.map_or([false; 2], |games| games.each_ref().map(stalled)))
}

/// Whether the base can play under this clock. An engine in a slow language may lose on time, and one
/// that keeps a large reserve may not search at all.
pub(super) fn base_can_use(
    measurer: &mut Measurer<'_>,
    clock: EngineLimits,
    opening: &Opening,
) -> Result<bool, Error> {
    let played =
        measurer.play(measurer.short_games(&[clock], 30), [Job::against_itself(1, opening.clone())])?;
    Ok(played.iter().all(|game| {
        moves_a_second(game)[1].get().is_none_or(|speed| speed <= 1.0 / INSTANT)
            && game.forfeits().all(|(_, game)| game.outcome.termination != Termination::TimeForfeit)
    }))
}
