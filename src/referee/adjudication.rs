//! Ending a game early, on the engines' own scores or by the tables.

use serde::{Deserialize, Serialize};

use super::{Outcome, SyzygyRule, Termination};
use crate::chess::Position;
use crate::engines::Score;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DrawRule {
    pub(crate) move_number: u32,
    pub(crate) move_count: u32,
    pub(crate) score: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ResignRule {
    pub(crate) move_count: u32,
    pub(crate) score: u32,
    pub(crate) two_sided: bool,
    /// As in fastchess, two sides agree on any large scores, whoever they favour.
    pub(crate) either_sign: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Adjudication {
    pub(crate) syzygy: Option<SyzygyRule>,
    pub(crate) draw: Option<DrawRule>,
    pub(crate) resign: Option<ResignRule>,
    pub(crate) max_moves: Option<u32>,
    /// Self-play gives up a start whose first score is further from 0 than this.
    pub(crate) max_start_score: Option<u32>,
}

impl Adjudication {
    pub(crate) fn is_lopsided(&self, first_score: Option<Score>) -> bool {
        self.max_start_score
            .zip(first_score)
            .is_some_and(|(most, score)| score.as_centipawns().unsigned_abs() > most)
    }
}

/// The counts that adjudication keeps through one game.
pub(super) struct Adjudicator<'a> {
    rules: &'a Adjudication,
    plies: u64,
    level_plies: u64,
    /// By colour: its own moves in a row with a lost score.
    lost_moves: [u64; 2],
    /// By colour: its own moves in a row with a won score.
    won_moves: [u64; 2],
    /// The plies in a row with a won or a lost score.
    extreme_plies: u64,
}

impl<'a> Adjudicator<'a> {
    pub(super) fn new(rules: &'a Adjudication) -> Self {
        Self { rules, plies: 0, level_plies: 0, lost_moves: [0; 2], won_moves: [0; 2], extreme_plies: 0 }
    }

    /// Counts the move that led to `position`, and ends the game if a rule now applies.
    pub(super) fn after_move(&mut self, score: Option<Score>, position: &Position) -> Option<Outcome> {
        self.plies += 1;
        if self.plies == 1 && self.rules.is_lopsided(score) {
            // The run drops this game; any outcome would do.
            return Some(Outcome::draw(Termination::MaxMoves));
        }
        // An outcome is large, so each is returned where it is made: this runs for every move.
        if let Some(rule) = &self.rules.syzygy
            && let Some(solved) = rule.outcome(position)
        {
            return Some(solved);
        }
        if self.rules.resign.is_some_and(|rule| self.resigns(rule, score, position)) {
            return Some(Outcome::loss(!position.side_to_move(), Termination::AdjudicatedWin));
        }
        if self.rules.draw.is_some_and(|rule| self.is_drawn(rule, score, position)) {
            return Some(Outcome::draw(Termination::AdjudicatedDraw));
        }
        let too_long = self.rules.max_moves.is_some_and(|moves| self.plies >= 2 * u64::from(moves));
        too_long.then(|| Outcome::draw(Termination::MaxMoves))
    }

    fn resigns(&mut self, rule: ResignRule, score: Option<Score>, position: &Position) -> bool {
        let threshold = i64::from(rule.score);
        let (lost, won) = match score {
            Some(Score::Centipawns(score)) => (i64::from(score) <= -threshold, i64::from(score) >= threshold),
            Some(Score::Mate(moves)) => (moves < 0, moves > 0),
            None => (false, false),
        };
        let mover = !position.side_to_move();
        extend(&mut self.lost_moves[mover.index()], lost);
        extend(&mut self.won_moves[mover.index()], won);
        let needed = u64::from(rule.move_count);
        extend(&mut self.extreme_plies, lost || won);
        let is_lost = self.lost_moves[mover.index()] >= needed;
        let is_over = match rule {
            ResignRule { two_sided: false, .. } => is_lost,
            ResignRule { either_sign: true, .. } => self.extreme_plies >= 2 * needed,
            _ => is_lost && self.won_moves[(!mover).index()] >= needed,
        };
        // With a threshold of 0, a level score counts towards the streak but does not end it.
        let behind = lost && score != Some(Score::Centipawns(0));
        behind && is_over
    }

    fn is_drawn(&mut self, rule: DrawRule, score: Option<Score>, position: &Position) -> bool {
        if position.halfmove_clock() == 0 {
            self.level_plies = 0;
        }
        let level = matches!(score, Some(Score::Centipawns(score)) if score.unsigned_abs() <= rule.score);
        extend(&mut self.level_plies, level);
        self.level_plies >= 2 * u64::from(rule.move_count) && position.fullmove_number() > rule.move_number
    }
}

fn extend(streak: &mut u64, continues: bool) {
    *streak = if continues { *streak + 1 } else { 0 };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Color;
    use Score::{Centipawns as Cp, Mate};

    const QUIET: &str = "g1f3 g8f6 b1c3 b8c6 a1b1 a8b8 h1g1 h8g8 f3h4 f6h5";

    /// The ply at which the rules end a game of these moves and scores.
    fn adjudicated(rules: Adjudication, moves: &str, scores: &[Option<Score>]) -> Option<(usize, Outcome)> {
        let (mut position, mut adjudicator) = (Position::startpos(), Adjudicator::new(&rules));
        moves.split(' ').zip(scores.iter().cycle()).zip(1..).find_map(|((text, score), ply)| {
            position = position.after_legal(position.parse_uci(text).unwrap());
            Some((ply, adjudicator.after_move(*score, &position)?))
        })
    }

    fn draw(move_number: u32) -> Adjudication {
        Adjudication {
            draw: Some(DrawRule { move_number, move_count: 2, score: 10 }),
            ..Adjudication::default()
        }
    }

    fn resign(two_sided: bool) -> Adjudication {
        Adjudication {
            resign: Some(ResignRule { move_count: 2, score: 400, two_sided, either_sign: false }),
            ..Adjudication::default()
        }
    }

    #[test]
    fn a_draw_needs_the_count_and_the_move_number() {
        let drawn = |ply| Some((ply, Outcome::draw(Termination::AdjudicatedDraw)));
        assert_eq!(adjudicated(draw(0), QUIET, &[Some(Cp(-10))]), drawn(4));
        assert_eq!(adjudicated(draw(4), QUIET, &[Some(Cp(10))]), drawn(8));
        assert_eq!(adjudicated(draw(0), "g1f3 g8f6 e2e3 b8c6 b1c3 a8b8", &[Some(Cp(0))]), drawn(6));
        for spoiler in [None, Some(Cp(11)), Some(Mate(1)), Some(Cp(i32::MIN))] {
            assert_eq!(adjudicated(draw(0), QUIET, &[Some(Cp(0)), Some(Cp(0)), spoiler]), None);
        }
    }

    #[test]
    fn a_side_resigns_on_its_own_move() {
        let lost = |ply, side| Some((ply, Outcome::loss(side, Termination::AdjudicatedWin)));
        assert_eq!(adjudicated(resign(false), QUIET, &[Some(Cp(-400)), None]), lost(3, Color::White));
        assert_eq!(
            adjudicated(resign(false), QUIET, &[Some(Cp(-399)), Some(Mate(-9))]),
            lost(4, Color::Black)
        );
        assert_eq!(adjudicated(resign(true), QUIET, &[Some(Cp(-400)), Some(Mate(5))]), lost(5, Color::White));
        assert_eq!(adjudicated(resign(true), QUIET, &[Some(Cp(400)), Some(Cp(-400))]), lost(4, Color::Black));
    }

    #[test]
    fn two_sides_that_both_despair_play_on() {
        assert_eq!(adjudicated(resign(true), QUIET, &[Some(Cp(-900))]), None);
    }

    #[test]
    fn max_moves_counts_the_engines_plies() {
        let rules = Adjudication { max_moves: Some(3), ..Adjudication::default() };
        assert_eq!(adjudicated(rules, QUIET, &[None]), Some((6, Outcome::draw(Termination::MaxMoves))));
    }
}
