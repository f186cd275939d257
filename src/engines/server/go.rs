//! The words of `go`.

use std::num::IntErrorKind;
use std::time::Duration;

use crate::engines::{Clock, Limits};

#[derive(Default)]
pub(super) struct Go {
    pub(super) limits: Limits,
    /// The answer must wait for `stop`.
    pub(super) infinite: bool,
    /// The answer must wait for `stop` or `ponderhit`.
    pub(super) ponder: bool,
    /// The first word that was not understood. The caller still awaits a move, so the search runs.
    pub(super) complaint: Option<String>,
}

impl Go {
    pub(super) fn parse(text: &str, soft_nodes: bool, is_hosted: bool) -> Self {
        let mut go = Self::default();
        let (mut times, mut increments, mut moves_to_go) = ([None; 2], [None; 2], None);
        let mut words = text.split_ascii_whitespace().peekable();
        while let Some(word) = words.next() {
            let count = words.peek().and_then(|next| whole(next));
            let number = count.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
            let time = number.map(|millis| Duration::from_millis(millis.into()));
            match word {
                "infinite" => go.infinite = true,
                "ponder" => go.ponder = true,
                _ if number.is_none() => go.refuse(word),
                "nodes" if soft_nodes => go.limits.soft_nodes = count,
                "softnodes" if is_hosted => go.limits.soft_nodes = count,
                "nodes" => go.limits.nodes = count,
                "depth" => go.limits.depth = number,
                "mate" => go.limits.depth = number.map(|moves| moves.saturating_mul(2)),
                "movetime" => go.limits.move_time = time,
                "wtime" => times[0] = time,
                "btime" => times[1] = time,
                "winc" => increments[0] = time,
                "binc" => increments[1] = time,
                "movestogo" => moves_to_go = number.filter(|&moves| moves > 0),
                _ => go.refuse(word),
            }
            if number.is_some() {
                words.next();
            }
        }
        go.limits.clocks = [0, 1].map(|side| {
            let remaining = times[side].or(times[1 - side].filter(|_| !is_hosted))?;
            Some(Clock { remaining, increment: increments[side].unwrap_or_default(), moves_to_go })
        });
        if go.limits == Limits::default() && !go.infinite {
            match go.complaint {
                Some(_) => go.limits.depth = Some(1),
                None => go.infinite = true,
            }
        }
        go
    }

    fn refuse(&mut self, word: &str) {
        self.complaint.get_or_insert_with(|| {
            format!(
                "go: ignored `{word:.20}`; it takes infinite, ponder, and a number after nodes, depth, mate, \
                 movetime, wtime, btime, winc, binc or movestogo"
            )
        });
    }
}

/// Negative numbers are 0, as a clock that has run out is, and huge ones saturate.
fn whole(word: &str) -> Option<u64> {
    match word.parse::<i64>().map_err(|cause| *cause.kind()) {
        Ok(value) => Some(value.max(0) as u64),
        Err(IntErrorKind::PosOverflow) => Some(u64::MAX),
        Err(IntErrorKind::NegOverflow) => Some(0),
        Err(_) => None,
    }
}
