//! Numbers as spreadsheets format them.

use super::without_text_marker;

fn is_spacer(letter: char) -> bool {
    letter.is_whitespace() || "'’_".contains(letter)
}

/// With a minus for `−` and for an accountant's brackets.
fn with_plain_sign(cell: &str) -> String {
    let text = without_text_marker(cell).replace('−', "-");
    match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(negative) => format!("-{negative}"),
        None => text,
    }
}

/// A whole number, perhaps with grouped thousands, decimals or an exponent.
pub(crate) fn whole_number(cell: &str) -> Option<i64> {
    cell.parse().ok().or_else(|| formatted_number(cell))
}

fn formatted_number(cell: &str) -> Option<i64> {
    let text = with_plain_sign(cell).replace(is_spacer, "");
    let (whole, fraction) = match text.rsplit_once(['.', ',']) {
        // The column holds whole numbers, so a point or comma before three digits separates thousands.
        Some((whole, last)) if last.len() != 3 || last.contains(['e', 'E']) || whole == "0" => (whole, last),
        _ => (&text[..], ""),
    };
    let whole = whole.replace(['.', ','], "");
    let number: f64 = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") }.parse().ok()?;
    number.is_finite().then(|| number.round() as i64)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark of the first cell that is a number with only one of them.
    pub(crate) fn shown_by<'a>(mut cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        cells.find_map(|cell| match [Self::Point, Self::Comma].map(|mark| mark.read(cell)) {
            [Some(_), None] => Some(Self::Point),
            [None, Some(_)] => Some(Self::Comma),
            _ => None,
        })
    }

    /// The other mark, or a space, may part the thousands.
    fn read(self, cell: &str) -> Option<f64> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let text = with_plain_sign(cell);
        let (text, divisor) =
            text.strip_suffix('%').map_or((&*text, 1.0), |percent| (percent.trim_end(), 100.0));
        let (whole, fraction) =
            text.split_once(mark).map_or((text, None), |(whole, rest)| (whole, Some(rest)));
        let groups: Vec<&str> = whole.split(|letter| letter == other || is_spacer(letter)).collect();
        let is_leading =
            |group: &str| group.parse::<i16>().is_ok_and(|number| (1..1000).contains(&number.unsigned_abs()));
        let is_three_digits =
            |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
        let is_sound = groups.len() == 1 || is_leading(groups[0]) && groups[1..].iter().all(is_three_digits);
        let plain = groups.concat() + &fraction.map(|digits| format!(".{digits}")).unwrap_or_default();
        Some(plain.parse::<f64>().ok().filter(|_| is_sound)? / divisor)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum BadNumber {
    NoNumber,
    /// Such as `1,000`.
    Ambiguous,
}

/// A number that may have a fraction. `shown` is the mark of the file's other cells, if they show one.
pub(crate) fn decimal(cell: &str, delimiter: u8, shown: Option<DecimalMark>) -> Result<f64, BadNumber> {
    // Spreadsheets that write `0,5` part the cells with a semicolon.
    let is_usual = |mark: char| cell.contains(mark) && (mark == ',') == (delimiter == b';');
    match ([DecimalMark::Point, DecimalMark::Comma].map(|mark| mark.read(cell)), shown) {
        ([None, None], _) => Err(BadNumber::NoNumber),
        ([Some(number), None] | [None, Some(number)], _) => Ok(number),
        ([Some(one), Some(other)], _) if one.total_cmp(&other).is_eq() => Ok(one),
        ([Some(number), _], Some(DecimalMark::Point)) | ([_, Some(number)], Some(DecimalMark::Comma)) => {
            Ok(number)
        }
        ([Some(number), _], None) if delimiter == b',' || is_usual('.') => Ok(number),
        ([_, Some(number)], None) if is_usual(',') => Ok(number),
        _ => Err(BadNumber::Ambiguous),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_in_any_format() {
        for text in
            ["1234", "1,234", "1.234", "1\u{a0}234", "1'234", "1234.0", "1.234,00", "1,234.00", "1,234E+03"]
        {
            assert_eq!(whole_number(text), Some(1234), "{text}");
        }
        assert_eq!(["−5", "(5)", "x", "inf", ""].map(whole_number), [Some(-5), Some(-5), None, None, None]);
    }

    #[test]
    fn a_fraction_is_read_where_its_mark_is_beyond_doubt() {
        use {BadNumber::*, DecimalMark::*};
        for (cell, delimiter, shown, number) in [
            ("0,002", b';', None, Ok(0.002)),
            ("2,00E-03", b'\t', None, Ok(0.002)),
            ("−1\u{a0}234,5", b';', None, Ok(-1234.5)),
            ("(1,234.5)", b',', None, Ok(-1234.5)),
            ("-1.000.000", b';', None, Ok(-1e6)),
            ("25%", b',', None, Ok(0.25)),
            ("1,000", b',', None, Ok(1000.0)),
            ("1.125", b'\t', None, Ok(1.125)),
            ("1,125", b';', None, Ok(1.125)),
            ("1.000", b';', Some(Comma), Ok(1000.0)),
            ("1.125", b';', Some(Point), Ok(1.125)),
            ("1.000", b';', None, Err(Ambiguous)),
            ("1,000", b'\t', None, Err(Ambiguous)),
            ("1 2", b',', None, Err(NoNumber)),
            ("1,2,3", b';', None, Err(NoNumber)),
        ] {
            assert_eq!(decimal(cell, delimiter, shown), number, "{cell}");
        }
    }
}
