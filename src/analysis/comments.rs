//! Scores, times and node counts from the move comments of a PGN game.

use super::score_side::{ScoreEvidence, Style};
use super::source::{StoredGame, stored_score};
use crate::engines::Score;
use crate::formats::PgnGame;

/// What one comment says.
#[derive(Debug, Default, PartialEq)]
struct CommentFields<'a> {
    /// In centipawns if it has no decimal point.
    score: Option<&'a str>,
    micros: u64,
    /// A time with no unit, in millionths.
    bare_time: u64,
    nodes: u64,
    style: Style,
}

/// Sums up the comments, with each score as it is written.
pub(super) fn read(
    pgn: &PgnGame,
    first_side: usize,
    mates_in_moves: bool,
    game: &mut StoredGame,
) -> ScoreEvidence {
    let (mut micros, mut bare_times, mut is_in_pawns) = ([0u64; 2], [0u64; 2], false);
    let mut evidence = ScoreEvidence::default();
    for (ply, played) in pgn.moves().enumerate() {
        let (side, figures) = ((first_side + ply) % 2, figures(played.comment));
        game.nodes[side] = game.nodes[side].saturating_add(figures.nodes).min(i64::MAX as u64);
        micros[side] = micros[side].saturating_add(figures.micros);
        bare_times[side] = bare_times[side].saturating_add(figures.bare_time);
        is_in_pawns = is_in_pawns || figures.score.is_some_and(|score| score.contains(['.', ',']));
        let score = figures.score.and_then(|score| score_of(score, mates_in_moves));
        let score = score.map(|score| stored_score(score.as_centipawns().into()));
        evidence.add(side, score, figures.style);
        game.last_scores[side] = score.or(game.last_scores[side]);
        game.peak_scores[side] = game.peak_scores[side].max(score);
    }
    // Tools that count in pawns count in seconds, and those that count in centipawns, in milliseconds.
    let bare_per_micro = if is_in_pawns { 1 } else { 1000 };
    let millis = |side: usize| micros[side].saturating_add(bare_times[side] / bare_per_micro) / 1000;
    game.millis = [0, 1].map(|side| millis(side).try_into().unwrap_or(0));
    evidence
}

fn figures(comment: &str) -> CommentFields<'_> {
    // Arena begins with the line that it expects, and the rest of a comment may quote an engine.
    let text =
        comment.strip_prefix('(').and_then(|rest| rest.split_once(')')).map_or(comment, |(_, rest)| rest);
    let text = text.split('"').next().unwrap_or_default();
    let words = || text.split_ascii_whitespace().map(|word| word.strip_suffix(',').unwrap_or(word));
    let mut first_words = words();
    let [first, second, third, fourth] = std::array::from_fn(|_| first_words.next().unwrap_or_default());
    let mut figures = CommentFields::default();
    if let Some((score, _)) = first.split_once('/') {
        figures.score = Some(score);
        match with_unit(second) {
            Some(micros) => (figures.micros, figures.style) = (micros, Style::MatchRunner),
            None => figures.bare_time = clock_time(second).unwrap_or(0),
        }
    } else if let (true, Some(micros), Ok(nodes)) =
        (second.contains('/'), fixed_point(third, 3), fourth.parse())
    {
        // OpenBench: score, depth and selective depth, milliseconds, nodes.
        figures = CommentFields { score: Some(first), micros, nodes, style: Style::MatchRunner, ..figures };
    } else {
        figures.micros = with_unit(first).or_else(|| with_unit(second)).unwrap_or(0);
    }
    for (key, value) in words().filter_map(|word| word.split_once('=')) {
        match key {
            "n" => figures.nodes = value.parse().unwrap_or(0),
            "mt" => figures.micros = fixed_point(value, 3).or_else(|| clock_time(value)).unwrap_or(0),
            "ev" => figures.score = Some(value),
            "wv" => (figures.score, figures.style) = (Some(value), Style::WhiteValue),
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

fn score_of(score: &str, mates_in_moves: bool) -> Option<Score> {
    let sign = if score.starts_with('-') || score.get(1..2) == Some("-") { -1 } else { 1 };
    let size = score.strip_prefix(['+', '-']).unwrap_or(score);
    let bounded = |number: u64| sign * number.min(1 << 30) as i32;
    Some(match size.strip_prefix(['M', '#']) {
        Some(distance) => {
            let distance = fixed_point(distance.strip_prefix('-').unwrap_or(distance), 0)?;
            let is_in_moves = mates_in_moves || size.starts_with('#');
            Score::Mate(bounded(if is_in_moves { distance } else { distance.div_ceil(2) }))
        }
        None => Score::Centipawns(bounded(fixed_point(size, if size.contains(['.', ',']) { 2 } else { 0 })?)),
    })
}

/// A decimal number times 10 to the power of `places`, cut to a whole one.
fn fixed_point(text: &str, places: u32) -> Option<u64> {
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
            ("30/9 2000ms", Some("30"), 2_000_000, 0),
            ("(Ng1-f3 d7-d5) +0.30/9 2", Some("+0.30"), 2_000_000, 0),
            ("-0.30/9 1:02 (Ng1-f3)", Some("-0.30"), 62_000_000, 0),
            ("+0.30 9/14 2000 5000, Draw by adjudication", Some("+0.30"), 2_000_000, 5000),
            ("d=9, mt=2000, s=14 kN/s, n=5000, wv=-M9,", Some("-M9"), 2_000_000, 5000),
            ("ev=0.66, d=24, mt=01:03:24, tl=01:26:00,", Some("0.66"), 3_804_000_000, 0),
            ("0. 60/21 826", None, 0, 0),
            ("book, mb=+0+0+0+0+0,", None, 0, 0),
        ] {
            let read = figures(comment);
            assert_eq!(
                (read.score, read.micros + read.bare_time, read.nodes),
                (score, micros, nodes),
                "{comment}"
            );
        }
    }
}
