//! Warnings about engines, from their games as they come in. Each kind is given once an engine.

use std::collections::HashMap;

use crate::base::{IgnoredLimit, Notice};
use crate::chess::Color;
use crate::model::{Entry, GameSettings};
use crate::referee::{EngineLimits, Ply, Termination};

/// Engines look at their node count only now and then, and some finish the iteration.
const NODE_SLACK: (u64, u64) = (4, 20_000);
/// A search this far under its node limit, on this many moves in a row, was not limited by it.
const NODE_SHORTFALL: (u64, usize) = (20, 10);
const MOST_LINE_WARNINGS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Fault(Termination),
    Limit,
    Line(usize),
}

/// Each with the game that gave cause for it.
#[derive(Default)]
pub(super) struct EngineWarnings(HashMap<(usize, Kind), u64>);

impl EngineWarnings {
    pub(super) fn forget_after(&mut self, games: u64) {
        self.0.retain(|_, game| *game <= games);
    }

    /// The new warnings that this game gives cause for.
    pub(super) fn about(&mut self, entry: Entry<'_>, setup: &GameSettings) -> Vec<Notice> {
        let Entry { row, opening, game } = entry;
        let mut warnings = Vec::new();
        for side in Color::ALL {
            let (engine, spec) = (row.engine(side), &setup.engines[row.engine(side)]);
            let mut is_new = |kind| {
                let known = self.0.len();
                self.0.entry((engine, kind)).or_insert(row.game);
                self.0.len() > known
            };
            if row.at_fault == Some(side) && is_new(Kind::Fault(game.outcome.termination)) {
                let may_ignore_limit =
                    game.outcome.termination == Termination::Stall && !spec.limits.is_timed();
                warnings.extend(
                    entry
                        .forfeit(&setup.names())
                        .map(|forfeit| Notice::Forfeit { forfeit, may_ignore_limit }),
                );
            }
            if let Some(flaw) = &game.line_flaws[side.index()]
                && (0..MOST_LINE_WARNINGS).any(|count| is_new(Kind::Line(count)))
            {
                warnings.push(Notice::BadPv {
                    game: row.game,
                    engine: spec.name.clone(),
                    flaw: flaw.detail.clone(),
                });
            }
            if spec.source.bundle().is_some()
                && let Some(how) = ignored_limit(&spec.limits, game.plies_of(side, opening))
                && is_new(Kind::Limit)
            {
                warnings.push(Notice::IgnoredLimit { engine: spec.name.clone(), how });
            }
        }
        warnings
    }
}

pub(super) fn ignored_limit<'a>(
    limits: &EngineLimits,
    plies: impl Iterator<Item = &'a Ply> + Clone,
) -> Option<IgnoredLimit> {
    if let Some(limit) = limits.depth
        && let Some(least) =
            plies.clone().filter_map(|ply| ply.depth).min().filter(|&least| least > limit + 1)
    {
        return Some(IgnoredLimit::OverDepth { limit, least });
    }
    let limit = limits.nodes?;
    let counts = plies.filter_map(|ply| ply.nodes);
    let most = counts.clone().max()?;
    let only_limit = !limits.is_timed() && limits.depth.is_none();
    if most > limit.saturating_mul(NODE_SLACK.0).saturating_add(NODE_SLACK.1) {
        Some(IgnoredLimit::OverNodes { limit, most })
    } else if only_limit
        && counts.filter(|&nodes| nodes < limit / NODE_SHORTFALL.0).count() >= NODE_SHORTFALL.1
        && most < limit / 2
    {
        Some(IgnoredLimit::UnderNodes { limit, most })
    } else {
        None
    }
}
