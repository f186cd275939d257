//! Collects the `info` lines of one search into a reply.

use regex::bytes::RegexSet;

use super::info::{Info, Words};
use crate::chess::{Game, Move, Position};
use crate::engines::{Choice, Flaw, LineCheck, Reply, Score};

/// What to take from an engine's output beyond its score; each costs time.
#[derive(Clone, Default)]
pub(crate) struct InfoOptions {
    pub(crate) record_line: bool,
    pub(crate) check_lines: Option<LineCheck>,
    /// A bound serves as the score of a search that gave no exact one.
    pub(crate) accept_bounds: bool,
    /// Keep [`ExtraInfo`](crate::engines::ExtraInfo), with the last line that matches each of these.
    pub(crate) extra_info: Option<RegexSet>,
}

pub(super) struct SearchInfo {
    /// Has the main line's last exact score, and that score's depths or else the last ones given.
    reply: Reply,
    bound: Option<Score>,
}

impl SearchInfo {
    pub(super) fn new() -> Self {
        Self { reply: Reply::resign(), bound: None }
    }

    /// Takes in any line of output, if the run keeps lines that match.
    pub(super) fn keep_matching_line(&mut self, line: &[u8], info_options: &InfoOptions) {
        let Some(patterns) = &info_options.extra_info else { return };
        let extra_info = self.reply.extra_info.get_or_insert_default();
        extra_info.lines.resize(patterns.len(), String::new());
        for pattern in patterns.matches(line) {
            extra_info.lines[pattern] = String::from_utf8_lossy(line).into_owned();
        }
    }

    pub(super) fn add_info(&mut self, info: &Info<'_>, game: &Game, info_options: &InfoOptions) {
        let reply = &mut self.reply;
        reply.nodes = info.nodes.or(reply.nodes);
        if info.exact_score().is_some() || (reply.score.is_none() && !info.is_side_line) {
            (reply.score, self.bound) = (info.exact_score(), info.score.or(self.bound));
            reply.depth = info.depth.or(reply.depth);
            reply.seldepth = info.seldepth.or(reply.seldepth);
        }
        if let Some(extra_info) = &mut reply.extra_info {
            extra_info.nps = info.nps.unwrap_or(extra_info.nps);
            extra_info.hashfull = info.hashfull.unwrap_or(extra_info.hashfull);
            extra_info.tbhits = info.tbhits.unwrap_or(extra_info.tbhits);
            extra_info.millis = info.millis.unwrap_or(extra_info.millis);
        }
        if (info_options.record_line || info_options.check_lines.is_some()) && !info.pv.is_empty() {
            let (line, illegal) = read_line(info.pv, *game.position());
            if let Some(check) = info_options.check_lines.filter(|_| reply.flaw.is_none()) {
                reply.flaw =
                    illegal.or_else(|| check.flaw(game, &line, info.score.filter(|_| !info.is_bound), None));
            }
            if !info.is_side_line {
                reply.pv = line;
            }
        }
    }

    pub(super) fn into_reply(self, best: &str, game: &Game, info_options: &InfoOptions) -> Reply {
        let Self { mut reply, bound } = self;
        let played = game.position().parse_uci(best).ok();
        reply.choice = played.map_or_else(|| Choice::Uci(best.into()), Choice::Move);
        reply.flaw = reply.flaw.or_else(|| info_options.check_lines?.flaw(game, &reply.pv, None, played));
        reply.score = reply.score.or(bound.filter(|_| info_options.accept_bounds));
        reply
    }
}

/// The legal part of a line, and a complaint if that is not all of it.
fn read_line(text: &[u8], mut position: Position) -> (Vec<Move>, Option<Flaw>) {
    let mut line = Vec::new();
    for word in Words(text).map(String::from_utf8_lossy) {
        let Ok(next) = position.parse_uci(&word) else { return (line, Some(Flaw::illegal(&word))) };
        position = position.after_legal(next);
        line.push(next);
    }
    (line, None)
}
