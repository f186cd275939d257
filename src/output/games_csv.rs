//! `games.csv`.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::GAMES_CSV;
use crate::base::nearest_millisecond;
use crate::chess::Color;
use crate::model::{Row, SideFigures};
use crate::referee::{GameResult, Termination};

pub(crate) const HEADER: &str = "game,pair,opening,white,black,result,white_score,termination,plies,\
white_nodes,black_nodes,white_ms,black_ms,worker,moves_hash,book_plies,white_peak,black_peak,white_last,black_last,\
at_fault,unresponsive,clock_scale\n";

const SIDES: [&str; 2] = ["white", "black"];

/// One line, in the order of [`HEADER`].
#[derive(Serialize, Deserialize)]
struct Cells<'a> {
    game: u64,
    pair: Option<u64>,
    opening: Option<u64>,
    white: Cow<'a, str>,
    black: Cow<'a, str>,
    result: &'a str,
    white_score: &'a str,
    termination: Option<&'a str>,
    plies: Option<u32>,
    white_nodes: u64,
    black_nodes: u64,
    white_ms: u64,
    black_ms: u64,
    worker: Cow<'a, str>,
    moves_hash: Option<&'a str>,
    book_plies: u32,
    white_peak: Option<i32>,
    black_peak: Option<i32>,
    white_last: Option<i32>,
    black_last: Option<i32>,
    at_fault: Option<&'a str>,
    unresponsive: u8,
    clock_scale: Option<f32>,
}

/// Appends the rows' lines to `out`.
pub(super) fn write<'a>(rows: impl Iterator<Item = &'a Row>, names: &[String], out: &mut Vec<u8>) {
    let mut writer = csv::WriterBuilder::new().has_headers(false).buffer_capacity(512).from_writer(out);
    for row in rows {
        write_row(row, names, &[], &mut writer)
            .expect("flat cells always serialize, and memory takes every write");
    }
}

/// Writes one line, with the `added` cells at its end.
pub(crate) fn write_row(
    row: &Row,
    names: &[String],
    added: &[String],
    writer: &mut csv::Writer<impl Write>,
) -> csv::Result<()> {
    let [white, black] = row.sides;
    let moves_hash = row.moves_hash.map(|hash| hash.to_string());
    let cells = Cells {
        game: row.game,
        pair: row.pair,
        opening: row.opening,
        white: as_text(&names[row.engine(Color::White)]),
        black: as_text(&names[row.engine(Color::Black)]),
        result: row.result.as_str(),
        white_score: ["0", "0.5", "1"][row.result.half_points(Color::White)],
        termination: row.termination.map(Termination::as_str),
        plies: row.plies,
        white_nodes: white.nodes,
        black_nodes: black.nodes,
        white_ms: nearest_millisecond(white.time),
        black_ms: nearest_millisecond(black.time),
        worker: as_text(&row.worker),
        moves_hash: moves_hash.as_deref(),
        book_plies: row.book_plies,
        white_peak: white.peak_score,
        black_peak: black.peak_score,
        white_last: white.last_score,
        black_last: black.last_score,
        at_fault: row.at_fault.map(|side| SIDES[side.index()]),
        unresponsive: row.unresponsive.into(),
        clock_scale: row.clock_scale,
    };
    writer.serialize((cells, added))
}

/// Reads back exactly what [`write`] wrote, a line at a time.
pub(crate) struct RowReader {
    parser: csv::Reader<std::io::Cursor<Vec<u8>>>,
    record: csv::StringRecord,
}

impl Default for RowReader {
    fn default() -> Self {
        let parser =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(Default::default());
        Self { parser, record: csv::StringRecord::new() }
    }
}

impl RowReader {
    pub(crate) fn read(&mut self, line: &[u8], names: &[String]) -> Option<Row> {
        line.clone_into(self.parser.get_mut().get_mut());
        self.parser.seek_raw(SeekFrom::Start(0), csv::Position::new()).ok()?;
        self.parser.read_record(&mut self.record).ok()?;
        let cells: Cells<'_> = self.record.deserialize(None).ok()?;
        let engine = |cell: &str| names.iter().position(|name| name == from_text(cell));
        let side = |nodes, millis, peak_score, last_score| SideFigures {
            nodes,
            time: Duration::from_millis(millis),
            peak_score,
            last_score,
        };
        Some(Row {
            game: cells.game,
            pair: cells.pair,
            opening: cells.opening,
            engines: [engine(&cells.white)?, engine(&cells.black)?],
            result: GameResult::ALL.into_iter().find(|result| result.as_str() == cells.result)?,
            termination: Some(Termination::named(cells.termination?)?),
            plies: Some(cells.plies?),
            book_plies: cells.book_plies,
            sides: [
                side(cells.white_nodes, cells.white_ms, cells.white_peak, cells.white_last),
                side(cells.black_nodes, cells.black_ms, cells.black_peak, cells.black_last),
            ],
            worker: from_text(&cells.worker).into(),
            moves_hash: Some(cells.moves_hash?.parse().ok()?),
            at_fault: Color::ALL.into_iter().find(|side| Some(SIDES[side.index()]) == cells.at_fault),
            unresponsive: cells.unresponsive != 0,
            clock_scale: cells.clock_scale,
            course: None,
        })
    }
}

/// From the game of this number on. Bisection finds it in a few reads, however large the file is.
pub(crate) fn rows_from(folder: &Path, names: &[String], first: u64) -> Option<impl Iterator<Item = Row>> {
    let (mut file, mut line) = (BufReader::new(File::open(folder.join(GAMES_CSV)).ok()?), Vec::new());
    let mut skip_to_line_after = |offset| {
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.skip_until(b'\n')).ok()?;
        line.clear();
        file.read_until(b',', &mut line).ok()?;
        str::from_utf8(line.strip_suffix(b",")?).ok()?.parse::<u64>().ok()
    };
    let (mut low, mut high) = (0, folder.join(GAMES_CSV).metadata().ok()?.len());
    while low < high {
        let middle = low.midpoint(high);
        if skip_to_line_after(middle).is_some_and(|game| game < first) {
            low = middle + 1
        } else {
            high = middle
        }
    }
    file.seek(SeekFrom::Start(low)).and_then(|_| file.skip_until(b'\n')).ok()?;
    let mut reader = RowReader::default();
    Some(file.split(b'\n').map_while(move |line| reader.read(&line.ok()?, names)))
}

/// Rounds its times as they will be read back.
pub(crate) fn round_as_stored(row: &mut Row) {
    row.sides.iter_mut().for_each(|side| side.time = Duration::from_millis(nearest_millisecond(side.time)));
}

/// Puts an apostrophe before a name that a spreadsheet would run as a formula. One that merely
/// looks so guarded gets another, so that every name reads back unchanged.
pub(crate) fn as_text(name: &str) -> Cow<'_, str> {
    if starts_formula(name) { format!("'{name}").into() } else { name.into() }
}

pub(crate) fn from_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| starts_formula(name)).unwrap_or(cell)
}

fn starts_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}
