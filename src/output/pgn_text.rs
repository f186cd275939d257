//! The pieces from which PGN is written.

use std::time::Duration;

use crate::base::nearest_millisecond;
use crate::engines::Score;
use crate::referee::{EngineLimits, Stage, Termination};

/// Names the engine that the command line lists first, where the order of the games may not show it.
pub(crate) const FIRST_ENGINE_TAG: &str = "FirstEngine";

const LINE_WIDTH: usize = 79;

/// Text that an engine chose, with nothing in it that could end a comment or start a tag.
pub(crate) fn harmless(text: &str) -> String {
    let is_safe = |letter: char| matches!(letter, ' '..='~') && !"{}[]%;".contains(letter);
    text.chars().take(200).map(|letter| if is_safe(letter) { letter } else { '?' }).collect()
}

/// Movetext that wraps as it grows.
pub(crate) struct Movetext<'a> {
    out: &'a mut Vec<u8>,
    line_start: usize,
}

impl<'a> Movetext<'a> {
    pub(crate) fn new(out: &'a mut Vec<u8>) -> Self {
        Self { line_start: out.len(), out }
    }

    /// Adds a token, and breaks it at its own spaces only if it is longer than a line.
    pub(crate) fn push(&mut self, token: impl FnOnce(&mut Vec<u8>)) {
        let gap = self.out.len();
        if gap > self.line_start {
            self.out.push(b' ');
        }
        token(self.out);
        if self.out.len() - self.line_start > LINE_WIDTH && gap > self.line_start {
            self.break_at(gap);
        }
        while self.out.len() - self.line_start > LINE_WIDTH {
            let line = &self.out[self.line_start..=self.line_start + LINE_WIDTH];
            let Some(space) = memchr::memrchr(b' ', line) else { break };
            self.break_at(self.line_start + space);
        }
    }

    fn break_at(&mut self, space: usize) {
        self.out[space] = b'\n';
        self.line_start = space + 1;
    }
}

pub(crate) fn write_tag(name: &str, value: &str, out: &mut Vec<u8>) {
    out.push(b'[');
    out.extend_from_slice(name.as_bytes());
    out.extend_from_slice(b" \"");
    for byte in value.bytes() {
        if matches!(byte, b'"' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.extend_from_slice(b"\"]\n");
}

pub(crate) fn push_number(number: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Pawns to two places, or `M` and the plies to mate.
pub(crate) fn push_score(score: Score, out: &mut Vec<u8>) {
    match score {
        Score::Centipawns(centipawns) => {
            let size = centipawns.unsigned_abs();
            out.push(if centipawns < 0 { b'-' } else { b'+' });
            push_number(size / 100, out);
            out.extend_from_slice(&[b'.', b'0' + (size / 10 % 10) as u8, b'0' + (size % 10) as u8]);
        }
        Score::Mate(moves) => {
            out.extend_from_slice(if moves > 0 { b"+M" } else { b"-M" });
            push_number(2 * u64::from(moves.unsigned_abs()) - u64::from(moves > 0), out);
        }
    }
}

pub(crate) fn push_seconds(time: Duration, out: &mut Vec<u8>) {
    let millis = nearest_millisecond(time);
    push_number(millis / 1000, out);
    let digit = |scale: u64| b'0' + (millis / scale % 10) as u8;
    out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1), b's']);
}

pub(crate) fn termination_tag(termination: Termination) -> &'static str {
    use Termination::*;
    match termination {
        Checkmate | Stalemate | InsufficientMaterial | Threefold | FiftyMove | Resignation => "normal",
        AdjudicatedWin | AdjudicatedDraw | MaxMoves | Tablebase => "adjudication",
        TimeForfeit => "time forfeit",
        IllegalMove => "illegal move",
        Crash | Stall => "abandoned",
    }
}

pub(crate) fn time_control_tag(limits: &EngineLimits) -> String {
    match (limits.clock(), limits.st) {
        (Some(clock), _) => clock.joined(":", Stage::to_string),
        (_, Some(seconds)) => format!("{seconds}/move"),
        _ => "-".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
        let mut out = Vec::new();
        write(&mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn scores_and_times_are_written_as_other_tools_write_them() {
        use Score::{Centipawns, Mate};
        let scores =
            [(Centipawns(31), "+0.31"), (Centipawns(-5), "-0.05"), (Centipawns(i32::MIN), "-21474836.48")];
        for (score, text) in scores.into_iter().chain([(Mate(3), "+M5"), (Mate(-3), "-M6"), (Mate(0), "-M0")])
        {
            assert_eq!(written(|out| push_score(score, out)), text);
        }
        assert_eq!(written(|out| push_seconds(Duration::from_micros(1_999_600), out)), "2.000s");
    }

    #[test]
    fn a_long_comment_is_broken_at_its_spaces() {
        let comment = format!("{{{}end}}", "e2e4 ".repeat(40));
        let text = written(|out| {
            let mut text = Movetext { out, line_start: 0 };
            text.push(|out| out.extend_from_slice(b"1. e4"));
            text.push(|out| out.extend_from_slice(comment.as_bytes()));
        });
        assert!(text.lines().all(|line| line.len() <= LINE_WIDTH), "{text}");
        assert_eq!(text.replace('\n', " "), format!("1. e4 {comment}"));
    }
}
