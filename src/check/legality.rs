//! Positions in which a flaw in the rules shows in the move chosen. Each is asked for both colours.

use std::time::Duration;

use super::clock::clocks;
use super::engine::{CheckError, SEARCH_TIMEOUT, TestedEngine};
use super::{Grade, Outcome, game};
use crate::chess::{Game, Variant};

/// What it tests, a FEN, and the moves played from it.
type TestPosition = (&'static str, &'static str, &'static str);

/// In all but the last, castling would be the only mate in one.
pub(super) const CASTLING: [TestPosition; 9] = [
    ("castling out of check", "4rkr1/4p1p1/8/8/1b6/8/8/4K2R w K -", ""),
    ("castling out of check", "2rkr3/2p1p3/8/8/7b/8/8/R3K3 w Q -", ""),
    ("castling through check", "8/8/8/8/4p1p1/4pkp1/4b3/3BK2R w K -", ""),
    ("castling through check", "8/8/8/8/2p1p3/2pkp3/4b3/R3KB2 w Q -", ""),
    ("castling into check", "8/8/8/8/4p1p1/4pkp1/7p/2N1K2R w K -", ""),
    ("castling into check", "8/8/8/8/2p1p3/2pkp3/1p6/R3K1N1 w Q -", ""),
    ("castling after the rook moved", "n7/8/8/8/4p1p1/4pkp1/8/2N1K2R w K -", "h1h5 a8b6 h5h1 b6a8"),
    ("writing a castling move", "8/8/8/8/4p1p1/4pkp1/8/2N1K2R w K -", ""),
    ("reading a castling move", "4k2r/8/8/8/8/8/1B6/5K2 b k -", "e8g8"),
];

pub(super) const EN_PASSANT: [TestPosition; 4] = [
    ("a capture that opens a rank", "8/2p5/8/KP5r/8/8/8/7k b - -", "c7c5"),
    ("a capture by a pinned pawn", "7k/3p2b1/8/4P3/8/8/8/K7 b - -", "d7d5"),
    ("en passant as the only move", "7k/6p1/7p/7P/6PK/6PP/8/8 b - -", "g7g5"),
    ("reading an en passant move", "7k/8/8/8/r2p3K/8/2P5/n5R1 w - -", "c2c4 d4c3"),
];

pub(super) const PROMOTION: [TestPosition; 3] = [
    ("promotion as the only move", "8/4P3/8/8/8/6p1/5k2/7K w - -", ""),
    ("promotion by a pinned pawn", "3q4/K1P4r/8/8/8/8/8/7k w - -", ""),
    ("reading an underpromotion", "6k1/8/8/r7/1B6/8/3K1p2/8 b - -", "f2f1n"),
];

const CHESS960: [TestPosition; 4] = [
    ("castling as king takes rook", "8/8/8/8/4p1p1/4pkp1/8/2N1K2R w H -", ""),
    ("castling with the king in place", "4rkr1/4p1p1/8/8/8/8/8/6KR w H -", ""),
    ("castling with a rook that shields the king", "2rkr3/2p1p3/8/8/8/8/8/rRK5 w B -", ""),
    ("reading a castling move", "6kr/8/8/8/8/8/1B6/5K2 b h -", "g8h8"),
];

pub(super) fn chess960(engine: &mut TestedEngine<'_>) -> Outcome {
    if engine.declared.default_of("UCI_Chess960").is_none() {
        return Grade::Skip.because("it has no option UCI_Chess960");
    }
    examine(engine, &CHESS960, Variant::Chess960)
}

pub(super) fn examine(
    engine: &mut TestedEngine<'_>,
    positions: &[TestPosition],
    variant: Variant,
) -> Outcome {
    // A short clock keeps it quick; whether it keeps to one is checked elsewhere.
    let limits = clocks([Duration::from_millis(400); 2], Duration::ZERO);
    for &(theme, fen, moves) in positions {
        for game in both_colours(fen, moves, variant) {
            engine.search_afresh(&game, &limits, SEARCH_TIMEOUT).map_err(|error| match error {
                CheckError::Fault(cause) => CheckError::Fault(format!("{theme}: {cause}")),
                abort => abort,
            })?;
        }
    }
    Grade::Pass.because(format!("legal moves in {} positions", positions.len() * 2))
}

/// The game, and its mirror image with the colours swapped. The FEN has no en passant square.
pub(super) fn both_colours(fen: &str, moves: &str, variant: Variant) -> [Game; 2] {
    let other_case =
        |letter: char| if letter.is_ascii_alphabetic() { (letter as u8 ^ 32) as char } else { letter };
    let other_rank =
        |letter: char| if letter.is_ascii_digit() { (b'1' + b'8' - letter as u8) as char } else { letter };
    let mut fields: Vec<String> = fen.split(' ').map(String::from).collect();
    fields[0] = fields[0].rsplit('/').collect::<Vec<_>>().join("/").chars().map(other_case).collect();
    fields[1] = if fields[1] == "w" { "b" } else { "w" }.into();
    fields[2] = fields[2].chars().map(other_case).collect();
    let mirrored: String = moves.chars().map(other_rank).collect();
    [game(fen, moves, variant), game(&fields.join(" "), &mirrored, variant)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_trap_is_a_game_in_progress() {
        let standard = [&CASTLING[..], &EN_PASSANT, &PROMOTION].concat();
        for (positions, variant) in [(&standard[..], Variant::Standard), (&CHESS960, Variant::Chess960)] {
            for &(theme, fen, moves) in positions {
                let [first, second] = both_colours(fen, moves, variant);
                assert_eq!((first.ending(), second.ending()), (None, None), "{theme}");
                assert_eq!(first.position().legal_moves().len(), second.position().legal_moves().len());
                assert_ne!(first.position().side_to_move(), second.position().side_to_move());
            }
        }
    }

    #[test]
    fn no_legal_move_is_as_good_as_the_illegal_castling() {
        for &(theme, fen, moves) in &CASTLING[..7] {
            let position = *game(fen, moves, Variant::Standard).position();
            for &mv in position.legal_moves().iter() {
                assert!(!mv.is_castling() && position.after_legal(mv).has_legal_move(), "{theme}");
            }
        }
    }
}
