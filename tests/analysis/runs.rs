//! `runner analyze` on a match's own files.

use std::io::Write;

use serde_json::json;

use super::{AWKWARD, assert_same_figures, played};
use crate::common::{Row, Scratch};

#[test]
fn a_runs_folder_csv_and_pgn_give_its_summary() {
    let (scratch, live) = played("--games 40 --sprt 0,5");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(scratch.read("run/games.pgn").as_bytes()).unwrap();
    scratch.write("packed", packed.finish().unwrap());
    for input in ["run", "run/games.csv --sprt 0,5", "run/games.pgn --sprt 0,5", "packed --sprt 0,5"] {
        let found = scratch.json(&format!("analyze {input}"));
        assert_same_figures(&found, &live, input);
        for field in ["games", "fingerprint", "sprt", "terminations", "faults"] {
            assert_eq!(found[field], live[field], "{field} of {input}");
        }
        assert_eq!((&found["engines"][0], &found["warnings"]), (&json!(AWKWARD), &json!([])));
    }

    let pooled = scratch.json("analyze run run/games.pgn run/games.csv --csv all.csv");
    assert_same_figures(&pooled, &live, "the pool");
    assert_eq!((&pooled["games"], &pooled["duplicate_pairs"]), (&json!(120), &json!(40)));
    assert_same_figures(&scratch.json("analyze all.csv"), &live, "the pool's CSV");

    scratch.run("analyze run/games.csv --csv copy.csv").exits(0);
    assert_eq!(scratch.read("copy.csv"), scratch.read("run/games.csv"));
    scratch.run("analyze run/games.pgn --csv moves.csv --report page.html").exits(0);
    assert!(!scratch.read("page.html").contains(AWKWARD));
    let from_pgn = csv::Reader::from_path(scratch.path("moves.csv")).unwrap().into_deserialize::<Row>();
    for (found, due) in from_pgn.map(Result::unwrap).zip(scratch.rows("run")) {
        let is_exact = |column: &&String| !column.ends_with("_ms") && !column.ends_with("_nodes");
        due.keys().filter(is_exact).for_each(|column| assert_eq!(found[column], due[column], "{column}"));
    }
}

#[test]
fn the_csv_of_several_runs_says_where_when_and_how_each_game_was_played() {
    let scratch = Scratch::new();
    scratch.run("match --engine v2 --engine v1 --depth 2 --games 4 --out =even").exits(0);
    scratch.run("match --engine v2 depth=3 --engine v1 depth=1 --games 2 --out odds").exits(0);
    scratch.run("analyze =even odds --csv games.csv").exits(0);
    let columns = ["run", "limit", "mean_depth", "white_depth", "black_depth"];
    let rows = scratch.rows(".");
    let found: Vec<String> =
        rows[3..].iter().map(|row| columns.map(|column| &row[column][..]).join("|")).collect();
    let due = [
        "'=even|depth 2|2.00|2.00|2.00",
        "odds|depth 3 vs depth 1|2.00|3.00|1.00",
        "odds|depth 1 vs depth 3|2.00|1.00|3.00",
    ];
    assert_eq!(found, due);
    assert!(
        scratch.read("odds/games.pgn").contains(&format!("[Date \"{}\"]", rows[5]["date"].replace('-', ".")))
    );
    scratch.run("analyze games.csv --csv again.csv").exits(0);
    assert_eq!(scratch.read("again.csv"), scratch.read("games.csv"));
    let started = scratch.read_json("odds/summary.json")["record"]["started"].clone();
    assert_eq!(scratch.json("analyze odds")["record"]["started"], started.as_str().unwrap());
}

#[test]
fn inputs_are_never_overwritten() {
    let (scratch, _) = played("--games 2");
    let before = scratch.read("run/games.csv");
    scratch.write("copy.csv", &before);
    scratch.run("analyze copy.csv --csv ./run/../copy.csv").exits(2).says("is an input");
    scratch.run("analyze run --report run/games.pgn").exits(2).says("is an input");
    scratch.run("analyze run/games.pgn --csv run/games.csv").exits(2).says("a run's record");
    std::fs::hard_link(scratch.path("copy.csv"), scratch.path("link")).unwrap();
    scratch.run("analyze copy.csv --report link").exits(0);
    assert_eq!([scratch.read("copy.csv"), scratch.read("run/games.csv")], [before.clone(), before]);
}

#[test]
fn a_file_cut_anywhere_gives_the_whole_pairs_before_the_cut() {
    let (scratch, _) = played("--games 4");
    let (csv, pgn) = (scratch.read("run/games.csv"), scratch.read("run/games.pgn"));
    let last_row = csv.trim_end().rfind('\n').unwrap();
    for cut in (last_row + 2..csv.len() - 3).step_by(5) {
        scratch.write("run/games.csv", &csv[..cut]);
        let found =
            scratch.run("analyze run --json").exits(0).says("line 5: the last line is cut short").json();
        assert_eq!([&found["games"], &found["counted_games"], &found["half_pairs"]], [3, 2, 1]);
    }
    let last_game = pgn.rfind("[Event").unwrap();
    for cut in (last_game + 1..last_game + 500).step_by(13) {
        scratch.write("cut.pgn", &pgn[..cut]);
        let found = scratch.json("analyze cut.pgn");
        assert_eq!(
            [&found["counted_games"], &found["half_pairs"], &found["unfinished_games"]],
            [2, 1, 1],
            "{cut}"
        );
    }
}
