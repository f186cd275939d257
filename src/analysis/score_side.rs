//! Tells whether a PGN file's scores are the mover's or White's.
//!
//! Two engines mostly agree on who is well ahead. So from one move to the next, the mover's scores
//! change sign, and White's do not.

use super::source::{LineList, StoredGame};
use crate::formats::pgn::comment::Style;
use crate::model::diagnosis::{Course, ScoreCourse, ScoreSide};

/// The centipawns from which a score says who is ahead.
const CLEAR_LEAD: i16 = 100;

/// What one game's scores show.
#[derive(Default)]
pub(super) struct ScoreEvidence {
    pub(super) style: Style,
    /// What takes the place of the scores in the game's course, if they are White's.
    pub(super) if_whites: ScoreCourse,
    /// Successive scores that kept their sign, less those that changed it.
    balance: i32,
    previous: Option<i16>,
    lowest_of_black: Option<i16>,
}

impl ScoreEvidence {
    pub(super) fn add(&mut self, side: usize, score: Option<i16>) {
        if side == 1 {
            self.lowest_of_black = self.lowest_of_black.into_iter().chain(score).min();
        }
        let clear = score.filter(|score| score.abs() >= CLEAR_LEAD);
        if let (Some(previous), Some(score)) = (std::mem::replace(&mut self.previous, clear), clear) {
            self.balance += i32::from(previous.signum() * score.signum());
        }
    }
}

/// Makes every score the mover's. Returns the games whose scores had to be dropped instead.
pub(super) fn to_movers_side(
    games: &mut [StoredGame],
    courses: &mut [Course],
    evidence: &[ScoreEvidence],
) -> LineList {
    let mut votes = Votes::default();
    evidence.iter().for_each(|game| votes.add(game));
    let mut dropped = LineList::default();
    for (game, evidence) in games.iter_mut().zip(evidence) {
        // White's own scores are the same either way.
        let Some(lowest) = evidence.lowest_of_black else { continue };
        game.score_side = votes.side_of(evidence.style);
        if let Some(place) = game.course.filter(|_| game.score_side != ScoreSide::Mover) {
            let is_whites = game.score_side == ScoreSide::White;
            courses[place.get() as usize - 1].scores =
                if is_whites { evidence.if_whites } else { ScoreCourse::default() };
        }
        match game.score_side {
            ScoreSide::Mover => {}
            ScoreSide::White => {
                game.peak_scores[1] = Some(-lowest);
                game.last_scores[1] = game.last_scores[1].map(|score| -score);
            }
            ScoreSide::Unknown => {
                (game.peak_scores, game.last_scores) = Default::default();
                dropped.add(game.line);
            }
        }
    }
    dropped
}

/// By style, a file's games whose scores look like White's, and like the mover's.
#[derive(Default)]
pub(super) struct Votes([(u64, u64); Style::Own as usize + 1]);

impl Votes {
    pub(super) fn add(&mut self, game: &ScoreEvidence) {
        let (for_white, for_mover) = &mut self.0[game.style as usize];
        *for_white += u64::from(game.balance > 0);
        *for_mover += u64::from(game.balance < 0);
    }

    pub(super) fn side_of(&self, style: Style) -> ScoreSide {
        let (for_white, for_mover) = self.0[style as usize];
        stated_side(style).unwrap_or(match style {
            _ if for_white > 4 * for_mover => ScoreSide::White,
            Style::MatchRunner if for_mover >= for_white => ScoreSide::Mover,
            Style::Bare if for_mover > 4 * for_white => ScoreSide::Mover,
            _ => ScoreSide::Unknown,
        })
    }
}

/// `None` if only the scores themselves can tell.
pub(super) fn stated_side(style: Style) -> Option<ScoreSide> {
    match style {
        Style::Own => Some(ScoreSide::Mover),
        Style::WhiteValue | Style::AfterMove => Some(ScoreSide::White),
        Style::Bare | Style::MatchRunner => None,
    }
}
