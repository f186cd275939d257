//! One engine's drawn wins, effort and notable games.

use serde::{Deserialize, Serialize};

use super::Effort;
use super::notable::{Best, Notable, Why};
use crate::chess::Color;
use crate::model::Row;
use crate::referee::Termination;

/// From this score, in centipawns, an engine holds that it is winning.
pub(crate) const WINNING_SCORE: i32 = 300;

/// The draws that a winning side should steer clear of.
pub(crate) const DRAWN_WIN_ENDINGS: [Termination; 3] =
    [Termination::Threefold, Termination::FiftyMove, Termination::InsufficientMaterial];

const FAULTS_KEPT: usize = 3;
const DRAWN_WINS_KEPT_PER_ENDING: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EngineFigures {
    /// Losses, draws and wins.
    pub(crate) results: [u64; 3],
    /// The games in which it gave a score and whose ending is known.
    pub(crate) scored: u64,
    /// The scored games in which the engine thought that it was winning.
    pub(crate) winning: u64,
    /// By [`DRAWN_WIN_ENDINGS`].
    pub(crate) drawn_wins_by: [u64; 3],
    /// The drawn wins in which its last score still said so.
    pub(crate) winning_at_last_move: u64,
    pub(crate) effort: Effort,
    faults: Best<Notable, FAULTS_KEPT>,
    drawn_win_games: [Best<Notable, DRAWN_WINS_KEPT_PER_ENDING>; 3],
    quickest_win: Best<Notable, 1>,
}

impl EngineFigures {
    pub(super) fn add(&mut self, row: &Row, side: Color, counted: bool) {
        let notable = |why| Notable { game: row.game, side, why };
        self.effort.add(row, side);
        if !counted {
            return;
        }
        let half_points = row.result.half_points(side);
        self.results[half_points] += 1;
        if let Some(fault) = row.termination.filter(|ending| ending.is_fault()) {
            if row.at_fault == Some(side) {
                self.faults.offer(row.is_failure().into(), notable(Why::Fault(fault)));
            }
        } else if let (2, Some(plies @ 1..)) = (half_points, row.plies) {
            self.quickest_win.offer(-i64::from(plies), notable(Why::QuickestWin { plies }));
        }
        let figures = &row.sides[side.index()];
        let (Some(peak), Some(ending)) = (figures.peak_score, row.termination) else { return };
        self.scored += 1;
        if peak < WINNING_SCORE {
            return;
        }
        self.winning += 1;
        if let (1, Some(index)) =
            (half_points, DRAWN_WIN_ENDINGS.iter().position(|&drawn_wins| drawn_wins == ending))
        {
            let last = figures.last_score.unwrap_or(0);
            self.drawn_wins_by[index] += 1;
            self.winning_at_last_move += u64::from(last >= WINNING_SCORE);
            let merit = i64::from(last) + i64::from(peak);
            self.drawn_win_games[index].offer(merit, notable(Why::DrawnWin { ending, peak, last }));
        }
    }

    pub(crate) fn drawn_wins(&self) -> u64 {
        self.drawn_wins_by.iter().sum()
    }

    /// Sound engines let some wins go too, to perpetual check or a fortress, but they see it coming.
    pub(crate) fn often_draws_wins(&self) -> bool {
        let often = |games, one_in| games >= 3 && games * one_in >= self.winning;
        often(self.drawn_wins(), 4) || often(self.winning_at_last_move, 10)
    }

    /// The engine's notable games, each with its rank among those of its kind.
    pub(super) fn notable(&self) -> impl Iterator<Item = (usize, Notable)> {
        let drawn_wins = self.drawn_win_games.iter().flat_map(Best::ranked);
        self.faults.ranked().chain(drawn_wins).chain(self.quickest_win.ranked())
    }
}
