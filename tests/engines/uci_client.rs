//! Matches of well-behaved UCI engines: what they are told, and what is kept of their answers.

use std::fs;

use serde_json::json;

use crate::common::audit::{audit, read_pgn};
use crate::common::{START, Scratch, figures, first_game, scripted, scripted_pair};

/// The lines with this beginning that the first engine received in three moves a game.
fn heard(beginning: &str, fen: &str, rest: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.json(&scripted_pair(&scratch, fen, ["", ""], &format!("--max-moves 3 {rest}")));
    scratch.read("a.log").lines().filter(|line| line.starts_with(beginning)).map(str::to_owned).collect()
}

#[test]
fn chess960_castling_is_king_takes_rook() {
    let (fen, rest) = ("7k/8/8/8/8/8/8/R3K3 w A - 0 1", "--depth 1 --variant chess960");
    let short = format!("{rest} --max-moves 2");
    assert_eq!(first_game(fen, ["--script 'e1a1 h8g8 d1d2'"; 2], &short), "1/2-1/2 max_moves 4");
    assert_eq!(heard("setoption", fen, rest).last().unwrap(), "setoption name UCI_Chess960 value true");
    let scratch = Scratch::new();
    scratch.run(&scripted_pair(&scratch, fen, ["--fault no-chess960", ""], rest)).exits(2).says("Chess960");
}

#[test]
fn every_form_of_limit_reaches_the_engine() {
    for (limits, go) in [
        ("", "go wtime 8080 btime 8080 winc 80 binc 80"),
        ("--tc 1:30", "go wtime 90000 btime 90000"),
        ("--tc 0+30", "go wtime 30000 btime 30000 winc 30000 binc 30000"),
        ("--tc 40/2:30+1", "go wtime 151000 btime 151000 winc 1000 binc 1000 movestogo 40"),
        ("--st 30", "go movetime 30000"),
        ("--tc inf --depth 4", "go depth 4"),
        ("--nodes 70 --depth 4 --tc 60", "go nodes 70 depth 4 wtime 60000 btime 60000"),
    ] {
        assert_eq!(heard("go", START, limits)[0], go);
    }
    let searches = heard("go", START, "--tc 2/100");
    let number = |go: &String, place| go.split(' ').nth(place).unwrap().parse::<u32>().unwrap();
    let clocks: Vec<_> =
        searches[..3].iter().map(|go| (number(go, 2).div_ceil(100_000), number(go, 6))).collect();
    assert_eq!(clocks, [(1, 2), (1, 1), (2, 2)]);
}

#[test]
fn each_game_is_announced_and_each_position_is_whole() {
    let lines = heard("", "7k/7p/8/8/8/8/P7/K7 w - -", "--depth 1");
    let positions: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix("position fen ")).collect();
    assert!(positions.iter().all(|text| text.starts_with("7k/7p/8/8/8/8/P7/K7 w - - 0 1")));
    let plies: Vec<_> = positions.iter().map(|text| text.split(' ').skip(7).count()).collect();
    assert_eq!(plies, [0, 2, 4, 1, 3, 5]);
    let announced =
        |lines: &&[String]| lines[..2] == ["ucinewgame", "isready"] && lines[2].starts_with("position");
    assert_eq!(lines.windows(3).filter(announced).count(), 2);
    assert_eq!(lines.last().unwrap(), "quit");
}

#[test]
fn options_keep_their_order_and_take_the_engines_spelling() {
    let sent = heard("setoption", START, "--each option.style=risky 'option.SKILL LEVEL=3' option.hash=1");
    let expected = ["Style value Risky", "Skill Level value 3", "Hash value 1"];
    assert_eq!(sent[..3], expected.map(|option| format!("setoption name {option}")));
    for (word, cure) in [
        ("option.Hush=1", "declares Hash"),
        ("option.Hash=0", "from 1 to 1024"),
        ("file=absent", "absent"),
        ("dir=absent", "absent"),
    ] {
        let scratch = Scratch::new();
        scratch.run(&scripted_pair(&scratch, START, ["", ""], &format!("--each {word}"))).exits(2).says(cure);
        assert!(!scratch.path("run").exists());
    }
}

#[test]
fn an_engine_has_its_folder_its_files_and_its_standard_error() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("home")).unwrap();
    scratch.write("home/net", "abc");
    scratch.write("extra", "");
    let engine = scripted("a", "--log 'my log' --fault crash");
    let words = "dir=home option.EvalFile=net file=extra stderr=errors";
    scratch.json(&format!("match {engine} {words} --engine v1 --depth 1 --games 2 --seed 1 --out run"));
    assert!(scratch.read("home/my log").contains("EvalFile value net"));
    assert_eq!(scratch.read("errors"), "scripted crash in search 3\n".repeat(2));
    // The SHA-256 of "abc" and of nothing.
    assert!(
        ["ba7816bf8f01cfea", "e3b0c44298fc1c14"]
            .iter()
            .all(|hash| scratch.read("run/run.json").contains(hash))
    );
}

#[test]
fn restart_gives_each_game_a_new_process() {
    let starts = |word| {
        heard("uci", START, &format!("--concurrency 8 --each {word}"))
            .iter()
            .filter(|line| *line == "uci")
            .count()
    };
    assert_eq!([starts("restart=on"), starts("restart=off")], [2, 1]);
}

#[test]
fn the_log_and_the_comments_hold_what_was_said() {
    let scratch = Scratch::new();
    let rest = "--tc 60 --nodes 7 --max-moves 1 --log all.log --pgn-fields nodes,seldepth,timeleft,pv";
    scratch.json(&scripted_pair(&scratch, START, ["--script e2e4 --score -31", ""], rest));
    let comment = &read_pgn(&scratch.path("run/games.pgn"))[0].comments[0];
    assert!(comment.starts_with("-0.31/1 ") && comment.contains(", n=7, sd=2, tl="), "{comment}");
    assert!(comment.ends_with("pv=\"e2e4\""), "{comment}");
    let log = scratch.read("all.log");
    assert!(log.lines().all(|line| line.split(' ').next().unwrap().parse::<jiff::Timestamp>().is_ok()));
    assert!(log.lines().any(|line| line.contains(" a#") && line.ends_with("< bestmove e2e4")), "{log}");
    let sent =
        log.lines().filter(|line| line.contains(" b#")).filter_map(|line| Some(line.split_once(" > ")?.1));
    assert!(sent.eq(scratch.read("b.log").lines()));
}

#[test]
fn doubtful_engines_draw_a_warning_and_others_none() {
    for (flags, rest, warning) in [
        ("--fault own-book", "--depth 3", Some("OwnBook")),
        ("--fault own-book", "--depth 3 --each option.OwnBook=false", None),
        ("--fault exceed-limits", "--nodes 1000", Some("told 1000 nodes")),
        ("--fault exceed-limits", "--depth 5", Some("told depth 5")),
        ("--fault bad-pv", "--depth 3 --check-pv", Some("its pv has the illegal move")),
        ("", "--nodes 1000 --check-pv", None),
        ("", "--tc 60 --each option.Threads=1024", Some("lower --concurrency")),
        ("", "--tc 60 --each option.Threads=1024.0", Some("lower --concurrency")),
    ] {
        let scratch = Scratch::new();
        let summary =
            scratch.json(&scripted_pair(&scratch, START, [flags; 2], &format!("--max-moves 3 {rest}")));
        match warning {
            Some(text) => assert!(summary["warnings"].to_string().contains(text), "{summary}"),
            None => assert_eq!(summary["warnings"], json!([]), "{rest}"),
        }
    }
}

#[test]
fn a_match_against_a_built_in_engine_repeats_at_any_concurrency() {
    let scratch = Scratch::new();
    let [alone, together] = [1, 4].map(|threads| {
        let rest =
            format!("--engine v2 --nodes 100 --games 12 --seed 3 --concurrency {threads} --out {threads}");
        scratch.json(&format!("match {} {rest}", scripted("a", "")));
        figures(audit(&scratch.path(&threads.to_string())))
    });
    assert_eq!(alone, together);
    assert!(alone["losses"].as_u64() > alone["wins"].as_u64());
}

#[test]
fn a_clock_in_stages_reaches_the_engine_and_the_pgn() {
    let scratch = Scratch::new();
    scratch.json(&scripted_pair(&scratch, START, ["", ""], "--tc 2/1:40+30,3:20+10 --max-moves 3"));
    let log = scratch.read("a.log");
    let searches: Vec<Vec<&str>> =
        log.lines().filter(|line| line.starts_with("go w")).map(|go| go.split(' ').collect()).collect();
    let tens = |go: &Vec<&str>| go[2].parse::<u32>().unwrap().div_ceil(10_000);
    let seen: Vec<_> = searches[..3].iter().map(|go| (tens(go), go[6], go.get(10).copied())).collect();
    assert_eq!(seen, [(13, "30000", Some("2")), (16, "30000", Some("1")), (37, "10000", None)]);
    assert!(scratch.read("run/games.pgn").contains("[TimeControl \"2/100+30:200+10\"]"));
    scratch.run("resume run --games 4").exits(0).says("a (2/100+30,200+10)");
}
