//! Words from public scripts, most of them written for cutechess-cli.

use serde_json::json;

use super::{TWO, engine};
use crate::common::{Scratch, scripted_engine};

#[test]
fn a_time_control_may_have_no_period() {
    let scratch = Scratch::new();
    for period in ["inf", "0"] {
        scratch.run(&format!("{TWO} tc={period}/20+0.05 -rounds 1 -maxmoves 1")).exits(0).prints("(20+0.05,");
    }
}

#[test]
fn a_count_of_zero_and_a_policy_are_accepted() {
    let scratch = Scratch::new();
    super::write_book(&scratch, 1);
    let line = format!(
        "{TWO} -rounds 1 -openings file=b.epd policy=round -pgnout file=out.pgn append=false -maxmoves 5"
    );
    for (flags, note, plies) in [
        ("-draw movenumber=3 movecount=0 score=0", "draws every game that passes movenumber", 6),
        ("-draw movecount=0 -resign movecount=0", "is off", 10),
        ("-resultformat wide -outcomeinterval 5 -debug", "-debug prints nothing", 10),
    ] {
        scratch.run(&format!("{line} {flags}")).exits(0).says(note);
        assert_eq!(scratch.read("out.pgn").matches(&format!("[PlyCount \"{plies}\"]")).count(), 2, "{flags}");
    }
}

#[test]
fn with_a_repeat_of_one_each_game_has_its_own_opening() {
    assert_eq!(super::schedule("-games 3 -repeat 1", ""), "ab1 ba2 ab3");
    assert_eq!(super::schedule("-rounds 2 -games 2 -repeat 1", ""), "ab1 ba2 ab3 ba4");
}

#[test]
fn an_engine_may_come_from_engines_json() {
    let scratch = Scratch::new();
    let line = "-engine conf=dev option.Hash=8 -engine builtin=v1 -each nodes=1 -rounds 1 -maxmoves 1";
    scratch.run(line).exits(2).says("there is no engines.json");
    let options = json!([
        {"name": "Hash", "type": "spin", "value": 64, "min": 1, "max": 1024},
        {"name": "Style", "value": "Risky"},
        {"name": "UCI_Chess960", "type": "check", "value": false},
        {"name": "Clear Hash", "type": "button"},
    ]);
    let command = format!("\"{}\" --log dev.log", scripted_engine().display());
    let engines =
        json!([{"name": "dev", "command": command, "protocol": "uci", "stderrFile": "", "options": options}]);
    scratch.write("engines.json", format!("\u{feff}{engines}"));
    scratch.run(line).exits(0).prints("(dev vs v1)");
    let log = scratch.read("dev.log");
    let set: Vec<&str> = log.lines().filter_map(|line| line.strip_prefix("setoption name ")).collect();
    assert_eq!(set, ["Style value Risky", "Hash value 8"]);
    scratch.run(&line.replace("=dev", "=Dev")).exits(2).says("has no such engine; choose from dev");
}

#[test]
fn a_test_without_rounds_says_why_it_is_short() {
    let scratch = Scratch::new();
    scratch.run(&format!("{TWO} -sprt elo0=0 elo1=5 -maxmoves 1")).exits(0).says("-sprt stops after 4 games");
    let ran = scratch.run(&format!("{TWO} -sprt elo0=0 elo1=5 -maxmoves 1 -rounds 2")).exits(0);
    assert!(!ran.stderr.contains("stops after"), "{}", ran.stderr);
}

#[test]
fn a_matched_line_is_kept_whole_or_warned_of() {
    let scratch = Scratch::new();
    let relay = |length: usize| {
        let script = format!(
            "'{}' | sed -u 's/^bestmove/info string pgncomment {}\\n&/'",
            scripted_engine().display(),
            "x".repeat(length)
        );
        scratch.write("relay.sh", script);
        let pgn = "-pgnout file=out.pgn append=false match_line=pgncomment";
        scratch
            .run(&format!(
                "-engine cmd=sh args=relay.sh {} -each nodes=1 -rounds 1 -maxmoves 1 {pgn}",
                engine("b", "")
            ))
            .exits(0)
    };
    relay(60_000);
    assert!(scratch.read("out.pgn").contains(&format!("{}\"", "x".repeat(60_000))));
    relay(70_000).says("so match_line cannot keep it");
}

/// As chess-tuning-tools writes the file and the line.
#[test]
fn called_by_its_name_it_prints_as_cutechess_does() {
    let scratch = Scratch::new();
    let stored = |name: &str| {
        json!({
            "name": name, "protocol": "uci", "ponder": true,
            "command": format!("\"{}\" --ponder 0 --log {name}.log", scripted_engine().display()),
            "initStrings": ["uci", "setoption name Hash value 2", "setoption name Clear Hash"],
        })
    };
    scratch.write("engines.json", json!([stored("engine1"), stored("engine2")]).to_string());
    let line = "-concurrency 1 -engine conf=engine1 restart=auto tc=60 -engine conf=engine2 restart=auto tc=60 \
                -rounds 1 -games 2 -repeat -recover -debug -maxmoves 2";
    let ran = scratch.shell(&format!("ln -s \"$0\" cutechess-cli && ./cutechess-cli {line}")).exits(0);
    ran.prints("Score of engine1 vs engine2: 0 - 0 - 2");
    let log = scratch.read("engine1.log");
    assert!(
        log.contains("name Hash value 2\nsetoption name Clear Hash\n") && log.contains("ponderhit"),
        "{log}"
    );
    assert!(!scratch.run(line).exits(0).stdout.contains("Score of"));
}
