//! What the dialect prints, and its exit codes.

use super::{against_sound, lines_with, mates};
use crate::common::Scratch;

#[test]
fn prints_the_lines_that_scripts_parse() {
    let ran = Scratch::new().run(&mates()).exits(0);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    let games = [
        "Started game 1 of 2 (a vs b)",
        "Finished game 1 (a vs b): 0-1 {Black mates}",
        "Started game 2 of 2 (b vs a)",
        "Finished game 2 (b vs a): 0-1 {Black mates}",
    ];
    assert_eq!(lines[..4], games);
    assert!(lines.iter().all(|line| !line.is_empty()), "{lines:?}");
    ran.prints("\nGames: 2, Wins: 1, Losses: 1, Draws: 0, Points: 1.0 (50.00 %)\n")
        .prints("\nPtnml(0-2): [0, 0, 1, 0, 0], WL/DD Ratio: inf\n")
        .prints("\nFinished match\n");
}

#[test]
fn output_is_ascii() {
    let line = "-engine builtin=v1 name=é -engine builtin=v1 name=b -each nodes=1 -maxmoves 1";
    assert!(Scratch::new().run(line).exits(0).prints("(? vs b)").stdout.is_ascii());
}

#[test]
fn a_sweep_has_an_infinite_elo() {
    for (first, second, elo) in [("v3", "random", "Elo: inf +/- nan"), ("random", "v3", "Elo: -inf +/- nan")]
    {
        let line = format!("-engine builtin={first} -engine builtin={second} -each nodes=1000 -rounds 1");
        let ran = Scratch::new().run(&line).exits(0);
        assert!(ran.stdout.contains(elo), "{}", ran.stdout);
    }
}

#[test]
fn either_verdict_exits_0() {
    for (first, second, verdict) in [("v2", "random", "H1"), ("random", "v2", "H0")] {
        let engines = format!("-engine builtin={first} -engine builtin={second} -each nodes=200");
        let line = format!("{engines} -rounds 500 -sprt elo0=0 elo1=50 alpha=0.05 beta=0.05");
        Scratch::new()
            .run(&line)
            .exits(0)
            .prints(" (-2.94, 2.94) [0.00, 50.00]\n")
            .prints(&format!("\nSPRT ([0.00, 50.00]) completed - {verdict} was accepted\n"));
    }
}

#[test]
fn a_crash_or_a_strict_warning_ends_the_run() {
    let scratch = Scratch::new();
    scratch.run(&against_sound("--fault crash")).exits(4).says("-recover");
    let bad_line = against_sound("--fault bad-pv");
    assert!(!scratch.run(&bad_line).exits(0).stdout.contains("Warning;"));
    scratch.run(&format!("{bad_line} -testEnv")).exits(0).prints("Warning; Illegal PV move");
    scratch.run(&format!("{bad_line} -strict")).exits(1);
}

#[test]
fn warns_of_options_and_scores_in_the_words_of_fastchess() {
    let ran = Scratch::new()
        .run(&format!("{} -each option.Nope=1 option.Hash=0", against_sound("--fault no-score")))
        .exits(0);
    ran.prints("Warning; a doesn't have option Nope")
        .prints("Warning; Invalid value for option Hash")
        .prints("Warning; Could not extract score from engine a");
}

#[test]
fn a_fault_has_its_word_once() {
    for (fault, flags, ending, termination) in [
        ("crash", "", "disconnects}", "abandoned"),
        ("wait-for-stop", "-each st=0.3 timemargin=0", "ms overrun)}", "time forfeit"),
        ("illegal-move", "", "makes an illegal move}", "illegal move"),
    ] {
        let (scratch, line) = (Scratch::new(), against_sound(&format!("--fault {fault} --after 1")));
        let ran = scratch.run(&format!("{line} {flags} -recover -pgnout out.pgn")).exits(0);
        let told = lines_with(&ran, &["disconnect", "stall", "on time", "timeout", "illegal"]);
        assert!(told.len() == 2 && told.iter().all(|line| line.ends_with(ending)), "{ran:?}");
        assert!(!ran.stdout.contains("\n\n"));
        assert_eq!(scratch.read("out.pgn").matches(&format!("[Termination \"{termination}\"]")).count(), 2);
    }
    let line = against_sound("--fault no-later-readyok");
    let ran = Scratch::new().run(&format!("{line} -recover -ucinewgame-ms 500")).exits(0);
    assert_eq!(
        lines_with(&ran, &["disconnect", "stall", "on time", "timeout"]),
        ["Finished game 2 (b vs a): 1-0 {Black's connection stalls}"]
    );
}

#[test]
fn the_version_names_this_program() {
    let version = Scratch::new().run("-version").exits(0).stdout;
    assert!(version.starts_with(concat!("runner ", env!("CARGO_PKG_VERSION"))), "{version}");
}
