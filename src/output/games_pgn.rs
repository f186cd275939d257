//! `games.pgn`, in export format.

use super::pgn_text::{
    Movetext, harmless, push_number, push_score, push_seconds, termination_tag, time_control_tag, write_tag,
};
use crate::chess::{Color, Position, Variant};
use crate::formats::Opening;
use crate::model::{Entry, MovetextWriter, PgnField, Settings};
use crate::referee::{Fault, GameRecord, Ply, Termination};

const USUAL_PLY_BYTES: usize = 32;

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

    pub(super) fn write(&self, entry: Entry<'_>, movetext: &[u8], date: &str, out: &mut Vec<u8>) {
        self.write_tags(entry, date, out);
        out.push(b'\n');
        out.extend_from_slice(movetext);
        out.extend_from_slice(b"\n\n");
    }

    pub(super) fn movetext_writer(&self) -> MovetextWriter {
        let fields = self.fields.clone();
        Box::new(move |opening, game| movetext(opening, game, &fields))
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
}

fn movetext(opening: &Opening, game: &GameRecord, fields: &[PgnField]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(USUAL_PLY_BYTES * (opening.moves.len() + game.plies.len()));
    let mut text = Movetext::new(&mut bytes);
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
            Some(ply) => write_comment(ply, &position, fields, out),
            None => out.extend_from_slice(b"{book}"),
        });
        position = after;
    }
    if let Some(fault) = &game.outcome.fault {
        text.push(|out| write_offence(fault, game.outcome.termination, out));
    }
    text.push(|out| out.extend_from_slice(game.outcome.result.as_str().as_bytes()));
    bytes
}

fn write_comment(ply: &Ply, position: &Position, fields: &[PgnField], out: &mut Vec<u8>) {
    out.push(b'{');
    if let Some(score) = ply.score {
        push_score(score, out);
        out.push(b'/');
        push_number(ply.depth.unwrap_or(0), out);
        out.push(b' ');
    }
    push_seconds(ply.time, out);
    for field in fields {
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
    if let Some(is_hit) = ply.ponder_hit() {
        out.extend_from_slice(if is_hit { b", ponder=hit" } else { b", ponder=miss" });
    }
    out.push(b'}');
}

fn write_offence(fault: &Fault, termination: Termination, out: &mut Vec<u8>) {
    let side = ["White", "Black"][fault.side.index()];
    let offence = format!("{side} forfeits by {}: {}", termination.as_str().replace('_', " "), fault.detail);
    out.extend_from_slice(format!("{{{}}}", harmless(&offence)).as_bytes());
}
