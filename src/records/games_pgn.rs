//! `games.pgn`, in export format.

use std::time::Duration;

use super::Entry;
use crate::chess::{Color, Position, Variant};
use crate::player::Score;
use crate::referee::{Allowance, Fault, Ply, Termination, TimeControl};
use crate::settings::{PgnField, Settings};

const LINE_WIDTH: usize = 79;

pub(super) struct PgnWriter {
    names: Vec<String>,
    time_controls: Vec<String>,
    fields: Vec<PgnField>,
}

impl PgnWriter {
    pub(super) fn new(settings: &Settings) -> Self {
        let time_controls =
            settings.setup.engines.iter().map(|engine| time_control_tag(&engine.limits)).collect();
        Self { names: settings.setup.names(), time_controls, fields: settings.pgn_fields.clone() }
    }

    pub(super) fn write(&self, entry: Entry<'_>, date: &str, out: &mut Vec<u8>) {
        self.write_tags(entry, date, out);
        out.push(b'\n');
        self.write_moves(entry, out);
        out.extend_from_slice(b"\n\n");
    }

    /// The seven required tags in their order, then the rest by name.
    fn write_tags(&self, Entry { row, opening, game }: Entry<'_>, date: &str, out: &mut Vec<u8>) {
        let mut number = itoa::Buffer::new();
        let mut tag = |name: &str, value: &str| write_tag(name, value, out);
        let [white_clock, black_clock] = row.engines.map(|engine| &self.time_controls[engine]);
        let chess960 = opening.start.variant() == Variant::Chess960;
        let from_fen = chess960 || opening.start != Position::startpos();
        tag("Event", "runner");
        tag("Site", &row.worker);
        tag("Date", date);
        tag("Round", number.format(row.pair.unwrap_or(row.game)));
        tag("White", &self.names[row.engine(Color::White)]);
        tag("Black", &self.names[row.engine(Color::Black)]);
        tag("Result", row.result.as_str());
        if white_clock != black_clock {
            tag("BlackTimeControl", black_clock);
        }
        tag("Ending", game.outcome.termination.as_str());
        if from_fen {
            tag("FEN", &opening.start.fen());
        }
        tag("GameNumber", number.format(row.game));
        tag("OpeningNumber", number.format(opening.number));
        tag("PlyCount", number.format(opening.moves.len() + game.plies.len()));
        if from_fen {
            tag("SetUp", "1");
        }
        tag("Termination", termination_tag(game.outcome.termination));
        if white_clock == black_clock {
            tag("TimeControl", white_clock);
        }
        if chess960 {
            tag("Variant", "Chess960");
        }
        if white_clock != black_clock {
            tag("WhiteTimeControl", white_clock);
        }
    }

    fn write_moves(&self, Entry { row, opening, game }: Entry<'_>, out: &mut Vec<u8>) {
        let mut text = Movetext { line_start: out.len(), out };
        let mut position = opening.start;
        let book = opening.moves.iter().map(|&played| (played, None));
        for (played, ply) in book.chain(game.plies.iter().map(|ply| (ply.played, Some(ply)))) {
            let after = position.after_legal(played);
            text.push(|out| {
                push_number(position.fullmove_number(), out);
                // Black's move always follows a comment, so it is numbered too.
                out.extend_from_slice(if position.side_to_move() == Color::White { b". " } else { b"... " });
                position.write_san(played, &after, out);
            });
            text.push(|out| match ply {
                Some(ply) => self.write_comment(ply, &position, out),
                None => out.extend_from_slice(b"{book}"),
            });
            position = after;
        }
        if let Some(fault) = &game.outcome.fault {
            text.push(|out| write_offence(fault, game.outcome.termination, out));
        }
        text.push(|out| out.extend_from_slice(row.result.as_str().as_bytes()));
    }

    fn write_comment(&self, ply: &Ply, position: &Position, out: &mut Vec<u8>) {
        out.push(b'{');
        if let Some(score) = ply.score {
            push_score(score, out);
            out.push(b'/');
            push_number(ply.depth.unwrap_or(0), out);
            out.push(b' ');
        }
        push_seconds(ply.time, out);
        for field in &self.fields {
            match (field, ply) {
                (PgnField::Nodes, &Ply { nodes: Some(nodes), .. }) => {
                    out.extend_from_slice(b", n=");
                    push_number(nodes, out);
                }
                (PgnField::Seldepth, &Ply { seldepth: Some(seldepth), .. }) => {
                    out.extend_from_slice(b", sd=");
                    push_number(seldepth, out);
                }
                (PgnField::Timeleft, &Ply { time_left: Some(time_left), .. }) => {
                    out.extend_from_slice(b", tl=");
                    push_seconds(time_left, out);
                }
                (PgnField::Pv, Ply { pv, .. }) if !pv.is_empty() => {
                    let line: Vec<String> = pv.iter().map(|&expected| position.uci(expected)).collect();
                    out.extend_from_slice(format!(", pv=\"{}\"", line.join(" ")).as_bytes());
                }
                _ => {}
            }
        }
        out.push(b'}');
    }
}

/// Movetext that wraps as it grows.
struct Movetext<'a> {
    out: &'a mut Vec<u8>,
    line_start: usize,
}

impl Movetext<'_> {
    /// Adds a token, and breaks it at its own spaces only if it is longer than a line.
    fn push(&mut self, token: impl FnOnce(&mut Vec<u8>)) {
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

fn write_tag(name: &str, value: &str, out: &mut Vec<u8>) {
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

/// The engine chose part of this text, so nothing in it may end the comment or start a tag.
fn write_offence(fault: &Fault, termination: Termination, out: &mut Vec<u8>) {
    let side = ["White", "Black"][fault.side.index()];
    let offence = format!("{side} forfeits by {}: {}", termination.as_str().replace('_', " "), fault.detail);
    let harmless = |letter: char| matches!(letter, ' '..='~') && !"{}[]%;".contains(letter);
    out.push(b'{');
    out.extend(offence.chars().take(200).map(|letter| if harmless(letter) { letter as u8 } else { b'?' }));
    out.push(b'}');
}

fn push_number(number: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Pawns to two places, or `M` and the plies to mate.
fn push_score(score: Score, out: &mut Vec<u8>) {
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

fn push_seconds(time: Duration, out: &mut Vec<u8>) {
    let millis = time.as_secs() * 1000 + u64::from(time.subsec_micros() + 500) / 1000;
    push_number(millis / 1000, out);
    let digit = |scale: u64| b'0' + (millis / scale % 10) as u8;
    out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1), b's']);
}

fn termination_tag(termination: Termination) -> &'static str {
    use Termination::*;
    match termination {
        Checkmate | Stalemate | InsufficientMaterial | Threefold | FiftyMove | Resignation => "normal",
        AdjudicatedWin | AdjudicatedDraw | MaxMoves | Tablebase => "adjudication",
        TimeForfeit => "time forfeit",
        IllegalMove => "illegal move",
        Crash | Stall => "abandoned",
    }
}

fn time_control_tag(limits: &Allowance) -> String {
    match (limits.tc, limits.st) {
        (Some(clock @ TimeControl::Clock { .. }), _) => clock.to_string(),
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
