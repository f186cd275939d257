//! Whether the engines repeat their games, and whether they play the same moves.

use super::measurer::{Measurer, is_same_play};
use super::names_where;
use crate::base::{Error, mix};
use crate::formats::Opening;
use crate::model::gate::{FirstLook, Repeatability};
use crate::model::{Job, Played};
use crate::referee::{EngineLimits, Ply};
use crate::run::starts::Starts;
use crate::workers::Probe;

const MOVES_REPEATED: u32 = 60;
/// Odd, so that the positions have both sides to move.
const PLIES_BETWEEN_POSITIONS: usize = 7;
/// In centipawns. In a game that is decided, searches often end early.
const DECIDED: u32 = 400;

/// Finds out whether the engines repeat themselves, and has them restarted if that is what it takes.
pub(super) fn check_repeats(
    measurer: &mut Measurer<'_>,
    limits: [EngineLimits; 2],
    starts: &Starts,
) -> Result<Repeatability, Error> {
    let Some(varying) = engines_that_vary(measurer, limits, starts)? else {
        return Ok(Repeatability::Unknown);
    };
    if varying.is_empty() {
        return Ok(Repeatability::Yes);
    }
    let asked_for = set_restarts(measurer, [true; 2]);
    match engines_that_vary(measurer, limits, starts)? {
        Some(still) if !still.is_empty() => {
            set_restarts(measurer, asked_for);
            Ok(Repeatability::No(still))
        }
        Some(_) => Ok(Repeatability::OnlyAfterRestart(varying)),
        None => Ok(Repeatability::Unknown),
    }
}

/// Returns the settings that it replaced.
pub(super) fn set_restarts(measurer: &mut Measurer<'_>, restarts: [bool; 2]) -> [bool; 2] {
    [0, 1].map(|engine| std::mem::replace(&mut measurer.gate.setup.engines[engine].restart, restarts[engine]))
}

/// Plays a pair, another, and the first again, all on one worker.
fn engines_that_vary(
    measurer: &mut Measurer<'_>,
    limits: [EngineLimits; 2],
    starts: &Starts,
) -> Result<Option<Vec<String>>, Error> {
    let jobs = [0, 1, 0].map(|round| Job::pair(starts.opening(round)));
    let played = measurer.play(measurer.short_games(&limits, MOVES_REPEATED), jobs)?;
    let [first, _, again] = &played[..] else { return Ok(None) };
    Ok(Some(first_to_differ(measurer, first, again)))
}

/// The engines whose search is the first to differ in one of the games of a pair played twice.
fn first_to_differ(measurer: &Measurer<'_>, first: &Played, again: &Played) -> Vec<String> {
    let search = |ply: &Ply| (ply.played, ply.score, ply.depth);
    let first_mover = first.job.opening.end().side_to_move().index();
    let mut is_named = [false; 2];
    for (seating, (game, replay)) in first.job.seatings.iter().zip(first.games.iter().zip(&again.games)) {
        if let Some(ply) =
            game.plies.iter().zip(&replay.plies).position(|(one, other)| search(one) != search(other))
        {
            is_named[seating[(first_mover + ply) % 2]] = true;
        }
    }
    names_where(&measurer.gate.setup.names(), is_named)
}

/// Plays the gate's own first pairs. If they differ only for a leak that short games did not show,
/// it has the engines restarted, amends `repeats`, and plays them again.
pub(super) fn first_pairs(
    measurer: &mut Measurer<'_>,
    starts: &Starts,
    repeats: &mut Option<Repeatability>,
) -> Result<Vec<Played>, Error> {
    let jobs = (0..FirstLook::PAIRS).map(|round| Job::pair(starts.opening(round)));
    let pairs = measurer.play(Probe { threads: measurer.threads, ..measurer.gate.clone() }, jobs)?;
    let Some(differing) =
        pairs.iter().find(|pair| !is_same_play(pair)).filter(|_| *repeats == Some(Repeatability::Yes))
    else {
        return Ok(pairs);
    };
    let asked_for = set_restarts(measurer, [true; 2]);
    let afresh = measurer.play(measurer.gate.clone(), [differing.job.clone()])?;
    let leaking =
        afresh.first().map(|afresh| first_to_differ(measurer, differing, afresh)).unwrap_or_default();
    if leaking.is_empty() {
        set_restarts(measurer, asked_for);
        return Ok(pairs);
    }
    *repeats = Some(Repeatability::OnlyAfterRestart(leaking));
    first_pairs(measurer, starts, repeats)
}

/// Undecided positions from all stages of these games, shuffled. There is at least one for each pair.
pub(super) fn positions(pairs: &[Played]) -> Vec<Opening> {
    let mut positions = Vec::new();
    for Played { job, games, .. } in pairs {
        let is_open =
            |ply: &&Ply| ply.score.is_none_or(|score| score.as_centipawns().unsigned_abs() < DECIDED);
        let open: Vec<_> = games[0].plies.iter().take_while(is_open).map(|ply| ply.played).collect();
        for plies in (0..open.len().max(1)).step_by(PLIES_BETWEEN_POSITIONS) {
            positions.push(Opening { moves: [&job.opening.moves, &open[..plies]].concat(), ..job.opening });
        }
    }
    positions.sort_by_key(|position| mix(position.number, position.moves.len() as u64));
    positions
}
