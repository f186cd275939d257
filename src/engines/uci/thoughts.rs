//! What an engine said during one search, boiled down to a reply.

use regex::bytes::RegexSet;

use super::info::{Info, Words};
use crate::chess::{Game, Move, Position};
use crate::engines::{Flaw, LineCheck, Remarks, Reply, Score};

const LONGEST_REMARK: usize = 1024;

/// What to take from an engine's output beyond its score; each costs time.
#[derive(Clone, Default)]
pub(crate) struct Listening {
    pub(crate) record_line: bool,
    pub(crate) check_lines: Option<LineCheck>,
    /// A bound serves as the score of a search that gave no exact one.
    pub(crate) accept_bounds: bool,
    /// Keep [`Remarks`], with the last line that matches each of these.
    pub(crate) remarks: Option<RegexSet>,
}

#[derive(Default)]
pub(super) struct Thoughts {
    /// The last exact score of the main line.
    score: Option<Score>,
    bound: Option<Score>,
    /// The depths that belong to that score, or else the last ones given.
    depth: Option<u32>,
    seldepth: Option<u32>,
    nodes: Option<u64>,
    line: Vec<Move>,
    flaw: Option<Flaw>,
    remarks: Option<Box<Remarks>>,
}

impl Thoughts {
    /// Takes in any line of output, if remarks are kept.
    pub(super) fn overhear(&mut self, line: &[u8], listening: &Listening) {
        let Some(patterns) = &listening.remarks else { return };
        let remarks = self.remarks.get_or_insert_default();
        remarks.lines.resize(patterns.len(), String::new());
        for pattern in patterns.matches(line) {
            remarks.lines[pattern] =
                String::from_utf8_lossy(&line[..line.len().min(LONGEST_REMARK)]).into_owned();
        }
    }

    pub(super) fn hear(&mut self, info: &Info<'_>, game: &Game, listening: &Listening) {
        self.nodes = info.nodes.or(self.nodes);
        if info.exact_score().is_some() || (self.score.is_none() && !info.is_side_line) {
            (self.score, self.bound) = (info.exact_score(), info.score.or(self.bound));
            self.depth = info.depth.or(self.depth);
            self.seldepth = info.seldepth.or(self.seldepth);
        }
        if let Some(remarks) = &mut self.remarks {
            remarks.nps = info.nps.unwrap_or(remarks.nps);
            remarks.hashfull = info.hashfull.unwrap_or(remarks.hashfull);
            remarks.tbhits = info.tbhits.unwrap_or(remarks.tbhits);
            remarks.millis = info.millis.unwrap_or(remarks.millis);
        }
        if (listening.record_line || listening.check_lines.is_some()) && !info.pv.is_empty() {
            let (line, illegal) = read_line(info.pv, *game.position());
            if let Some(check) = listening.check_lines.filter(|_| self.flaw.is_none()) {
                self.flaw =
                    illegal.or_else(|| check.flaw(game, &line, info.score.filter(|_| !info.is_bound), None));
            }
            if !info.is_side_line {
                self.line = line;
            }
        }
    }

    pub(super) fn into_reply(self, best: &str, game: &Game, listening: &Listening) -> Reply {
        let Self { score, bound, depth, seldepth, nodes, line, flaw, remarks } = self;
        let played = game.position().parse_uci(best).ok();
        let flaw = flaw.or_else(|| listening.check_lines?.flaw(game, &line, None, played));
        let score = score.or(bound.filter(|_| listening.accept_bounds));
        Reply {
            score,
            depth,
            seldepth,
            nodes,
            pv: line,
            flaw,
            remarks,
            ..played.map_or_else(|| Reply::uci(best), Reply::new)
        }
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
