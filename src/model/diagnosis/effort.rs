//! Time and nodes. A row gives zero for either when it is unknown.

use crate::chess::Color;
use crate::model::Row;

/// A sum over the games that have both of its terms.
#[derive(Clone, Copy, Debug, Default)]
struct Ratio {
    above: f64,
    below: f64,
}

impl Ratio {
    fn add(&mut self, above: f64, below: f64) {
        if above > 0.0 && below > 0.0 {
            self.above += above;
            self.below += below;
        }
    }

    fn get(self) -> Option<f64> {
        (self.below > 0.0).then(|| self.above / self.below)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    time_by_game: Ratio,
    time_by_move: Ratio,
    nodes_by_move: Ratio,
    nodes_by_time: Ratio,
}

impl Effort {
    pub(super) fn add(&mut self, row: &Row, side: Color) {
        let figures = &row.sides[side.index()];
        let (nodes, seconds) = (figures.nodes as f64, figures.time.as_secs_f64());
        // A row does not say who moved first, so each side is taken to have made half the moves.
        let moves = f64::from(row.plies.unwrap_or(0).saturating_sub(row.book_plies)) / 2.0;
        self.time_by_game.add(seconds, 1.0);
        self.time_by_move.add(seconds, moves);
        self.nodes_by_move.add(nodes, moves);
        self.nodes_by_time.add(nodes, seconds);
    }

    pub(crate) fn seconds_a_game(&self) -> Option<f64> {
        self.time_by_game.get()
    }

    pub(crate) fn seconds_a_move(&self) -> Option<f64> {
        self.time_by_move.get()
    }

    pub(crate) fn nodes_a_move(&self) -> Option<f64> {
        self.nodes_by_move.get()
    }

    pub(crate) fn nodes_a_second(&self) -> Option<f64> {
        self.nodes_by_time.get()
    }
}
