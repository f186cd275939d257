//! Sums up the scores, times and node counts of a PGN game's moves.

use super::score_side::ScoreEvidence;
use super::source::{StoredGame, stored_score};
use crate::model::diagnosis::MoveReport;

/// Takes each score as it is written.
pub(super) fn sum_up(reports: &[MoveReport], first_side: usize, game: &mut StoredGame) -> ScoreEvidence {
    let (mut micros, mut evidence) = ([0u64; 2], ScoreEvidence::default());
    for (ply, report) in reports.iter().enumerate() {
        let side = (first_side + ply) % 2;
        game.nodes[side] = game.nodes[side].saturating_add(report.nodes).min(i64::MAX as u64);
        micros[side] = micros[side].saturating_add(report.micros);
        let score = report.score.map(|score| stored_score(score.into()));
        evidence.add(side, score);
        game.last_scores[side] = score.or(game.last_scores[side]);
        game.peak_scores[side] = game.peak_scores[side].max(score);
    }
    game.millis = micros.map(|micros| (micros / 1000).try_into().unwrap_or(0));
    evidence
}
