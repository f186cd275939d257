//! Adjudication by the Syzygy tables of up to four pieces in `SYZYGY_PATH`.

use std::fs;
use std::path::Path;

use crate::common::nats::Cluster;
use crate::common::{Row, Scratch};

/// In each, the only legal move is a capture. It leaves KRvK for White, KRRvK for Black, and a
/// KPvK in which the rook's pawn cannot win.
const BOOK: &str = "7k/8/8/8/8/8/1q6/K2R4 w - - 0 1\n\
                    2r4k/2r5/8/8/8/8/6q1/7K w - - 0 1\n\
                    k7/8/8/P7/8/8/6q1/7K w - - 0 1\n";
const MATCH: &str = "--engine v1 --engine v2 --nodes 50 --openings b.epd --order sequential --seed 1";
const TABLES: [&str; 6] = ["KQvK", "KRvK", "KBvK", "KNvK", "KPvK", "KRvKN"];

fn shared() -> String {
    let folder = fs::canonicalize(std::env::var("SYZYGY_PATH").expect("SYZYGY_PATH")).expect("SYZYGY_PATH");
    shlex::try_quote(folder.to_str().unwrap()).unwrap().into_owned()
}

/// With the book, and copies of a few tables in `tables`.
fn furnish(scratch: &Scratch) {
    scratch.write("b.epd", BOOK);
    fs::create_dir(scratch.path("tables")).unwrap();
    for name in TABLES.map(|name| format!("{name}.rtbw")) {
        let table = Path::new(&std::env::var("SYZYGY_PATH").expect("SYZYGY_PATH")).join(&name);
        scratch.write(&format!("tables/{name}"), fs::read(table).unwrap());
    }
}

fn furnished() -> Scratch {
    let scratch = Scratch::new();
    furnish(&scratch);
    scratch
}

/// Each opening's result, or `-` where the tables did not end its games at once.
fn verdicts(scratch: &Scratch, folder: &str) -> String {
    let rows = scratch.rows(folder);
    let is_solved = |row: &Row| row["termination"] == "tablebase" && row["plies"] == "1";
    let verdicts =
        rows.iter().step_by(2).map(|row| if is_solved(row) { row["result"].as_str() } else { "-" });
    verdicts.collect::<Vec<_>>().join(" ")
}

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

#[test]
fn a_missing_or_empty_folder_is_refused() {
    let scratch = Scratch::new();
    scratch.run("match --syzygy nowhere").exits(2).says("nowhere");
    scratch.run("match --syzygy .").exits(2).says("no Syzygy table");
    scratch.run("match --syzygy :.:").exits(2).says("no Syzygy table");
    scratch.run("match --syzygy ''").exits(2).says("path is empty");
    scratch.run("match --syzygy-pieces 4").exits(2).says("need --syzygy");
}

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn a_damaged_table_is_named() {
    let scratch = furnished();
    let whole = scratch.bytes("tables/KRvKN.rtbw");
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&whole[..0], &whole[..16], &whole[..1000], &whole[..whole.len() - 64], &flipped] {
        scratch.write("tables/KRvKN.rtbw", damaged);
        scratch.run("match --syzygy tables").exits(2).says("KRvKN.rtbw is damaged");
    }
    scratch.write("tables/KRvKN.rtbw", whole);
    scratch.write("tables/KQvK.rtbz", [0; 100]);
    scratch.run("match --syzygy tables").exits(2).says("KQvK.rtbz is damaged");
}

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn a_table_under_another_name_is_refused() {
    for (content, name) in
        [("KBvK", "KQvK"), ("KPvK", "KQvK"), ("KRvKN", "KRvK"), ("KRvK", "KRvKN"), ("KRvKN", "KRNvK")]
    {
        let scratch = furnished();
        let [from, to] = [content, name].map(|name| scratch.path(&format!("tables/{name}.rtbw")));
        fs::copy(from, to).unwrap();
        scratch.run("match --syzygy tables").exits(2).says(&format!("{name}.rtbw holds other pieces"));
    }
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

#[test]
#[ignore = "needs nats-server, and tables in SYZYGY_PATH"]
fn only_a_worker_with_the_tables_takes_the_run() {
    let cluster = Cluster::start();
    furnish(&cluster.scratch);
    let _unfit = [cluster.worker("bare", ""), cluster.worker("partial", "--syzygy tables")];
    let run = cluster.play("run", &format!("{MATCH} --games 6 --syzygy {}", shared()));
    cluster.await_words("run", "started without --syzygy");
    cluster.await_words("run", "not those that the run began with");
    let _fit = cluster.worker("fit", &format!("--syzygy {}", shared()));
    cluster.finish("run", run);
    assert_eq!(verdicts(&cluster.scratch, "run"), "1-0 0-1 1/2-1/2");
    assert!(cluster.scratch.rows("run").iter().all(|row| row["worker"] == "fit"));
}
