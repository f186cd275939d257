//! How well the openings tell engines apart.

use serde::{Deserialize, Serialize};

use crate::chess::Color;
use crate::model::Row;
use crate::referee::GameResult;
use crate::stats::Counts;

/// Openings numbered from here on are not followed one by one.
const MOST_OPENINGS: u64 = 1 << 24;
const ONE_SIDED_LISTED: usize = 10;
const MIXED: i32 = i32::MIN;

#[derive(Default)]
pub(crate) struct BookQuality {
    /// White's losses, draws and wins.
    results: [u64; 3],
    /// By opening: +n if White won all its n games, -n if Black did, otherwise [`MIXED`].
    sweeps: Vec<i32>,
}

/// What a [`BookQuality`] comes to. Its size does not grow with the book.
#[derive(Serialize, Deserialize)]
pub(crate) struct BookFigures {
    pub(crate) games: u64,
    pub(crate) draws: u64,
    pub(crate) white_score: Option<f64>,
    /// The different openings played.
    pub(crate) openings: u64,
    /// How many openings are one-sided, and the few of them with the most games.
    pub(crate) one_sided: u64,
    pub(crate) listed: Vec<OneSided>,
}

/// An opening that one colour won every time, and at least twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OneSided {
    pub(crate) opening: u64,
    pub(crate) winner: Color,
    pub(crate) games: u64,
}

impl BookQuality {
    pub(super) fn add(&mut self, row: &Row) {
        self.results[row.result.half_points(Color::White)] += 1;
        let Some(opening) = row.opening.filter(|&opening| opening < MOST_OPENINGS) else { return };
        let index = opening as usize;
        if index >= self.sweeps.len() {
            self.sweeps.resize(index + 1, 0);
        }
        let sweep = &mut self.sweeps[index];
        *sweep = match (row.result, *sweep) {
            (_, MIXED) => MIXED,
            (GameResult::WhiteWins, wins @ 0..) => wins.saturating_add(1),
            (GameResult::BlackWins, wins @ ..=0) => (wins - 1).max(MIXED + 1),
            _ => MIXED,
        };
    }

    pub(super) fn figures(&self) -> BookFigures {
        let (mut one_sided, mut listed) = (0, Vec::<OneSided>::new());
        for (opening, &sweep) in (0..).zip(&self.sweeps) {
            let games = u64::from(sweep.unsigned_abs());
            if sweep != MIXED && games >= 2 {
                one_sided += 1;
                let winner = if sweep > 0 { Color::White } else { Color::Black };
                let place = listed.partition_point(|other| other.games >= games);
                listed.insert(place, OneSided { opening, winner, games });
                listed.truncate(ONE_SIDED_LISTED);
            }
        }
        BookFigures {
            games: self.results.iter().sum(),
            draws: self.results[1],
            white_score: Counts::games(self.results).score(),
            openings: self.sweeps.iter().filter(|&&sweep| sweep != 0).count() as u64,
            one_sided,
            listed,
        }
    }
}
