//! How long the games were.

use serde::{Deserialize, Serialize};

use crate::model::Row;
use crate::referee::GameResult;

const BINS: usize = 41;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lengths {
    /// Decisive and drawn games. The last bin has no upper end.
    pub(crate) bins: Vec<[u64; 2]>,
    moves: u64,
}

impl Default for Lengths {
    fn default() -> Self {
        Self { bins: vec![[0; 2]; BINS], moves: 0 }
    }
}

impl Lengths {
    pub(crate) const MOVES_A_BIN: usize = 5;

    pub(super) fn add(&mut self, row: &Row) {
        let Some(moves) = row.plies.map(|plies| plies.div_ceil(2)) else { return };
        let bin = (moves as usize / Self::MOVES_A_BIN).min(BINS - 1);
        self.bins[bin][usize::from(row.result == GameResult::Draw)] += 1;
        self.moves += u64::from(moves);
    }

    pub(crate) fn mean_moves(&self) -> Option<f64> {
        let games: u64 = self.bins.as_flattened().iter().sum();
        (games > 0).then(|| self.moves as f64 / games as f64)
    }
}
