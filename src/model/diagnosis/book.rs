//! How well the openings tell engines apart.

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
    pub(crate) results: [u64; 3],
    /// By opening: +n if White won all its n games, -n if Black did, otherwise [`MIXED`].
    sweeps: Vec<i32>,
}

/// An opening that one colour won every time, and at least twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    pub(crate) fn games(&self) -> u64 {
        self.results.iter().sum()
    }

    pub(crate) fn white_score(&self) -> Option<f64> {
        Counts::games(self.results).score()
    }

    /// The different openings played.
    pub(crate) fn openings(&self) -> u64 {
        self.sweeps.iter().filter(|&&sweep| sweep != 0).count() as u64
    }

    /// How many openings are one-sided, and the few with the most games.
    pub(crate) fn one_sided(&self) -> (u64, Vec<OneSided>) {
        let (mut total, mut listed) = (0, Vec::<OneSided>::new());
        for (opening, &sweep) in (0..).zip(&self.sweeps) {
            let games = u64::from(sweep.unsigned_abs());
            if sweep != MIXED && games >= 2 {
                total += 1;
                let winner = if sweep > 0 { Color::White } else { Color::Black };
                let place = listed.partition_point(|other| other.games >= games);
                listed.insert(place, OneSided { opening, winner, games });
                listed.truncate(ONE_SIDED_LISTED);
            }
        }
        (total, listed)
    }
}
