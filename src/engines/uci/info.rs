//! `info` lines. Engines print all sorts, so nothing here can fail.

use crate::engines::Score;

/// The words of a line, split at any white space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Words<'a>(pub(crate) &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start();
        let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Info<'a> {
    pub(crate) depth: Option<u32>,
    pub(crate) seldepth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    pub(crate) nps: Option<u64>,
    pub(crate) hashfull: Option<u64>,
    pub(crate) tbhits: Option<u64>,
    pub(crate) millis: Option<u64>,
    pub(crate) score: Option<Score>,
    pub(crate) is_bound: bool,
    /// `multipv` 2 or more.
    pub(crate) is_side_line: bool,
    /// The moves after `pv`.
    pub(crate) pv: &'a [u8],
}

impl<'a> Info<'a> {
    /// Reads the words after `info`.
    pub(crate) fn parse(mut words: Words<'a>) -> Self {
        let mut info = Self::default();
        while let Some(word) = words.next() {
            match word {
                b"depth" => info.depth = number(&mut words),
                b"seldepth" => info.seldepth = number(&mut words),
                b"nodes" => info.nodes = number(&mut words),
                b"nps" => info.nps = number(&mut words),
                b"hashfull" => info.hashfull = number(&mut words),
                b"tbhits" => info.tbhits = number(&mut words),
                b"time" => info.millis = number(&mut words),
                b"cp" => info.score = score(&mut words).map(Score::Centipawns),
                b"mate" => info.score = score(&mut words).map(Score::Mate),
                b"lowerbound" | b"upperbound" => info.is_bound = true,
                b"multipv" => info.is_side_line = number::<u32>(&mut words).is_none_or(|rank| rank > 1),
                b"pv" => info.pv = moves(&mut words),
                b"string" => break,
                _ => {}
            }
        }
        info
    }

    pub(crate) fn exact_score(&self) -> Option<Score> {
        self.score.filter(|_| !self.is_bound && !self.is_side_line)
    }
}

fn integer(words: &mut Words<'_>) -> Option<i64> {
    let mut ahead = *words;
    let (sign, digits) = match ahead.next()? {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let append = |value: i64, digit: &u8| {
        digit.is_ascii_digit().then(|| value.saturating_mul(10).saturating_add(i64::from(digit - b'0')))
    };
    let value = digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())?;
    *words = ahead;
    Some(sign * value)
}

/// A count too large to be true is no count.
fn number<T: TryFrom<i64>>(words: &mut Words<'_>) -> Option<T> {
    T::try_from(integer(words).filter(|&value| value < i64::MAX)?).ok()
}

/// A score too large to hold is still a very good or a very bad one.
fn score(words: &mut Words<'_>) -> Option<i32> {
    Some(integer(words)?.clamp(-i64::from(i32::MAX), i64::from(i32::MAX)) as i32)
}

/// Up to the next keyword; unlike a move, no keyword has a digit.
fn moves<'a>(words: &mut Words<'a>) -> &'a [u8] {
    let start = words.0;
    let mut ahead = *words;
    while ahead.next().is_some_and(|word| word.iter().any(u8::is_ascii_digit)) {
        *words = ahead;
    }
    &start[..start.len() - words.0.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Info<'_> {
        Info::parse(Words(line.as_bytes()))
    }

    #[test]
    fn reads_a_usual_line_in_any_order() {
        let info = parse(" depth\t9 seldepth 14 multipv 1 pv e2e4 e7e5 score cp -31 nodes 5000 nps 1");
        assert_eq!((info.depth, info.seldepth, info.nodes), (Some(9), Some(14), Some(5000)));
        assert_eq!((info.exact_score(), info.pv), (Some(Score::Centipawns(-31)), &b" e2e4 e7e5"[..]));
    }

    #[test]
    fn only_the_main_lines_exact_score_counts() {
        for line in [
            "score cp 5 lowerbound",
            "score upperbound cp 5",
            "multipv 12 score cp 5",
            "string score cp 5",
            "score cp x",
        ] {
            assert_eq!(parse(line).exact_score(), None, "{line}");
        }
        assert_eq!(parse("score mate -3 string lowerbound").exact_score(), Some(Score::Mate(-3)));
    }

    #[test]
    fn huge_numbers_do_not_wrap() {
        let info = parse("depth 99999999999 nodes 10000000000000000000000000 score cp -99999999999999999999");
        assert_eq!((info.depth, info.nodes, info.score), (None, None, Some(Score::Centipawns(-i32::MAX))));
    }

    const SOUP: &str = r"((depth|score|cp|mate|pv|e2e4|-|\+7|nodes|multipv|\t|é|lowerbound) ){8}";

    proptest::proptest! {
        #![proptest_config(crate::base::fixed_cases(5000))]

        #[test]
        fn words_after_string_never_matter(line in SOUP, tail in SOUP) {
            assert_eq!(parse(&format!("{line}string {tail}")), parse(&line));
        }
    }
}
