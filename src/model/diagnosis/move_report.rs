//! What an engine said about one move, exactly as `games.pgn` keeps it.

use crate::base::nearest_millisecond;
use crate::chess::Color;
use crate::engines::Score;
use crate::formats::PgnGame;
use crate::formats::pgn::comment::{Style, figures, fixed_point};
use crate::referee::{Ply, TimeControl};

/// From whose side a PGN file gives its scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ScoreSide {
    #[default]
    Mover,
    White,
    Unknown,
}

impl ScoreSide {
    pub(crate) fn for_mover(self, written: i32, mover: Color) -> Option<i32> {
        match (self, mover) {
            (Self::Unknown, _) => None,
            (Self::White, Color::Black) => Some(-written),
            _ => Some(written),
        }
    }
}

/// A number that is not known is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MoveReport {
    /// In centipawns.
    pub(crate) score: Option<i32>,
    pub(crate) depth: u32,
    pub(crate) micros: u64,
    pub(crate) nodes: u64,
    pub(crate) ponder_hit: Option<bool>,
}

impl MoveReport {
    /// Drops what the PGN drops, so that a resumed run has the same figures as a live one.
    pub(crate) fn of_ply(ply: &Ply) -> Self {
        Self {
            score: ply.score.map(Score::as_centipawns),
            depth: ply.score.and(ply.depth).unwrap_or(0),
            micros: nearest_millisecond(ply.time) * 1000,
            nodes: ply.nodes.unwrap_or(0),
            ponder_hit: ply.ponder_hit(),
        }
    }

    /// One for each move, book moves included, with each score as it is written. Also gives the comments' style.
    pub(crate) fn of_pgn(pgn: &PgnGame, mates_in_moves: bool) -> (Vec<Self>, Style) {
        let comments: Vec<_> = pgn.moves().map(|played| figures(played.comment)).collect();
        let is_in_pawns =
            comments.iter().any(|comment| comment.score.is_some_and(|score| score.contains(['.', ','])));
        // Tools that count in pawns count in seconds, and those that count in centipawns, in milliseconds.
        let bare_per_micro = if is_in_pawns { 1 } else { 1000 };
        // The tag has colons between its stages, and only a stage with moves has one after it.
        let control = pgn.tag("TimeControl").and_then(|tag| {
            let stages = tag.contains('/').then(|| tag.replace(':', ", ").parse::<TimeControl>().ok());
            stages.flatten().or_else(|| tag.parse().ok())
        });
        let by_clock = |ply: usize| {
            let (before, after) = (comments[ply.checked_sub(2)?].clock?, comments[ply].clock?);
            let gain = control.map_or(0, |control| control.gain_at(ply as u32 / 2 + 1).as_micros() as u64);
            before.checked_add(gain)?.checked_sub(after)
        };
        let reports = comments.iter().enumerate().map(|(ply, comment)| Self {
            score: comment.score.and_then(|score| score_of(score, mates_in_moves)).map(Score::as_centipawns),
            depth: comment.depth,
            micros: match comment.micros.saturating_add(comment.bare_time / bare_per_micro) {
                0 => by_clock(ply).unwrap_or(0),
                given => given,
            },
            nodes: comment.nodes,
            ponder_hit: comment.ponder_hit,
        });
        (reports.collect(), comments.iter().map(|comment| comment.style).max().unwrap_or_default())
    }
}

fn score_of(score: &str, mates_in_moves: bool) -> Option<Score> {
    let sign = if score.starts_with('-') || score.get(1..2) == Some("-") { -1 } else { 1 };
    let size = score.strip_prefix(['+', '-']).unwrap_or(score);
    let bounded = |number: u64| sign * number.min(1 << 30) as i32;
    Some(match size.strip_prefix(['M', '#']) {
        Some(distance) => {
            let distance = fixed_point(distance.strip_prefix('-').unwrap_or(distance), 0)?;
            let is_in_moves = mates_in_moves || size.starts_with('#');
            Score::Mate(bounded(if is_in_moves { distance } else { distance.div_ceil(2) }))
        }
        None => Score::Centipawns(bounded(fixed_point(size, if size.contains(['.', ',']) { 2 } else { 0 })?)),
    })
}
