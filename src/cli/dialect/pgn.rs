//! `-pgnout`: games as fastchess writes them.

use std::io::Write;
use std::time::Duration;

use super::files::Target;
use super::flags::{Flag, Keyed};
use crate::chess::{Color, Move, PieceKind, Position, Variant};
use crate::engines::Score;
use crate::model::{EngineSpec, Entry};
use crate::output::pgn_text::{
    FIRST_ENGINE_TAG, Movetext, harmless, push_number, push_score, push_seconds, termination_tag,
    time_control_tag, write_tag,
};
use crate::referee::{FaultCause, GameResult, Outcome, Ply, Termination};

/// In the order of a comment.
const FIELDS: [&str; 8] = ["timeleft", "latency", "nodes", "seldepth", "nps", "hashfull", "tbhits", "pv"];
const NATIVE_FIELDS: [&str; 4] = ["timeleft", "nodes", "seldepth", "pv"];

#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Notation {
    San,
    Lan,
    Uci,
}

#[derive(Clone)]
pub(super) struct PgnOut {
    pub(super) target: Target,
    notation: Notation,
    is_minimal: bool,
    fields: Vec<&'static str>,
    patterns: Vec<String>,
}

/// What the tags say that a game's record does not.
pub(super) struct GameTags<'a> {
    pub(super) event: &'a str,
    pub(super) site: &'a str,
    pub(super) round: u64,
    pub(super) is_reversed: bool,
    pub(super) engines: &'a [EngineSpec],
}

impl PgnOut {
    pub(super) fn parse(flag: &Flag<'_>) -> Result<Self, String> {
        let words = match flag.words {
            // cutechess-cli's form. Its `fi` keeps finished games only, as we always do.
            [file, rest @ ..]
                if !file.contains('=') && rest.iter().all(|word| word == "min" || word == "fi") =>
            {
                let min = if rest.iter().any(|word| word == "min") { "true" } else { "false" };
                Keyed(vec![("file", file), ("min", min)])
            }
            _ => flag.keyed(&[&["file", "append", "notation", "min", "match_line"][..], &FIELDS].concat())?,
        };
        let notation =
            words.choice("notation", &["san", "lan", "uci"])?.parse().expect("each choice is a notation");
        let wanted = |field| words.switch(field, false).map(|on| on.then_some(field)).transpose();
        let fields = FIELDS.into_iter().filter_map(wanted).collect::<Result<_, _>>()?;
        let patterns: Vec<String> = words.all("match_line").map(str::to_owned).collect();
        regex::bytes::RegexSet::new(&patterns).map_err(|cause| format!("match_line: {cause}"))?;
        Ok(Self {
            target: Target::of(&words, "pgn")?,
            notation,
            is_minimal: words.switch("min", false)?,
            fields,
            patterns,
        })
    }

    pub(super) fn native_fields(&self) -> String {
        self.fields
            .iter()
            .copied()
            .filter(|field| NATIVE_FIELDS.contains(field))
            .collect::<Vec<_>>()
            .join(",")
    }

    /// The patterns of lines to keep, if the comments need more than a native run records.
    pub(super) fn extra_info(&self) -> Option<Vec<String>> {
        let needs_more =
            !self.patterns.is_empty() || self.fields.iter().any(|field| !NATIVE_FIELDS.contains(field));
        needs_more.then(|| self.patterns.clone())
    }

    pub(super) fn write(&self, entry: Entry<'_>, tags: &GameTags<'_>, out: &mut Vec<u8>) {
        self.write_tags(entry, tags, out);
        out.push(b'\n');
        let Entry { row, opening, game } = entry;
        let (mut text, mut position) = (Movetext::new(out), opening.start);
        let mut ending = reason(&game.outcome);
        ending.extend(illegal_move(&game.outcome).map(|played| format!(": {}", harmless(played))));
        let book = opening.moves.iter().map(|&played| (played, None));
        let total = opening.moves.len() + game.plies.len();
        for (place, (played, ply)) in
            book.chain(game.plies.iter().map(|ply| (ply.played, Some(ply)))).enumerate()
        {
            let after = position.after_legal(played);
            text.push(|out| {
                let is_white = position.side_to_move() == Color::White;
                if is_white || place == 0 {
                    push_number(position.fullmove_number(), out);
                    out.extend_from_slice(if is_white { b". " } else { b"... " });
                }
                self.write_move(&position, played, &after, out);
                match ply.filter(|_| !self.is_minimal) {
                    Some(ply) => {
                        self.write_comment(ply, &position, (place + 1 == total).then_some(&ending), out)
                    }
                    None if self.is_minimal => {}
                    None => out.extend_from_slice(b" {book}"),
                }
            });
            position = after;
        }
        if game.plies.is_empty() && !self.is_minimal {
            text.push(|out| out.extend_from_slice(format!("{{{ending}}}").as_bytes()));
        }
        text.push(|out| out.extend_from_slice(row.result.as_str().as_bytes()));
        out.extend_from_slice(b"\n\n");
    }

    fn write_tags(&self, Entry { row, opening, game }: Entry<'_>, tags: &GameTags<'_>, out: &mut Vec<u8>) {
        let mut tag = |name: &str, value: &str| write_tag(name, value, out);
        let [white, black] = row.engines.map(|engine| &tags.engines[engine]);
        let (ended, took) = (jiff::Timestamp::now(), row.sides[0].time + row.sides[1].time);
        tag("Event", tags.event);
        tag("Site", tags.site);
        tag("Date", &ended.strftime("%Y.%m.%d").to_string());
        tag("Round", &tags.round.to_string());
        tag("White", &white.name);
        tag("Black", &black.name);
        tag("Result", row.result.as_str());
        let chess960 = opening.start.variant() == Variant::Chess960;
        if chess960 || opening.start != Position::startpos() {
            tag("SetUp", "1");
            tag("FEN", &opening.start.fen());
        }
        if chess960 {
            tag("Variant", "Chess960");
        }
        if !self.is_minimal || tags.is_reversed {
            tag(FIRST_ENGINE_TAG, &tags.engines[0].name);
        }
        if self.is_minimal {
            return;
        }
        tag("GameDuration", &clock_time(took));
        for (name, time) in
            [("GameStartTime", ended.checked_sub(took).unwrap_or(ended)), ("GameEndTime", ended)]
        {
            tag(name, &time.strftime("%Y-%m-%dT%H:%M:%S +0000").to_string());
        }
        tag("PlyCount", &(opening.moves.len() + game.plies.len()).to_string());
        tag("Termination", termination_tag(game.outcome.termination));
        match [white, black].map(|engine| time_control_tag(&engine.limits)) {
            [white, black] if white == black => tag("TimeControl", &white),
            [white, black] => {
                tag("WhiteTimeControl", &white);
                tag("BlackTimeControl", &black);
            }
        }
    }

    fn write_move(&self, position: &Position, played: Move, after: &Position, out: &mut Vec<u8>) {
        match self.notation {
            Notation::Uci => position.write_uci(played, out),
            Notation::Lan if !played.is_castling() => {
                let letter =
                    |kind: Option<PieceKind>| ["", "N", "B", "R", "Q", "K"][kind.map_or(0, PieceKind::index)];
                let (piece, promotion) =
                    (letter(position.kind_at(played.from())), letter(played.promotion()));
                let capture = if position.is_capture(played) { "x" } else { "" };
                let equals = played.promotion().map_or("", |_| "=");
                let mark = if after.has_legal_move() { "+" } else { "#" };
                let check = if after.in_check() { mark } else { "" };
                let _ =
                    write!(out, "{piece}{}{capture}{}{equals}{promotion}{check}", played.from(), played.to());
            }
            Notation::San | Notation::Lan => position.write_san(played, after, out),
        }
    }

    fn write_comment(&self, ply: &Ply, position: &Position, ending: Option<&String>, out: &mut Vec<u8>) {
        out.extend_from_slice(b" {");
        match ply.score {
            Some(Score::Centipawns(0)) => out.extend_from_slice(b"0.00"),
            Some(score) => push_score(score, out),
            None => {}
        }
        out.push(b'/');
        push_number(ply.depth.unwrap_or(0), out);
        out.push(b' ');
        push_seconds(ply.time, out);
        let none = Default::default();
        let extra_info = ply.extra_info.as_deref().unwrap_or(&none);
        for &field in &self.fields {
            let _ = match field {
                "timeleft" => write!(out, ", tl={:.3}s", ply.time_left.unwrap_or_default().as_secs_f64()),
                "latency" => {
                    write!(
                        out,
                        ", latency={:.3}s",
                        ply.time.as_secs_f64() - extra_info.millis as f64 / 1000.0
                    )
                }
                "nodes" => write!(out, ", n={}", ply.nodes.unwrap_or(0)),
                "seldepth" => write!(out, ", sd={}", ply.seldepth.unwrap_or(0)),
                "nps" => write!(out, ", nps={}", extra_info.nps),
                "hashfull" => write!(out, ", hashfull={}", extra_info.hashfull),
                "tbhits" => write!(out, ", tbhits={}", extra_info.tbhits),
                _ => write!(
                    out,
                    ", pv=\"{}\"",
                    ply.pv.iter().map(|&next| position.uci(next)).collect::<Vec<_>>().join(" ")
                ),
            };
        }
        for line in extra_info.lines.iter().filter(|line| !line.is_empty()) {
            let _ = write!(out, ", line=\"{}\"", line.replace(['{', '}'], "?"));
        }
        if let Some(ending) = ending {
            let _ = write!(out, ", {ending}");
        }
        out.push(b'}');
    }
}

/// `HH:MM:SS`.
pub(super) fn clock_time(time: Duration) -> String {
    let seconds = time.as_secs();
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The text that an engine gave for its illegal move.
pub(super) fn illegal_move(outcome: &Outcome) -> Option<&str> {
    let fault = outcome.fault.as_ref().filter(|_| outcome.termination == Termination::IllegalMove)?;
    Some(if let Some(FaultCause::IllegalMove(text)) = &fault.cause { text } else { "none" })
}

/// Why a game ended, in the words that scripts look for.
pub(super) fn reason(outcome: &Outcome) -> String {
    let winner = if outcome.result == GameResult::WhiteWins { Color::White } else { Color::Black };
    let loser = outcome.fault.as_ref().map_or(!winner, |fault| fault.side);
    match outcome.termination {
        Termination::Checkmate => format!("{winner} mates"),
        Termination::Stalemate => "Draw by stalemate".into(),
        Termination::InsufficientMaterial => "Draw by insufficient mating material".into(),
        Termination::Threefold => "Draw by 3-fold repetition".into(),
        Termination::FiftyMove => "Draw by fifty moves rule".into(),
        Termination::AdjudicatedWin => format!("{winner} wins by adjudication"),
        Termination::AdjudicatedDraw | Termination::MaxMoves => "Draw by adjudication".into(),
        Termination::Tablebase if outcome.result == GameResult::Draw => {
            "Draw by adjudication: SyzygyTB".into()
        }
        Termination::Tablebase => format!("{winner} wins by adjudication: SyzygyTB"),
        Termination::Resignation => format!("{loser} resigns"),
        Termination::TimeForfeit => {
            let overrun = outcome.fault.as_ref().map_or(0, |fault| fault.overrun.as_micros().div_ceil(1000));
            format!("{loser} loses on time ({overrun}ms overrun)")
        }
        Termination::IllegalMove => format!("{loser} makes an illegal move"),
        Termination::Crash => format!("{loser} disconnects"),
        Termination::Stall => format!("{loser}'s connection stalls"),
    }
}
