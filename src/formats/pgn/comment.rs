//! What a move's comment says, in the forms that engine tools write.

/// The form of a game's comments. Each is judged by itself, since users join files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Style {
    /// A GUI's, which may be set to either side.
    #[default]
    Bare,
    /// cutechess-cli's and its kin's: the mover's, unless the scores show otherwise.
    MatchRunner,
    /// TCEC's `wv=`.
    WhiteValue,
    /// `[%eval]`, which is White's too, but of the position that the move leads to.
    AfterMove,
    Own,
}

/// What one comment says. A number that it does not give is 0.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct CommentFields<'a> {
    /// In centipawns if it has no decimal point.
    pub(crate) score: Option<&'a str>,
    pub(crate) depth: u32,
    pub(crate) micros: u64,
    /// A time with no unit, in millionths.
    pub(crate) bare_time: u64,
    pub(crate) nodes: u64,
    /// The mover's clock after the move, in microseconds.
    pub(crate) clock: Option<u64>,
    /// Whether the engine had pondered on the move before, if it had on any.
    pub(crate) ponder_hit: Option<bool>,
    pub(crate) style: Style,
}

pub(super) fn is_book(comment: &str) -> bool {
    comment.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("book"))
}

pub(crate) fn figures(comment: &str) -> CommentFields<'_> {
    // Arena begins with the line that it expects, and the rest of a comment may quote an engine.
    let text =
        comment.strip_prefix('(').and_then(|rest| rest.split_once(')')).map_or(comment, |(_, rest)| rest);
    let unquoted = || text.split('"').step_by(2).flat_map(str::split_ascii_whitespace);
    let words = || unquoted().map(|word| word.strip_suffix(',').unwrap_or(word));
    let depth_of = |text: &str| text.split('/').next().and_then(|depth| depth.parse().ok()).unwrap_or(0);
    let mut first_words = words();
    let [first, second, third, fourth] = std::array::from_fn(|_| first_words.next().unwrap_or_default());
    let mut figures = CommentFields::default();
    if let Some((score, depth)) = first.split_once('/') {
        (figures.score, figures.depth) = (Some(score), depth_of(depth));
        match with_unit(second) {
            Some(micros) => (figures.micros, figures.style) = (micros, Style::MatchRunner),
            None => figures.bare_time = clock_time(second).unwrap_or(0),
        }
    } else if let (true, Some(micros), Ok(nodes)) =
        (second.contains('/'), fixed_point(third, 3), fourth.parse())
    {
        // OpenBench: score, depth and selective depth, milliseconds, nodes.
        figures = CommentFields {
            score: Some(first),
            depth: depth_of(second),
            micros,
            nodes,
            style: Style::MatchRunner,
            ..figures
        };
    } else {
        figures.micros = with_unit(first).or_else(|| with_unit(second)).unwrap_or(0);
    }
    for (key, value) in words().filter_map(|word| word.split_once('=')) {
        match key {
            "n" => figures.nodes = value.parse().unwrap_or(0),
            "d" => figures.depth = depth_of(value),
            "mt" => figures.micros = fixed_point(value, 3).or_else(|| clock_time(value)).unwrap_or(0),
            "ev" => figures.score = Some(value),
            "wv" => (figures.score, figures.style) = (Some(value), Style::WhiteValue),
            "ponder" => figures.ponder_hit = Some(value == "hit"),
            _ => {}
        }
    }
    for command in text.split('[').skip(1).filter_map(|rest| Some(rest.strip_prefix('%')?.split_once(']')?.0))
    {
        match command.split_once(char::is_whitespace).map(|(name, value)| (name, value.trim())) {
            Some(("eval", value)) => {
                let (score, depth) = value.split_once(',').unwrap_or((value, ""));
                (figures.score, figures.depth, figures.style) =
                    (Some(score), depth_of(depth), Style::AfterMove);
            }
            Some(("clk", value)) => figures.clock = clock_time(value),
            Some(("emt", value)) => figures.micros = clock_time(value).unwrap_or(0),
            _ => {}
        }
    }
    figures
}

/// `0.012s` or `12ms`, in microseconds.
fn with_unit(word: &str) -> Option<u64> {
    let time = word.strip_suffix('s')?;
    time.strip_suffix('m').map_or_else(|| fixed_point(time, 6), |millis| fixed_point(millis, 3))
}

/// `[[H:]M:]S`, in microseconds.
fn clock_time(word: &str) -> Option<u64> {
    word.split(':').try_fold(0u64, |micros, part| micros.checked_mul(60)?.checked_add(fixed_point(part, 6)?))
}

/// A decimal number times 10 to the power of `places`, cut to a whole one.
pub(crate) fn fixed_point(text: &str, places: u32) -> Option<u64> {
    let (mut number, mut decimals) = (0u64, None);
    for byte in text.bytes() {
        match byte {
            b'.' | b',' if decimals.is_none() => decimals = Some(0),
            b'0'..=b'9' if decimals == Some(places) => {}
            b'0'..=b'9' => {
                number = number.checked_mul(10)?.checked_add((byte - b'0').into())?;
                decimals = decimals.map(|count| count + 1);
            }
            _ => return None,
        }
    }
    number.checked_mul(10u64.pow(places - decimals.unwrap_or(0))).filter(|_| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_comment_is_read() {
        for (comment, score, micros, nodes) in [
            ("+0.30/9 2.000s, n=5000, line=\"n=1 wv=9\"", Some("+0.30"), 2_000_000, 5000),
            ("+0.30/9 2.000s, pv=\"e2e4 e7e5\", n=5000", Some("+0.30"), 2_000_000, 5000),
            ("30/9 2000ms", Some("30"), 2_000_000, 0),
            ("(Ng1-f3 d7-d5) +0.30/9 2", Some("+0.30"), 2_000_000, 0),
            ("-0.30/9 1:02 (Ng1-f3)", Some("-0.30"), 62_000_000, 0),
            ("+0.30 9/14 2000 5000, Draw by adjudication", Some("+0.30"), 2_000_000, 5000),
            ("d=9, mt=2000, s=14 kN/s, n=5000, wv=-M9,", Some("-M9"), 2_000_000, 5000),
            ("ev=0.66, d=9, mt=01:03:24, tl=01:26:00,", Some("0.66"), 3_804_000_000, 0),
            ("[%eval #-3,9] [%emt 0:01:02]", Some("#-3"), 62_000_000, 0),
            ("+0.30/9, line=tb 0", Some("+0.30"), 0, 0),
            ("0. 60/21 826", None, 0, 0),
            ("book, mb=+0+0+0+0+0,", None, 0, 0),
        ] {
            let read = figures(comment);
            assert_eq!(read.depth, if score.is_some() { 9 } else { 0 }, "{comment}");
            assert_eq!(
                (read.score, read.micros + read.bare_time, read.nodes),
                (score, micros, nodes),
                "{comment}"
            );
        }
    }
}
