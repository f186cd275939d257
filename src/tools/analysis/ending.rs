//! Other tools' words for how a game ended.

use crate::chess::Color;
use crate::referee::{GameResult, Termination};

/// The ending that a `Termination` tag, a closing comment or a cell describes.
pub(super) fn described(text: &str, result: GameResult) -> Option<Termination> {
    use Termination::*;
    let adjudicated = if result == GameResult::Draw { AdjudicatedDraw } else { AdjudicatedWin };
    // The first that matches counts, so the more exact phrases come first.
    let phrases: [(&[&str], Termination); 13] = [
        (&["on time", "time forfeit", "timeout"], TimeForfeit),
        (&["illegal move", "rules infraction"], IllegalMove),
        (&["stall"], Stall),
        (&["disconnect", "crash"], Crash),
        (&["syzygy", "tablebase", "tb adjudication"], Tablebase),
        (&["max moves", "maximal game length"], MaxMoves),
        (&["adjudicat"], adjudicated),
        (&["stalemate"], Stalemate),
        (&["checkmate", " mates"], Checkmate),
        (&["insufficient"], InsufficientMaterial),
        (&["repetition", "threefold"], Threefold),
        (&["fifty", "50 move"], FiftyMove),
        (&["resign"], Resignation),
    ];
    let text = text.to_lowercase().replace(['_', '-'], " ");
    let found = phrases.into_iter().find(|(phrases, _)| phrases.iter().any(|phrase| text.contains(phrase)));
    found.map(|(_, ending)| ending).or((text == "abandoned").then_some(Crash))
}

pub(super) fn loser(result: GameResult) -> Option<Color> {
    Color::ALL.into_iter().find(|&side| result == GameResult::loss_for(side))
}
