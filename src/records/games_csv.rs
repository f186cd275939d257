//! `games.csv`.

use std::borrow::Cow;
use std::time::Duration;

use serde::Serialize;

use super::Row;
use crate::chess::Color;

pub(super) const HEADER: &str = "game,pair,opening,white,black,result,white_score,termination,plies,\
white_nodes,black_nodes,white_ms,black_ms,worker,moves_hash,book_plies,white_peak,black_peak,white_last,black_last,\
at_fault,unresponsive\n";

/// One line, in the order of [`HEADER`].
#[derive(Serialize)]
struct Cells<'a> {
    game: u64,
    pair: Option<u64>,
    opening: u64,
    white: Cow<'a, str>,
    black: Cow<'a, str>,
    result: &'a str,
    white_score: &'a str,
    termination: &'a str,
    plies: u32,
    white_nodes: u64,
    black_nodes: u64,
    white_ms: u64,
    black_ms: u64,
    worker: Cow<'a, str>,
    moves_hash: &'a str,
    book_plies: u32,
    white_peak: Option<i32>,
    black_peak: Option<i32>,
    white_last: Option<i32>,
    black_last: Option<i32>,
    at_fault: Option<&'a str>,
    unresponsive: u8,
}

/// Appends the rows' lines to `out`.
pub(super) fn write<'a>(rows: impl Iterator<Item = &'a Row>, names: &[String], out: &mut Vec<u8>) {
    let mut writer = csv::WriterBuilder::new().has_headers(false).buffer_capacity(512).from_writer(out);
    for row in rows {
        let [white, black] = row.sides;
        let cells = Cells {
            game: row.game,
            pair: row.pair,
            opening: row.opening,
            white: as_text(&names[row.engine(Color::White)]),
            black: as_text(&names[row.engine(Color::Black)]),
            result: row.result.as_str(),
            white_score: ["0", "0.5", "1"][row.result.half_points(Color::White)],
            termination: row.termination.as_str(),
            plies: row.plies,
            white_nodes: white.nodes,
            black_nodes: black.nodes,
            white_ms: nearest_millisecond(white.time),
            black_ms: nearest_millisecond(black.time),
            worker: as_text(&row.worker),
            moves_hash: &row.moves_hash.to_string(),
            book_plies: row.book_plies,
            white_peak: white.peak_score,
            black_peak: black.peak_score,
            white_last: white.last_score,
            black_last: black.last_score,
            at_fault: row.at_fault.map(|side| ["white", "black"][side.index()]),
            unresponsive: row.unresponsive.into(),
        };
        writer.serialize(cells).expect("flat cells always serialize, and memory takes every write");
    }
}

fn nearest_millisecond(time: Duration) -> u64 {
    ((time.as_micros() + 500) / 1000) as u64
}

/// Puts an apostrophe before a name that a spreadsheet would run as a formula. One that merely
/// looks so guarded gets another, so that every name reads back unchanged.
fn as_text(name: &str) -> Cow<'_, str> {
    if starts_formula(name) { format!("'{name}").into() } else { name.into() }
}

fn starts_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}
