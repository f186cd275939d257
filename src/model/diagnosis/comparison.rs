//! Two engines side by side: where each dropped points, and how each searched over the game.

use serde::{Deserialize, Serialize};

use super::course::Stretch;
use super::evidence::Mean;
use super::notable::Best;
use super::{DECISIVE_SCORE, DRAWN_WIN_ENDINGS, STRETCHES, Setback, WINNING_SCORE};
use crate::base::nearest_millisecond;
use crate::chess::Color;
use crate::model::{PgnField, Row, Settings};
use crate::referee::Termination;
use crate::stats::Rate;

const EXAMPLES: usize = 3;
/// Times are stored in whole milliseconds, so a game with fewer than this says little about speed.
const LEAST_MILLIS: u64 = 20;

/// A game that shows something about the engine that had `side`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Example {
    pub(crate) game: u64,
    pub(crate) side: Color,
    /// The plies before the game's turning point, if it has one.
    pub(crate) ply: Option<u32>,
}

pub(super) type Examples = Best<Example, EXAMPLES>;

/// What the games themselves do not tell.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Conditions {
    /// Time alone ends the searches. Otherwise neither speed nor the use of time can cost a game.
    pub(crate) is_timed: bool,
    /// `games.pgn` keeps each move's nodes. Otherwise a resumed run would not have them.
    pub(crate) keeps_nodes: bool,
}

impl Conditions {
    pub(crate) fn of_run(settings: &Settings) -> Self {
        Self {
            is_timed: settings.setup.engines.iter().all(|engine| engine.limits.usual_seconds().is_some()),
            keeps_nodes: settings.pgn_fields.contains(&PgnField::Nodes),
        }
    }
}

/// One engine's searches in one stretch of the game.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Searches {
    pub(crate) moves: u64,
    pub(crate) millis: f64,
    pub(crate) depth: Rate,
    pub(crate) nodes_a_second: Rate,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contestant {
    pub(crate) losses: u64,
    /// By [`Setback::index`].
    pub(super) setbacks: [(u64, Examples); Setback::COUNT],
    /// Losses, draws and wins in the games that its own score said it was winning, and losing.
    pub(crate) from_won: [u64; 3],
    pub(crate) from_lost: [u64; 3],
    pub(crate) searches: [Searches; STRETCHES],
    /// The losses in which it was slowest, and those in which it took the least time in each stretch.
    pub(super) slowest: Examples,
    pub(super) hastiest: [Examples; STRETCHES],
}

/// Each mean is the first engine's against the second's, with one value from each pair.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub(crate) conditions: Conditions,
    pub(crate) engines: [Contestant; 2],
    /// The points a game above a half.
    pub(super) lead: Mean,
    /// Logarithms of ratios: of nodes a second, and of the time a move in each stretch.
    pub(super) speed: Mean,
    pub(super) time: [Mean; STRETCHES],
}

impl Comparison {
    /// Takes a pair or a single game between engines 0 and 1.
    pub(super) fn add(&mut self, rows: &[Row]) {
        let first = |row: &Row| if row.engine(Color::White) == 0 { Color::White } else { Color::Black };
        self.lead.add(rows.iter().map(|row| row.half_points(0) as f64 / 2.0 - 0.5));
        if self.conditions.is_timed {
            self.speed.add(rows.iter().filter_map(|row| log_speed_ratio(row, first(row))));
            for (stretch, time) in self.time.iter_mut().enumerate() {
                time.add(rows.iter().filter_map(|row| log_time_ratio(row, first(row), stretch)));
            }
        }
        for row in rows {
            for side in Color::ALL {
                self.engines[row.engine(side)].add(row, side, self.conditions);
            }
        }
    }

    /// How often `engine` had this setback, and how often its opponent did.
    pub(crate) fn count(&self, setback: Setback, engine: usize) -> [u64; 2] {
        [engine, 1 - engine].map(|engine| self.engines[engine].setbacks[setback.index()].0)
    }

    /// The losses of `engine` that have a turning point, and those of its opponent.
    pub(crate) fn located_losses(&self, engine: usize) -> [u64; 2] {
        [0, 1].map(|who| Setback::PHASES.iter().map(|&phase| self.count(phase, engine)[who]).sum())
    }
}

impl Contestant {
    fn add(&mut self, row: &Row, side: Color, conditions: Conditions) {
        let half_points = row.result.half_points(side);
        let own = row.sides[side.index()];
        self.from_won[half_points] += u64::from(own.peak_score >= Some(WINNING_SCORE));
        if let Some(course) = &row.course {
            let lowest = course.scores.lowest[side.index()];
            self.from_lost[half_points] += u64::from(lowest.is_some_and(|score| score <= -WINNING_SCORE));
            for (searches, stretch) in self.searches.iter_mut().zip(&course.stretches[side.index()]) {
                searches.add(stretch, conditions);
            }
        }
        // An engine that gives no scores would seem never to misjudge a position.
        let both_score = row.sides.iter().all(|side| side.last_score.is_some());
        let (peak, last) = (own.peak_score.filter(|_| both_score), own.last_score.filter(|_| both_score));
        let turn = row.course.as_ref().and_then(|course| course.scores.turning_point);
        let example = Example { game: row.game, side, ply: turn.map(|turn| turn.ply) };
        let mut note = |setback: Setback, merit: i64| {
            let (games, examples) = &mut self.setbacks[setback.index()];
            *games += 1;
            examples.offer(merit, example);
        };
        let is_by_rule = |ending| DRAWN_WIN_ENDINGS.contains(&ending) || ending == Termination::Stalemate;
        if let (true, Some(last @ DECISIVE_SCORE..)) = (row.termination.is_some_and(is_by_rule), last) {
            note(Setback::UnseenDraw, last.into());
        }
        if half_points > 0 {
            return;
        }
        self.losses += 1;
        if conditions.is_timed {
            let offer = |examples: &mut Examples, log_ratio: Option<f64>| {
                log_ratio.into_iter().for_each(|ratio| examples.offer((-1e6 * ratio) as i64, example));
            };
            offer(&mut self.slowest, log_speed_ratio(row, side));
            for (stretch, examples) in self.hastiest.iter_mut().enumerate() {
                offer(examples, log_time_ratio(row, side, stretch));
            }
        }
        // The shortest games are the easiest to look through.
        let brevity = -i64::from(row.plies.unwrap_or(0));
        if row.termination.is_some_and(Termination::is_fault) {
            return note(if row.is_failure() { Setback::Failure } else { Setback::OnTime }, brevity);
        }
        if let Some(turn) = turn {
            note(Setback::Phase(turn.phase), brevity);
            note(Setback::Material(turn.material), brevity);
            if turn.is_king_attack {
                note(Setback::KingAttack, brevity);
            }
        }
        if let Some(peak @ WINNING_SCORE..) = peak {
            note(Setback::WonPosition, peak.into());
        }
    }
}

impl Searches {
    fn add(&mut self, stretch: &Stretch, conditions: Conditions) {
        self.moves += u64::from(stretch.moves);
        self.millis += f64::from(stretch.millis);
        self.depth.add(stretch.depth.into(), stretch.moves_with_depth.into());
        if conditions.keeps_nodes {
            self.nodes_a_second.add(stretch.nodes.into(), f64::from(stretch.millis) / 1000.0);
        }
    }
}

fn log_speed_ratio(row: &Row, side: Color) -> Option<f64> {
    let speed = |side: Color| {
        let figures = &row.sides[side.index()];
        // Rounded as `games.csv` has it.
        let millis = nearest_millisecond(figures.time);
        (figures.nodes > 0 && millis >= LEAST_MILLIS).then(|| figures.nodes as f64 / millis as f64)
    };
    Some((speed(side)? / speed(!side)?).ln())
}

fn log_time_ratio(row: &Row, side: Color, stretch: usize) -> Option<f64> {
    let time = |side: Color| {
        let Stretch { moves, millis, .. } = row.course.as_ref()?.stretches[side.index()][stretch];
        // A time that is written as 0 may have been up to half a millisecond.
        (moves > 0).then(|| (f64::from(millis) / f64::from(moves)).max(0.5))
    };
    Some((time(side)? / time(!side)?).ln())
}
