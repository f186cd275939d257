//! The PGN, EPD and log files that the dialect writes.

use super::{TWO, against_sound, mates};
use crate::common::Scratch;

#[test]
fn a_refused_line_leaves_old_files_alone() {
    let scratch = Scratch::new();
    scratch.write("out.pgn", "old games");
    scratch.run(&format!("{TWO} -openings file=gone.epd -pgnout file=out.pgn append=false")).exits(2);
    scratch.run(&format!("{TWO} -pgnout file=out.pgn append=false -epdout file=.")).exits(2);
    assert_eq!(scratch.read("out.pgn"), "old games");

    scratch.write("out.log", "old lines\n");
    let logged = format!("{} -log file=out.log append=false engine=true", mates());
    for refused in ["-openings file=gone.epd", "-pgnout file=."] {
        scratch.run(&format!("{logged} {refused}")).exits(2);
        assert!(scratch.read("out.log").starts_with("old lines\n"));
    }
    scratch.run(&logged).exits(0);
    let log = scratch.read("out.log");
    assert_eq!(["old lines", "> uci\n", "< bestmove"].map(|text| log.matches(text).count()), [0, 2, 8]);
}

#[test]
fn the_crc_is_of_the_whole_file() {
    let scratch = Scratch::new();
    for (append, games) in [(true, 2), (true, 4), (false, 2)] {
        let ran =
            scratch.run(&format!("{} -pgnout file=new/out.pgn append={append} -crc32 pgn=true", mates()));
        let pgn = scratch.read("new/out.pgn");
        let shift = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
        let crc = !pgn.bytes().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(byte), shift));
        ran.exits(0).prints(&format!("\nFile new/out.pgn has CRC32: 0x{crc:x}\n"));
        assert_eq!(pgn.matches("[Event ").count(), games);
    }
}

#[test]
fn writes_final_positions_and_each_notation() {
    for (notation, moves) in [("lan", "1. f2f3 e7e5 2. g2g4 Qd8h4# 0-1"), ("uci", "2. g2g4 d8h4 0-1")] {
        let scratch = Scratch::new();
        let files = format!("-epdout file=end.epd -pgnout file=out.pgn min=true notation={notation}");
        scratch.run(&format!("{} {files}", mates())).exits(0);
        let end = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - hmvc 1; fmvn 3;\n";
        assert_eq!(scratch.read("end.epd"), end.repeat(2));
        assert!(scratch.read("out.pgn").contains(moves), "{}", scratch.read("out.pgn"));
    }
}

#[test]
fn comments_hold_the_fields_and_the_matching_lines() {
    let (scratch, line) = (Scratch::new(), against_sound("--fault odd-info"));
    scratch
        .run(&format!("{line} -pgnout file=out.pgn nodes=true seldepth=true match_line='^info string .*'"))
        .exits(0);
    let pgn = scratch.read("out.pgn").replace('\n', " ");
    assert_eq!(pgn.matches(", line=\"info string score cp -3000 bestmove h9h9\"").count(), 10, "{pgn}");
    assert_eq!(pgn.matches("{0.00/1 ").count(), 20, "{pgn}");
    assert_eq!(pgn.matches("s, n=1, sd=2").count(), 10, "{pgn}");
    assert_eq!(pgn.matches(", Draw by adjudication} 1/2-1/2").count(), 2, "{pgn}");
}

#[test]
fn analyze_reads_the_pgn_to_the_same_pairs() {
    let scratch = Scratch::new();
    scratch.run("book generate --count 6 --seed 1 --nodes 100 --out b.epd").exits(0);
    let ran = scratch.run(&format!("{TWO} -rounds 6 -openings file=b.epd -pgnout file=out.pgn nodes=true"));
    let pairs = scratch.json("analyze out.pgn")["pentanomial"].to_string().replace(',', ", ");
    ran.exits(0).prints("Games: 12,").prints(&format!("Ptnml(0-2): {pairs}"));
}
