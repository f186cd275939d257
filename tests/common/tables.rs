//! The Syzygy tables of up to four pieces in `SYZYGY_PATH`, and a book that leads into them.

use std::fs;
use std::path::Path;

use super::{Row, Scratch};

/// In each, the only legal move is a capture. It leaves KRvK for White, KRRvK for Black, and a
/// KPvK in which the rook's pawn cannot win.
const BOOK: &str = "7k/8/8/8/8/8/1q6/K2R4 w - - 0 1\n\
                    2r4k/2r5/8/8/8/8/6q1/7K w - - 0 1\n\
                    k7/8/8/P7/8/8/6q1/7K w - - 0 1\n";

pub const MATCH: &str = "--engine v1 --engine v2 --nodes 50 --openings b.epd --order sequential --seed 1";

const TABLES: [&str; 6] = ["KQvK", "KRvK", "KBvK", "KNvK", "KPvK", "KRvKN"];

pub fn shared() -> String {
    let folder = fs::canonicalize(std::env::var("SYZYGY_PATH").expect("SYZYGY_PATH")).expect("SYZYGY_PATH");
    shlex::try_quote(folder.to_str().unwrap()).unwrap().into_owned()
}

/// With the book, and copies of a few tables in `tables`.
pub fn furnish(scratch: &Scratch) {
    scratch.write("b.epd", BOOK);
    fs::create_dir(scratch.path("tables")).unwrap();
    for name in TABLES.map(|name| format!("{name}.rtbw")) {
        let table = Path::new(&std::env::var("SYZYGY_PATH").expect("SYZYGY_PATH")).join(&name);
        scratch.write(&format!("tables/{name}"), fs::read(table).unwrap());
    }
}

pub fn furnished() -> Scratch {
    let scratch = Scratch::new();
    furnish(&scratch);
    scratch
}

/// Each opening's result, or `-` where the tables did not end its games at once.
pub fn verdicts(scratch: &Scratch, folder: &str) -> String {
    let rows = scratch.rows(folder);
    let is_solved = |row: &Row| row["termination"] == "tablebase" && row["plies"] == "1";
    let verdicts =
        rows.iter().step_by(2).map(|row| if is_solved(row) { row["result"].as_str() } else { "-" });
    verdicts.collect::<Vec<_>>().join(" ")
}
