//! A CSV record's cells, and values as spreadsheets format them.

use std::io::Read;

use csv::{ReaderBuilder, StringRecord};

use crate::referee::GameResult;

pub(super) fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The trimmed cell, or an empty one past the end of the record.
pub(super) fn cell(cells: &StringRecord, index: usize) -> &str {
    cells.get(index).unwrap_or_default().trim()
}

/// What programs write for a missing value.
pub(super) fn is_missing(cell: &str) -> bool {
    ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "<na>"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(cell))
}

/// Strips what tells a spreadsheet to keep a cell as text, as in `'1-0` or `="1-0"`.
pub(super) fn without_text_marker(cell: &str) -> &str {
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    formula.or(cell.strip_prefix('\'')).unwrap_or(cell)
}

/// A whole number, perhaps with grouped thousands, decimals or an exponent.
pub(super) fn whole_number(cell: &str) -> Option<i64> {
    cell.parse().ok().or_else(|| formatted_number(cell))
}

fn formatted_number(cell: &str) -> Option<i64> {
    let spaceless = without_text_marker(cell).replace(|c: char| c.is_whitespace() || "'’_".contains(c), "");
    let mut text = spaceless.replace('−', "-");
    if let Some(negative) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        text = format!("-{negative}");
    }
    let (whole, fraction) = match text.rsplit_once(['.', ',']) {
        // The column holds whole numbers, so a point or comma before three digits separates thousands.
        Some((whole, last)) if last.len() != 3 || last.contains(['e', 'E']) || whole == "0" => (whole, last),
        _ => (&text[..], ""),
    };
    let whole = whole.replace(['.', ','], "");
    let number: f64 = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") }.parse().ok()?;
    number.is_finite().then(|| number.round() as i64)
}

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
    fn reads_numbers_as_spreadsheets_format_them() {
        for text in
            ["1234", "1,234", "1.234", "1\u{a0}234", "1'234", "1234.0", "1.234,00", "1,234.00", "1,234E+03"]
        {
            assert_eq!(whole_number(text), Some(1234), "{text}");
        }
        assert_eq!(["−5", "(5)", "x", "inf", ""].map(whole_number), [Some(-5), Some(-5), None, None, None]);
    }

    #[test]
    fn no_date_passes_for_a_result() {
        for text in ["1-Jan", "Jan-00", "2000-01-01", "1/1/2000", "36526", "01.01.2000", "1-1", "1-2", "0-0"]
        {
            assert_eq!((result(text), white_score(text)), (None, None), "{text}");
        }
    }
}
