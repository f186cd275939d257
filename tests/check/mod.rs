//! `runner check`, on the built-in engines and on the scripted engine's faults.

use crate::common::{Ran, Scratch, flawed, scripted_engine, side_by_side};

fn check_scripted(scratch: &Scratch, flags: &str) -> Ran {
    scratch.run(&format!("check 'cmd={}' 'args={flags}'", scripted_engine().display()))
}

/// The rest of that check's line, which must have this grade.
#[track_caller]
fn finding<'a>(ran: &'a Ran, grade: &str, check: &str) -> &'a str {
    let line = ran.stdout.lines().find_map(|line| line.strip_prefix(&format!("{grade}  {check} ")));
    line.unwrap_or_else(|| panic!("no `{grade}  {check}` in:\n{}", ran.stdout))
}

#[test]
fn only_v1_is_blind_to_draws() {
    side_by_side(&[("v1", "warn"), ("v2", "pass"), ("v3", "pass")], |scratch, (version, grade)| {
        let ran = scratch.run(&format!("check {version}")).exits(0);
        for check in ["repetition", "fifty moves"] {
            finding(&ran, grade, check);
        }
        for check in [
            "castling",
            "en passant",
            "promotion",
            "chess960",
            "nodes",
            "depth",
            "repeatability",
            "bestmove",
            "scores",
            "pv",
        ] {
            finding(&ran, "pass", check);
        }
    });
}

#[test]
fn what_would_forfeit_a_game_fails() {
    let cases = [
        ("crash", "clock", "scripted crash in search 3"),
        ("orphan", "clock", "exited with code 3"),
        ("hang", "clock", "hangs"),
        ("deaf", "clock", "hangs"),
        ("late-bestmove", "clock", "lost on time"),
        ("wait-for-stop", "clock", "lost on time"),
        ("illegal-move", "clock", "illegal move"),
        ("null-move", "clock", "`0000`"),
        ("stale-move", "clock", "illegal move"),
        ("no-later-readyok", "handshake", "no readyok"),
        ("castle-through-check", "castling", "castling out of check"),
    ];
    side_by_side(&cases, |scratch, (fault, check, cause)| {
        let ran = check_scripted(scratch, &format!("--fault {fault} --after 3"))
            .exits(1)
            .prints("would forfeit games");
        assert!(finding(&ran, "FAIL", check).contains(cause), "{}", ran.stdout);
    });
}

#[test]
fn what_a_clocked_match_survives_only_warns() {
    let cases = [
        ("own-book", "own book", "option.OwnBook=false"),
        ("ignore-nodes", "nodes", "use depth= or tc="),
        ("exceed-limits", "nodes", "reported 1000000"),
        ("exceed-limits", "depth", "reported 10"),
        ("double-bestmove", "bestmove", "too many"),
        ("echo-after-readyok", "bestmove", "too many"),
        ("no-score", "scores", "in 0 of"),
        ("bad-pv", "pv", "move 2 of a line"),
        ("ignore-quit", "quit", "exit on quit"),
    ];
    side_by_side(&cases, |scratch, (fault, check, cure)| {
        let ran = check_scripted(scratch, &format!("--fault {fault} --after 3")).exits(0);
        assert!(finding(&ran, "warn", check).contains(cure), "{}", ran.stdout);
    });
}

#[test]
fn an_engine_that_does_not_repeat_itself_gets_the_cause_that_the_gate_gives() {
    let cases = [
        ("--leaky", "", "warn", "state leaks between games"),
        ("--leaky", "restart=on", "pass", "after a restart"),
        ("--unrepeatable", "", "warn", "even after a restart; look for threads"),
        ("--inexact-nodes", "restart=on", "warn", "give depth=, under which it repeats"),
    ];
    side_by_side(&cases, |scratch, (flaw, words, grade, cause)| {
        let engine = flawed("engine", &format!("{flaw} v2")).replace("--engine ", "");
        let ran = scratch.run(&format!("check {engine} {words}"));
        let finding = finding(&ran, grade, "repeatability");
        assert!(finding.contains(cause), "{finding}");
        assert_eq!(finding.contains("restart=on"), cause.contains("leaks"), "{finding}");
    });
}

#[test]
fn odd_output_is_no_fault() {
    side_by_side(&["none", "crlf", "non-utf8", "odd-info", "stderr-flood"], |scratch, fault| {
        let ran = check_scripted(scratch, &format!("--fault {fault}")).exits(0);
        for check in ["own book", "stop", "bestmove", "scores", "pv"] {
            finding(&ran, "pass", check);
        }
    });
}

#[test]
fn an_engine_that_keeps_crashing_is_given_up() {
    finding(&check_scripted(&Scratch::new(), "--fault crash --after 1").exits(1), "skip", "castling");
}

#[test]
fn an_engine_that_does_not_start_is_not_judged() {
    check_scripted(&Scratch::new(), "--fault exit-at-start").exits(4).says("scripted exit at the start");
    let scratch = Scratch::new();
    let silent = format!("'cmd={}' 'args=--fault no-uciok'", scripted_engine().display());
    scratch.run(&format!("check {silent} --startup-timeout 0.2")).exits(4).says("no uciok");
    scratch.run("check ./missing").exits(4).says("no such file");
    scratch.run("check v3 option.Contempt=1").exits(2).says("no option `Contempt`");
}

#[test]
fn pondering_is_checked_if_it_is_declared() {
    let cases = [
        ("", "skip", "no option Ponder"),
        ("--ponder 0", "pass", "holds bestmove"),
        ("--ponder 0 --fault early-bestmove", "warn", "ends go ponder by itself"),
        ("--ponder 0 --fault ponder-for-ever", "warn", "no bestmove within"),
    ];
    side_by_side(&cases, |scratch, (flags, grade, text)| {
        let ran = check_scripted(scratch, flags).exits(0);
        assert!(finding(&ran, grade, "ponder").contains(text), "{}", ran.stdout);
    });
}
