//! Ending a game that endgame tables have solved.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Outcome, Termination};
use crate::chess::{Color, Position};
use crate::formats::{Tables, Wdl};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SyzygyRule {
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) most_pieces: Option<u32>,
    /// A win that takes too long for the fifty-move rule still counts as one.
    pub(crate) ignore_fifty_moves: bool,
    pub(crate) wins: bool,
    pub(crate) draws: bool,
    /// Of the tables in use, once they have been opened.
    digest: Option<String>,
    #[serde(skip)]
    tables: Option<Arc<Tables>>,
}

impl SyzygyRule {
    pub(crate) fn new(folders: Vec<PathBuf>) -> Self {
        Self {
            folders,
            most_pieces: None,
            ignore_fifty_moves: false,
            wins: true,
            draws: true,
            digest: None,
            tables: None,
        }
    }

    /// Refuses other tables than those that the run began with, which would end games elsewhere.
    pub(crate) fn use_tables(&mut self, tables: Arc<Tables>) -> Result<(), String> {
        if self.digest.is_none() {
            self.most_pieces = Some(self.most_pieces.unwrap_or(u32::MAX).min(tables.most_pieces()));
        }
        let (pieces, digest) = (self.most_pieces.unwrap_or(0), tables.digest(self.most_pieces.unwrap_or(0)));
        if *self.digest.get_or_insert_with(|| digest.clone()) != digest {
            return Err(format!(
                "the Syzygy tables of up to {pieces} pieces are not those that the run began with; use the same set"
            ));
        }
        self.tables = Some(tables);
        Ok(())
    }

    /// Only just after a capture or a pawn move, since the tables know nothing of the clock.
    pub(super) fn outcome(&self, position: &Position) -> Option<Outcome> {
        if position.halfmove_clock() != 0 || position.occupied().count() > self.most_pieces? {
            return None;
        }
        self.judge(self.tables.as_ref()?.probe(position)?, position.side_to_move())
    }

    fn judge(&self, for_mover: Wdl, mover: Color) -> Option<Outcome> {
        let loser = match (for_mover, self.ignore_fifty_moves) {
            (Wdl::Loss, _) | (Wdl::Blessed, true) => mover,
            (Wdl::Win, _) | (Wdl::Cursed, true) => !mover,
            _ => return self.draws.then(|| Outcome::draw(Termination::Tablebase)),
        };
        self.wins.then(|| Outcome::loss(loser, Termination::Tablebase))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No table of under five pieces has a win that the fifty-move rule spoils.
    #[test]
    fn a_spoilt_win_is_a_draw_unless_the_fifty_move_rule_is_ignored() {
        let results = |ignore_fifty_moves, draws| {
            let rule = SyzygyRule { ignore_fifty_moves, draws, ..SyzygyRule::new(Vec::new()) };
            [Wdl::Loss, Wdl::Blessed, Wdl::Draw, Wdl::Cursed, Wdl::Win]
                .map(|wdl| rule.judge(wdl, Color::White).map_or("*", |outcome| outcome.result.as_str()))
        };
        assert_eq!(results(false, true), ["0-1", "1/2-1/2", "1/2-1/2", "1/2-1/2", "1-0"]);
        assert_eq!(results(true, true), ["0-1", "0-1", "1/2-1/2", "1-0", "1-0"]);
        assert_eq!(results(false, false), ["0-1", "*", "*", "*", "1-0"]);
    }
}
