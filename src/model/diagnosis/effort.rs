//! Time and nodes. A row gives zero for either when it is unknown.

use serde::{Deserialize, Serialize};

use crate::chess::Color;
use crate::model::Row;
use crate::stats::Rate;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effort {
    pub(crate) seconds_a_game: Rate,
    pub(crate) seconds_a_move: Rate,
    pub(crate) nodes_a_move: Rate,
    pub(crate) nodes_a_second: Rate,
}

impl Effort {
    pub(super) fn add(&mut self, row: &Row, side: Color) {
        let figures = &row.sides[side.index()];
        let (nodes, seconds) = (figures.nodes as f64, figures.time.as_secs_f64());
        // A row does not say who moved first, so each side is taken to have made half the moves.
        let moves = f64::from(row.plies.unwrap_or(0).saturating_sub(row.book_plies)) / 2.0;
        self.seconds_a_game.add(seconds, 1.0);
        self.seconds_a_move.add(seconds, moves);
        self.nodes_a_move.add(nodes, moves);
        self.nodes_a_second.add(nodes, seconds);
    }
}
