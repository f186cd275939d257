//! Whether the engines play the same moves, and count the same nodes on the way.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::time::Duration;

use super::measurer::{
    BASE, CANDIDATE, Measurer, STALL_TIMEOUT, cap_stall_timeout, has_forfeit_by, is_same_play, same_plies,
};
use super::rare_positions;
use super::repeats::{first_to_differ, set_restarts};
use crate::base::{Error, mix};
use crate::formats::Opening;
use crate::model::gate::{ClockReason, FirstLook, RarePositions, Repeatability};
use crate::model::{Job, Played};
use crate::referee::{EngineLimits, Ply};
use crate::run::starts::Starts;
use crate::workers::Probe;

/// Odd, so that the positions have both sides to move.
const PLIES_BETWEEN_POSITIONS: usize = 7;
/// In centipawns. In a game that is decided, searches often end early.
const DECIDED: u32 = 400;
/// With fewer distinct counts than this, an engine reports its limit and not its search.
const LEAST_DISTINCT_COUNTS: usize = 100;
const MOVES_FROM_RARE_POSITIONS: u32 = 4;
const FIRST_PAIRS_TIME: Duration = Duration::from_secs(120);

/// What the games so far have in common.
#[derive(Clone, Debug, Default)]
pub(super) struct Likeness {
    /// Why the engines are not known to play alike, unless they are.
    pub(super) difference: Option<ClockReason>,
    /// Node counts are compared, since both report ones that say something and repeat.
    pub(super) has_node_counts: bool,
    pub(super) rare_positions: Vec<RarePositions>,
    pub(super) has_long_searches: bool,
    /// Undecided positions from all stages of the first games, shuffled.
    pub(super) positions: Vec<Opening>,
}

/// Compares whole games, and then short ones from positions that those seldom reach. With `is_brief`, it ends at
/// the first pair that differs, and so sees fewer faults.
pub(super) fn compare(
    measurer: &mut Measurer<'_>,
    starts: &Starts,
    repeats: &mut Option<Repeatability>,
    offer_chess960: bool,
    is_brief: bool,
) -> Result<Likeness, Error> {
    let pairs = first_pairs(measurer, starts, repeats, is_brief)?;
    let mut found = Likeness {
        has_node_counts: do_counts_tell(&pairs),
        positions: positions(&pairs),
        ..Likeness::default()
    };
    found.difference = if !pairs.iter().all(is_same_play) {
        Some(ClockReason::PlayDiffers)
    } else if pairs.len() < FirstLook::PAIRS as usize {
        Some(ClockReason::TooLittleTime)
    } else if measurer.candidates_fault().is_some() {
        None
    } else {
        found.compare_further(measurer, starts, pairs, offer_chess960)?
    };
    Ok(found)
}

impl Likeness {
    fn compare_further(
        &mut self,
        measurer: &mut Measurer<'_>,
        starts: &Starts,
        mut pairs: Vec<Played>,
        offer_chess960: bool,
    ) -> Result<Option<ClockReason>, Error> {
        let whole_games = Probe { threads: measurer.threads, ..measurer.gate.clone() };
        if self.has_node_counts {
            let jobs = (FirstLook::PAIRS..2 * FirstLook::PAIRS).map(|round| Job::pair(starts.opening(round)));
            pairs.extend(measurer.play(whole_games.clone(), jobs)?);
            if let Some(reason) = self.sure_difference(&whole_games, &pairs, ClockReason::PlayDiffers)? {
                return Ok(Some(reason));
            }
        }
        let kinds = [RarePositions::Endgames, RarePositions::LongHalfmoveClocks].into_iter();
        for kind in kinds.chain(offer_chess960.then_some(RarePositions::Chess960)) {
            let openings = rare_positions::of_kind(kind, &self.positions, measurer.gate.setup.variant);
            let (limits, reason) = (measurer.limits(), ClockReason::PlayDiffersIn(kind));
            match self.compare_from(measurer, &openings, limits, MOVES_FROM_RARE_POSITIONS, reason)? {
                Compared::Alike => self.rare_positions.push(kind),
                Compared::BaseCannot => {}
                Compared::Not(reason) => return Ok(Some(reason)),
            }
        }
        Ok(None)
    }

    /// Plays a pair of short games from each opening. `reason` is what a difference in them means.
    pub(super) fn compare_from(
        &mut self,
        measurer: &mut Measurer<'_>,
        openings: &[Opening],
        limits: [EngineLimits; 2],
        moves: u32,
        reason: ClockReason,
    ) -> Result<Compared, Error> {
        let mut probe = Probe { threads: measurer.threads, ..measurer.short_games(&limits, moves) };
        cap_stall_timeout(&mut probe, STALL_TIMEOUT);
        probe.setup.variant = openings.first().map_or(probe.setup.variant, |opening| opening.start.variant());
        let Some(pairs) =
            measurer.play_if_base_can(probe.clone(), openings.iter().cloned().map(Job::pair))?
        else {
            return Ok(Compared::BaseCannot);
        };
        if pairs.iter().any(|pair| has_forfeit_by(CANDIDATE, pair) && !has_forfeit_by(BASE, pair)) {
            return Ok(Compared::Not(reason));
        }
        let unfinished = (pairs.len() < openings.len()).then_some(ClockReason::TooLittleTime);
        Ok(self
            .sure_difference(&probe, &pairs, reason)?
            .or(unfinished)
            .map_or(Compared::Alike, Compared::Not))
    }

    /// Gives the `reason` back if a pair differs, and does so again in new processes, where no earlier game can be
    /// the cause.
    pub(super) fn sure_difference(
        &mut self,
        probe: &Probe<'_>,
        pairs: &[Played],
        reason: ClockReason,
    ) -> Result<Option<ClockReason>, Error> {
        let mut afresh = probe.clone();
        afresh.setup.engines.iter_mut().for_each(|engine| engine.restart = true);
        for pair in pairs {
            if have_same_course(pair) && !(self.has_node_counts && differing_counts(pair) > 0) {
                continue;
            }
            let [one, other] = &afresh.play([pair.job.clone(), pair.job.clone()])?[..] else {
                return Ok(Some(ClockReason::TooLittleTime));
            };
            self.has_node_counts &= counts(one).eq(counts(other));
            if !have_same_course(one)
                || !have_same_course(other)
                || (self.has_node_counts && differing_counts(one) > 0)
            {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }
}

pub(super) enum Compared {
    Alike,
    BaseCannot,
    Not(ClockReason),
}

/// The same moves, and no forfeit that the change brought or mended.
fn have_same_course(pair: &Played) -> bool {
    is_same_play(pair) && has_forfeit_by(CANDIDATE, pair) == has_forfeit_by(BASE, pair)
}

fn counts(pair: &Played) -> impl Iterator<Item = Option<u64>> {
    pair.games.iter().flat_map(|game| &game.plies).map(|ply| ply.nodes)
}

fn differing_counts(pair: &Played) -> usize {
    same_plies(pair).filter(|(one, other)| one.nodes != other.nodes).count()
}

/// Searches that differ at every other move would not give the same games, so there only the reporting differs.
fn do_counts_tell(pairs: &[Played]) -> bool {
    let distinct: HashSet<_> = pairs.iter().flat_map(counts).collect();
    let plies: usize = pairs.iter().map(|pair| same_plies(pair).count()).sum();
    distinct.len() >= LEAST_DISTINCT_COUNTS && 2 * pairs.iter().map(differing_counts).sum::<usize>() < plies
}

/// Plays the gate's own first pairs. If they differ only for a leak that short games did not show,
/// it has the engines restarted, amends `repeats`, and plays them again.
fn first_pairs(
    measurer: &mut Measurer<'_>,
    starts: &Starts,
    repeats: &mut Option<Repeatability>,
    is_brief: bool,
) -> Result<Vec<Played>, Error> {
    let jobs = (0..FirstLook::PAIRS).map(|round| Job::pair(starts.opening(round)));
    let (probe, mut pairs) = (Probe { threads: measurer.threads, ..measurer.gate.clone() }, Vec::new());
    measurer.measure(&probe, FIRST_PAIRS_TIME, jobs, |pair| {
        let is_enough = is_brief && !is_same_play(&pair);
        pairs.push(pair);
        if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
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
    first_pairs(measurer, starts, repeats, is_brief)
}

/// There is at least one for each pair.
fn positions(pairs: &[Played]) -> Vec<Opening> {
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
