//! What an engine said during one search, boiled down to a reply.

use super::info::{Info, Words};
use crate::chess::{Move, Position};
use crate::player::{Reply, Score, illegal_in_line, line_flaw};

#[derive(Default)]
pub(super) struct Thoughts {
    /// The last exact score of the main line.
    score: Option<Score>,
    /// The depths that belong to that score, or else the last ones given.
    depth: Option<u32>,
    seldepth: Option<u32>,
    nodes: Option<u64>,
    line: Vec<Move>,
    flaw: Option<String>,
}

/// What to do with the engine's expected lines; reading them costs time.
#[derive(Clone, Copy, Default)]
pub(crate) struct LineUse {
    pub(crate) record: bool,
    pub(crate) check: bool,
}

impl Thoughts {
    pub(super) fn hear(&mut self, info: &Info<'_>, position: &Position, lines: LineUse) {
        self.nodes = info.nodes.or(self.nodes);
        if info.exact_score().is_some() || (self.score.is_none() && !info.is_side_line) {
            self.score = info.exact_score();
            self.depth = info.depth.or(self.depth);
            self.seldepth = info.seldepth.or(self.seldepth);
        }
        if (lines.record || lines.check) && !info.pv.is_empty() {
            let (line, illegal) = read_line(info.pv, *position);
            if lines.check && self.flaw.is_none() {
                let score = info.score.filter(|_| !info.is_bound);
                self.flaw = illegal.or_else(|| line_flaw(position, &line, score, None));
            }
            if !info.is_side_line {
                self.line = line;
            }
        }
    }

    pub(super) fn into_reply(self, best: &str, position: &Position, lines: LineUse) -> Reply {
        let Self { score, depth, seldepth, nodes, line, mut flaw } = self;
        let played = position.parse_uci(best).ok();
        if lines.check && flaw.is_none() {
            flaw = line_flaw(position, &line, None, played);
        }
        Reply {
            score,
            depth,
            seldepth,
            nodes,
            pv: line,
            flaw,
            ..played.map_or_else(|| Reply::uci(best), Reply::new)
        }
    }
}

/// The legal part of a line, and a complaint if that is not all of it.
fn read_line(text: &[u8], mut position: Position) -> (Vec<Move>, Option<String>) {
    let mut line = Vec::new();
    for word in Words(text).map(String::from_utf8_lossy) {
        let Ok(next) = position.parse_uci(&word) else { return (line, Some(illegal_in_line(&word))) };
        position = position.after_legal(next);
        line.push(next);
    }
    (line, None)
}
