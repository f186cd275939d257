//! A game's result, as files and spreadsheets write it.

use crate::formats::spreadsheet::without_text_marker;
use crate::referee::GameResult;

/// A result that names both sides' points, or the winner.
pub(super) fn result(cell: &str) -> Option<GameResult> {
    let cell = without_text_marker(cell).to_lowercase();
    match &cell[..] {
        "1-0" | "white" | "white wins" => Some(GameResult::WhiteWins),
        "0-1" | "black" | "black wins" => Some(GameResult::BlackWins),
        "1/2-1/2" | "draw" | "drawn" | "=" | "1/2" | "½" => Some(GameResult::Draw),
        _ => {
            let (white, black) = cell.split_once(['-', '–', '—', '−', '‑', ':'])?;
            let (white, black) = (white_score(white.trim())?, white_score(black.trim())?);
            let points = |result: GameResult| result.half_points(crate::chess::Color::White);
            (points(white) + points(black) == 2).then_some(white)
        }
    }
}

/// The result that gives White these points.
pub(super) fn white_score(cell: &str) -> Option<GameResult> {
    let points = match cell {
        "1" => 1.0,
        "0" => 0.0,
        "0.5" | "½" | "1/2" => 0.5,
        _ => {
            let number = without_text_marker(cell).replace(',', ".");
            match number.strip_suffix('%') {
                Some(percent) => percent.trim().parse::<f64>().ok()? / 100.0,
                None => number.parse().ok()?,
            }
        }
    };
    GameResult::ALL
        .into_iter()
        .zip([1.0, 0.5, 0.0])
        .find_map(|(result, expected)| (points == expected).then_some(result))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_date_passes_for_a_result() {
        for text in ["1-Jan", "Jan-00", "2000-01-01", "1/1/2000", "36526", "01.01.2000", "1-1", "1-2", "0-0"]
        {
            assert_eq!((result(text), white_score(text)), (None, None), "{text}");
        }
    }
}
