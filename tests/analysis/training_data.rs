//! `analyze --data`, and the downloads of OpenBench and Lichess.

use std::io::Write;

use super::{assert_same_figures, played};
use crate::common::samples::{FILES, PLAY};
use crate::common::{Scratch, scripted};

#[test]
fn a_self_play_runs_games_give_that_runs_own_data() {
    for (format, file) in FILES {
        for (variant, filters) in [("standard", ""), ("dfrc", "--keep mates,checks --max-score 300")] {
            let (scratch, flags) = (Scratch::new(), format!("--format {format} {filters}"));
            let run = scratch.json(&format!("{PLAY} --games 4 --variant {variant} {flags} --pgn --out run"));
            for input in ["run", "run/games.pgn"] {
                let written = scratch.json(&format!("analyze {input} --data data {flags}"));
                assert!(scratch.bytes("data") == scratch.bytes(&format!("run/{file}")), "{format} {variant}");
                assert!(written["positions"] == run["positions"] && run["positions"].as_u64() > Some(20));
            }
        }
    }
}

#[test]
fn max_score_drops_the_larger_scores_and_bullets_data_comes_with_its_shuffle() {
    let scratch = Scratch::new();
    let shuffle = "bullet-utils shuffle --input run/data.bullet --output run/data.shuffled.bullet";
    scratch.run(&format!("{PLAY} --games 4 --format bulletformat --pgn --out run")).exits(0).says(shuffle);
    scratch
        .run("analyze run --data x.bullet --format bulletformat")
        .exits(0)
        .says("shuffle --input x.bullet");
    scratch.json("analyze run --data all --format text");
    scratch.json("analyze run --data some --format text --max-score 100");
    let (all, some) = (scratch.read("all"), scratch.read("some"));
    let is_small = |line: &&str| line.split(" | ").nth(1).unwrap().parse::<i32>().unwrap().abs() <= 100;
    assert!(all.lines().filter(is_small).eq(some.lines()) && !some.is_empty() && some.len() < all.len());
}

/// A run's games as an OpenBench worker strips them, each pair in a file of its own that begins at round 1.
fn open_bench_download(pgn: &str) -> Vec<u8> {
    let stripped = [
        (r#"\[(Ending|GameNumber|OpeningNumber|PlyCount|Termination) .*\n"#, ""),
        (r#"\[Round .*"#, "[Round \"1\"]"),
        (r"\s[\d.]+s\}", "}"),
        (r"\b\d+\.+ ([a-zA-Z])", "$1"),
    ];
    let strip =
        |text: String, (from, to)| regex::Regex::new(from).unwrap().replace_all(&text, to).into_owned();
    let games = stripped.into_iter().fold(pgn.to_owned(), strip);
    let games: Vec<_> = games.split("[Event ").skip(1).map(|game| format!("[Event {game}")).collect();
    let mut archive = tar::Builder::new(Vec::new());
    for (number, pair) in games.chunks(2).enumerate() {
        let mut packer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        packer.write_all(pair.concat().trim_end().as_bytes()).unwrap();
        let (packed, mut header) = (packer.finish().unwrap(), tar::Header::new_ustar());
        header.set_size(packed.len() as u64);
        archive.append_data(&mut header, format!("7.1.{number}.pgn.bz2"), &packed[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn open_benchs_download_gives_the_figures_and_the_data_of_its_games() {
    let (scratch, summary) = played("--games 20");
    scratch.write("7.pgn.tar", open_bench_download(&scratch.read("run/games.pgn")));
    assert_same_figures(&scratch.json("analyze 7.pgn.tar"), &summary, "the tar");
    scratch.json("analyze 7.pgn.tar --data theirs --format csv");
    scratch.json("analyze run --data ours --format csv");
    assert!(scratch.read("theirs") == scratch.read("ours") && scratch.read("ours").lines().count() > 500);
}

const LICHESS: &str = r#"[White "a"]
[Black "b"]
[Result "0-1"]
[TimeControl "60+2"]

1. f3 { [%eval -0.6] [%clk 0:01:00] } 1... e5 { [%eval -0.7] [%clk 0:01:00] }
2. g4?? { [%eval #-1] [%clk 0:00:55] } { Blunder. } 2... Qh4# { [%clk 0:01:01] } 0-1
"#;

#[test]
fn lichess_gives_whites_score_of_the_position_after_the_move_and_the_clock() {
    let scratch = Scratch::new();
    scratch.write("games.pgn.zst", zstd::encode_all(LICHESS.as_bytes(), 1).unwrap());
    scratch.json("analyze games.pgn.zst --csv games.csv");
    let row = &scratch.rows("")[0];
    let columns = ["white_ms", "black_ms", "white_last", "black_last"];
    assert_eq!(columns.map(|column| &*row[column]), ["7000", "1000", "-31999", "70"]);
    scratch.write("stages.pgn", LICHESS.replace("60+2", "2/60+2:10+5"));
    std::fs::create_dir(scratch.path("stages")).unwrap();
    scratch.json("analyze stages.pgn --csv stages/games.csv");
    assert_eq!(scratch.rows("stages")[0]["white_ms"], "17000");
    scratch.json("analyze games.pgn.zst --data data --format text --keep mates");
    assert_eq!(
        scratch.read("data"),
        "rnbqkbnr/pppppppp/8/8/8/5P2/PPPPP1PP/RNBQKBNR b KQkq - 0 1 | -60 | 0.0\n\
         rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2 | -70 | 0.0\n\
         rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2 | -31999 | 0.0\n"
    );
}

#[test]
fn what_gives_no_data_is_named_and_no_file_is_harmed() {
    let scratch = Scratch::new();
    scratch.json(&format!(
        "match {} --engine v1 --nodes 1 --games 2 --out faults",
        scripted("a", "--fault crash")
    ));
    scratch.json(&format!("{PLAY} --games 1 --out bare"));
    let game = |moves| format!("[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n\n{moves} 1-0\n");
    scratch.write("unscored.pgn", game("1. e4 e5"));
    scratch.write("unsigned.pgn", game("1. e4 {+0.30/9} e5 {+0.20/9}"));
    scratch.write("data", "old");
    for (line, cause) in [
        ("faults --data data", "2 games left out for ending in a fault"),
        ("unscored.pgn --data data", "left out for having no scores"),
        ("unsigned.pgn --data data", "may be White's or the mover's"),
        ("bare --data data", "only with --pgn"),
        ("bare/games.csv --data data", "there is no PGN game here"),
        ("unscored.pgn --data unscored.pgn", "this file is an input"),
        ("faults --data bare/data.vf", "a run's record"),
        ("faults --format text", "add --data FILE"),
        ("faults --data data --candidate a", "cannot be used with"),
    ] {
        scratch.run(&format!("analyze {line}")).exits(2).says(cause);
    }
    assert_eq!(scratch.read("data"), "old");
}
