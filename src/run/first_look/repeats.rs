//! Whether the engines repeat their games.

use super::measurer::Measurer;
use super::names_where;
use crate::base::Error;
use crate::model::gate::Repeatability;
use crate::model::{Job, Played};
use crate::referee::{EngineLimits, Ply};
use crate::run::starts::Starts;

const MOVES_REPEATED: u32 = 60;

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
pub(super) fn first_to_differ(measurer: &Measurer<'_>, first: &Played, again: &Played) -> Vec<String> {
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
