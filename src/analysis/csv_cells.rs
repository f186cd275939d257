//! Splits CSV lines into cells, and reads cells as spreadsheets leave them.

use csv_core::ReadRecordResult;

use crate::referee::GameResult;

/// Finds the cells of one record after another.
pub(super) struct Splitter {
    delimiter: u8,
    quoted: csv_core::Reader,
    /// The unquoted cells of a record that has quotation marks.
    unquoted: Vec<u8>,
    unquoted_ends: Vec<usize>,
    /// The bytes and cells so far of a record that goes on in the next line.
    open: Option<(usize, usize)>,
    joined: String,
    /// Each cell's start, and then one past the record's end.
    starts: Vec<usize>,
}

/// One record.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    text: &'a str,
    starts: &'a [usize],
}

impl<'a> Cells<'a> {
    pub(super) fn len(self) -> usize {
        self.starts.len() - 1
    }

    /// Trimmed; empty past the last cell.
    #[inline(always)]
    pub(super) fn get(self, place: usize) -> &'a str {
        if place >= self.len() {
            return "";
        }
        let cell = &self.text[self.starts[place]..self.starts[place + 1] - 1];
        match (cell.as_bytes().first(), cell.as_bytes().last()) {
            (Some(b'!'..=b'~'), Some(b'!'..=b'~')) | (None, _) => cell,
            _ => cell.trim(),
        }
    }

    /// The cell's number if it is written in the plainest way, which is by far the most common.
    #[inline(always)]
    pub(super) fn plain_number(self, place: usize) -> Option<i64> {
        let &[start, next, ..] = self.starts.get(place..)? else { return None };
        let (text, end) = (self.text.as_bytes(), next - 1);
        let is_negative = *text[start..end].first()? == b'-';
        let digits = &text[start + usize::from(is_negative)..end];
        let size = match (digits.len(), text[..end].last_chunk()) {
            (length @ 1..=8, Some(&last)) => last_digits(last, length)?,
            (1..=14, _) => digits
                .iter()
                .try_fold(0, |size, &digit| Some(size * 10 + i64::from(char::from(digit).to_digit(10)?)))?,
            _ => return None,
        };
        Some(if is_negative { -size } else { size })
    }

    pub(super) fn iter(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |place| self.get(place))
    }
}

/// The number in the last `length` of these bytes, read all at once: a loop over digits would be
/// mispredicted at every change of length.
#[inline(always)]
fn last_digits(bytes: [u8; 8], length: usize) -> Option<i64> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = (u64::from_le_bytes(bytes) ^ (0x30 * EACH)) & (u64::MAX << (64 - 8 * length));
    if (digits | digits.wrapping_add(0x76 * EACH)) & (0x80 * EACH) != 0 {
        return None;
    }
    let twos = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100) + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some(i64::from((fours.wrapping_mul(10_000) + (fours >> 32)) as u32))
}

impl Splitter {
    pub(super) fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            quoted: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            unquoted: Vec::new(),
            unquoted_ends: Vec::new(),
            open: None,
            joined: String::new(),
            starts: Vec::new(),
        }
    }

    /// The bytes held of a record whose quoted cell is still open, if there is one.
    pub(super) fn open_bytes(&self) -> Option<usize> {
        self.open.map(|(bytes, _)| bytes)
    }

    /// The record that this line ends, or `None` if a quoted cell goes on in the next.
    #[inline]
    pub(super) fn split<'a>(&'a mut self, line: &'a str) -> Option<Cells<'a>> {
        if self.open.is_some() || memchr::memchr(b'"', line.as_bytes()).is_some() {
            return self.split_quoted(line);
        }
        if self.starts.len() < line.len() + 2 {
            self.starts.resize(line.len() + 2, 0);
        }
        let (starts, mut count) = (&mut self.starts[..], 1);
        for (block, bytes) in line.as_bytes().chunks(64).enumerate() {
            let mut marks = places_of(self.delimiter, bytes);
            while marks != 0 {
                starts[count] = 64 * block + marks.trailing_zeros() as usize + 1;
                (count, marks) = (count + 1, marks & (marks - 1));
            }
        }
        starts[count] = line.len() + 1;
        Some(Cells { text: line, starts: &starts[..=count] })
    }

    fn split_quoted(&mut self, line: &str) -> Option<Cells<'_>> {
        let (mut bytes, mut cells) = self.open.take().unwrap_or_default();
        self.unquoted.resize(bytes + line.len() + 2, 0);
        self.unquoted_ends.resize(cells + line.len() + 2, 0);
        let mut is_whole = false;
        // An empty input would mean the end of the file.
        for input in [line.as_bytes(), b"\n"].into_iter().filter(|input| !input.is_empty()) {
            let (state, _, written, ended) =
                self.quoted.read_record(input, &mut self.unquoted[bytes..], &mut self.unquoted_ends[cells..]);
            (bytes, cells, is_whole) = (bytes + written, cells + ended, state == ReadRecordResult::Record);
        }
        if !is_whole {
            self.open = Some((bytes, cells));
            return None;
        }
        self.joined.clear();
        self.starts.clear();
        self.starts.push(0);
        let text = str::from_utf8(&self.unquoted[..bytes]).expect("only ASCII was taken out of UTF-8");
        let mut start = 0;
        for &end in &self.unquoted_ends[..cells] {
            self.joined.push_str(&text[start..end]);
            self.joined.push(',');
            self.starts.push(self.joined.len());
            start = end;
        }
        Some(Cells { text: &self.joined, starts: &self.starts })
    }
}

/// A bit for each of up to 64 bytes that is `wanted`. Cells are too short for a search to pay,
/// and a test of each byte is a branch that the processor cannot predict.
#[inline]
fn places_of(wanted: u8, bytes: &[u8]) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut block = [0; 64];
    block[..bytes.len()].copy_from_slice(bytes);
    block.iter_mut().for_each(|byte| *byte = u8::from(*byte == wanted));
    let words = block.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56);
    words.rfold(0, |marks, word| marks << 8 | word)
}

/// What programs write for a missing value.
pub(super) fn is_missing(cell: &str) -> bool {
    ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "<na>"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(cell))
}

/// The text of a cell that was guarded against conversion, as `'1-0` or `="1-0"`.
pub(super) fn unguarded(cell: &str) -> &str {
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    formula.or(cell.strip_prefix('\'')).unwrap_or(cell)
}

/// A whole number, perhaps with grouped thousands, decimals or an exponent.
#[inline]
pub(super) fn whole_number(cell: &str) -> Option<i64> {
    cell.parse().ok().or_else(|| formatted_number(cell))
}

#[cold]
fn formatted_number(cell: &str) -> Option<i64> {
    let spaceless = unguarded(cell).replace(|c: char| c.is_whitespace() || "'’_".contains(c), "");
    let mut text = spaceless.replace('−', "-");
    if let Some(negative) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        text = format!("-{negative}");
    }
    let (whole, fraction) = match text.rsplit_once(['.', ',']) {
        // The column holds whole numbers, so three digits after a mark are thousands.
        Some((whole, last)) if last.len() != 3 || last.contains(['e', 'E']) || whole == "0" => (whole, last),
        _ => (&text[..], ""),
    };
    let whole = whole.replace(['.', ','], "");
    let number: f64 = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") }.parse().ok()?;
    number.is_finite().then(|| number.round() as i64)
}

/// A result that names both sides' points, or the winner.
#[inline]
pub(super) fn result(cell: &str) -> Option<GameResult> {
    let usual = match cell {
        "1-0" => Some(GameResult::WhiteWins),
        "0-1" => Some(GameResult::BlackWins),
        "1/2-1/2" => Some(GameResult::Draw),
        _ => None,
    };
    usual.or_else(|| {
        let cell = unguarded(cell).to_lowercase();
        match &cell[..] {
            "white" | "white wins" => Some(GameResult::WhiteWins),
            "black" | "black wins" => Some(GameResult::BlackWins),
            "draw" | "drawn" | "=" | "1/2" | "½" => Some(GameResult::Draw),
            _ => {
                let (white, black) = cell.split_once(['-', '–', '—', '−', '‑', ':'])?;
                let (white, black) = (white_score(white.trim())?, white_score(black.trim())?);
                let points = |result: GameResult| result.half_points(crate::chess::Color::White);
                (points(white) + points(black) == 2).then_some(white)
            }
        }
    })
}

/// The result that gives White these points.
#[inline]
pub(super) fn white_score(cell: &str) -> Option<GameResult> {
    let points = match cell {
        "1" => 1.0,
        "0" => 0.0,
        "0.5" | "½" | "1/2" => 0.5,
        _ => {
            let number = unguarded(cell).replace(',', ".");
            match number.strip_suffix('%') {
                Some(percent) => percent.trim().parse::<f64>().ok()? / 100.0,
                None => number.parse().ok()?,
            }
        }
    };
    GameResult::ALL
        .into_iter()
        .zip([1.0, 0.5, 0.0])
        .find_map(|(result, due)| (points == due).then_some(result))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::mix;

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
        let (mut rng, mut splitter) = (crate::random::Rng::new(1), Splitter::new(b','));
        for _ in 0..50_000 {
            let letters = b"01234567890123456789-/: x";
            let cell: String = (0..rng.below(12))
                .map(|_| char::from(letters[rng.below(letters.len() as u64) as usize]))
                .collect();
            let line = format!("{},{cell},é", &"987654321"[..rng.below(9) as usize]);
            assert_eq!(splitter.split(&line).unwrap().plain_number(1), cell.parse().ok(), "{line}");
        }
    }
}
