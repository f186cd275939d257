//! A reply as an `info` line.

use std::time::Duration;

use crate::chess::Position;
use crate::engines::{Reply, Score};

pub(super) fn write_info(reply: &Reply, position: &Position, elapsed: Duration, out: &mut Vec<u8>) {
    out.extend_from_slice(b"info");
    let mut field = |name: &str, value: Option<i64>| {
        if let Some(value) = value {
            out.extend_from_slice(name.as_bytes());
            out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
        }
    };
    field(" depth ", reply.depth.map(i64::from));
    field(" seldepth ", reply.seldepth.map(i64::from));
    let nodes = reply.nodes.map(|nodes| nodes.try_into().unwrap_or(i64::MAX));
    match reply.score {
        Some(Score::Centipawns(score)) => field(" score cp ", Some(score.into())),
        Some(Score::Mate(moves)) => field(" score mate ", Some(moves.into())),
        None => {}
    }
    // Some runners warn of a move without a score. A bound quiets them, and counts as no score here.
    field(if reply.score.is_some() { " nodes " } else { " score cp 0 lowerbound nodes " }, nodes);
    field(" nps ", nodes.map(|nodes| (nodes as f64 / elapsed.as_secs_f64().max(1e-6)) as i64));
    field(" time ", Some(elapsed.as_millis() as i64));
    if !reply.pv.is_empty() {
        out.extend_from_slice(b" pv");
    }
    for &mv in &reply.pv {
        out.push(b' ');
        position.write_uci(mv, out);
    }
    out.push(b'\n');
}
