//! Splits CSV lines into cells, and reads values as spreadsheets format them.

use std::io::{Cursor, SeekFrom};

use csv::{Position, ReaderBuilder, StringRecord};

use crate::referee::GameResult;

/// Parses CSV a line at a time, so that the caller can check each line of a record that has several.
pub(super) struct Splitter {
    parser: csv::Reader<Cursor<Vec<u8>>>,
    record: StringRecord,
    /// The lines so far of a record whose quoted cell is still open.
    open_lines: String,
    /// The size of that record's cells so far.
    open_bytes: Option<usize>,
}

/// One record.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a>(&'a StringRecord);

impl<'a> Cells<'a> {
    pub(super) fn len(self) -> usize {
        self.0.len()
    }

    /// The trimmed cell, or an empty one past the end of the record.
    pub(super) fn get(self, index: usize) -> &'a str {
        self.0.get(index).unwrap_or_default().trim()
    }

    pub(super) fn iter(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(str::trim)
    }
}

impl Splitter {
    pub(super) fn new(delimiter: u8) -> Self {
        let parser = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(Cursor::default());
        Self { parser, record: StringRecord::new(), open_lines: String::new(), open_bytes: None }
    }

    /// The bytes so far of a record whose quoted cell is still open, if there is one.
    pub(super) fn open_bytes(&self) -> Option<usize> {
        self.open_bytes
    }

    /// The record that this line ends, or `None` if a quoted cell goes on in the next.
    pub(super) fn split(&mut self, line: &str) -> Option<Cells<'_>> {
        // A leading quotation mark stands in for the earlier lines, which are parsed again only at the end.
        let quote = if self.open_bytes.is_some() { "\"" } else { "" };
        self.parse(format!("{quote}{line}\n"));
        // Only an open quotation takes the line end into a cell.
        if self.record.as_slice().ends_with('\n') {
            self.open_lines.extend([line, "\n"]);
            *self.open_bytes.get_or_insert(0) += self.record.as_slice().len();
            return None;
        }
        if self.open_bytes.take().is_some() {
            let all_lines = std::mem::take(&mut self.open_lines) + line;
            self.parse(all_lines);
        }
        Some(Cells(&self.record))
    }

    /// Reuses the parser, because building one costs far more than parsing a line.
    fn parse(&mut self, text: String) {
        *self.parser.get_mut() = Cursor::new(text.into_bytes());
        self.parser
            .seek_raw(SeekFrom::Start(0), Position::new())
            .and_then(|()| self.parser.read_record(&mut self.record))
            .expect("UTF-8 in memory always parses as flexible CSV");
    }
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
    use crate::base::mix;

    #[test]
    fn splits_what_the_csv_crate_writes() {
        const PIECES: [&str; 8] = ["a", "é", "\"", ",", ";", "x\ny", "x\n\ny", "1/2"];
        let mut splitter = Splitter::new(b';');
        for seed in 0..2000 {
            // With two kinds of piece, nothing needs quotation marks.
            let kinds = if seed % 7 < 3 { 2 } else { PIECES.len() };
            let cell = |place| {
                (0..mix(seed, place) % 4).map(move |at| PIECES[mix(seed, 9 * place + at) as usize % kinds])
            };
            let record: Vec<String> = (1..3 + seed % 60).map(|place| cell(place).collect()).collect();
            let mut writer = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
            writer.write_record(&record).unwrap();
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let read: Vec<Vec<String>> = text
                .lines()
                .filter_map(|line| Some(splitter.split(line)?.iter().map(String::from).collect()))
                .collect();
            assert_eq!(read, [record]);
        }
    }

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

    #[test]
    fn plain_numbers_agree_with_the_standard_parser() {
        let (mut rng, mut splitter) = (crate::base::Rng::new(1), Splitter::new(b','));
        for _ in 0..50_000 {
            let letters = b"01234567890123456789-/: x";
            let cell: String = (0..rng.below(12))
                .map(|_| char::from(letters[rng.below(letters.len() as u64) as usize]))
                .collect();
            let line = format!("{},{cell},é", &"987654321"[..rng.below(9) as usize]);
            let read = splitter.split(&line).unwrap().get(1);
            assert_eq!(read, cell.trim(), "{line}");
            if let Ok(number) = cell.parse() {
                assert_eq!(whole_number(read), Some(number), "{line}");
            }
        }
    }
}
