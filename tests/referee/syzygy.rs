//! Adjudication by Syzygy tables.

use std::fs;

use crate::common::tables::{MATCH, furnished, shared, verdicts};

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn a_capture_into_the_tables_ends_the_game() {
    for (flags, expected) in [
        ("", "1-0 0-1 1/2-1/2"),
        ("--syzygy-ignore-50", "1-0 0-1 1/2-1/2"),
        ("--syzygy-pieces 3", "1-0 - 1/2-1/2"),
        ("--syzygy-only wins", "1-0 0-1 -"),
        ("--syzygy-only draws", "- - 1/2-1/2"),
    ] {
        let scratch = furnished();
        scratch.json(&format!("match {MATCH} --games 6 --syzygy {} {flags} --out run", shared()));
        assert_eq!(verdicts(&scratch, "run"), expected, "{flags}");
    }
}

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn castling_rights_and_quiet_moves_are_not_probed() {
    let scratch = furnished();
    scratch.write("b.epd", "r3k3/8/8/8/8/8/6q1/7K w q - 0 1\n7k/8/8/8/8/8/8/KR6 w - - 0 1\n");
    scratch.json(&format!("match {MATCH} --games 4 --max-moves 2 --syzygy tables --out run"));
    assert!(scratch.rows("run").iter().all(|row| row["termination"] != "tablebase"));
}

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn the_dialect_adjudicates_too() {
    let engines = "-engine builtin=v1 -engine builtin=v2 -each nodes=50 -rounds 3 -openings file=b.epd";
    let ran = furnished().run(&format!("{engines} -tb {} -tbpieces 3 -tbadjudicate WIN_LOSS", shared()));
    let ran = ran.exits(0).prints("Finished game 1 (v1 vs v2): 1-0 {White wins by adjudication: SyzygyTB}");
    assert!(!ran.stdout.contains("Draw by adjudication"));
}

/// Black's only move leaves four pieces, of which White could take one and win.
#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn more_pieces_than_any_table_has_are_not_probed() {
    let scratch = furnished();
    fs::rename(scratch.path("tables/KRvKN.rtbw"), scratch.path("aside")).unwrap();
    scratch.write("b.epd", "7k/6Q1/8/8/8/8/1n6/K2R4 b - - 0 1\n");
    scratch.json(&format!("match {MATCH} --games 2 --syzygy tables --out run"));
    assert_eq!(verdicts(&scratch, "run"), "-");
    // So a larger table changes nothing, and does not bar a resume.
    fs::rename(scratch.path("aside"), scratch.path("tables/KRvKN.rtbw")).unwrap();
    scratch.json("resume run --games 4");
}

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn a_resumed_run_uses_the_same_tables() {
    let scratch = furnished();
    scratch.json(&format!("match {MATCH} --games 2 --syzygy tables --out run"));
    scratch.json("resume run --games 6");
    assert_eq!(verdicts(&scratch, "run"), "1-0 - 1/2-1/2");
    fs::remove_file(scratch.path("tables/KPvK.rtbw")).unwrap();
    scratch.run("resume run --games 8").exits(2).says("not those that the run began with");
}
