//! Flags that are read, refused and translated.

use super::{THIRD, TWO, lines_with, mates, schedule, write_book};
use crate::common::Scratch;

#[test]
fn reads_the_spellings_of_cutechess() {
    assert_eq!(schedule("-games 4 -repeat 2 -each proto=uci", "policy=default plies=-1"), "ab1 ba1 ab2 ba2");
    assert_eq!(schedule("-rounds 1 -games 3 -tournament round-robin", ""), "ab1 ba2 ab3");
    let scratch = Scratch::new();
    let ran = scratch.run(&format!("{} -output format=cutechess -pgnout out.pgn min fi", mates())).exits(0);
    assert_eq!(
        lines_with(&ran, &["Score of", "Ptnml"]),
        ["Score of a vs b: 0 - 1 - 0  [0.000] 1", "Score of a vs b: 1 - 1 - 0  [0.500] 2"]
    );
    assert!(scratch.read("out.pgn").ends_with("\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n"));
}

#[test]
fn refuses_by_name_what_it_cannot_honour() {
    for (flags, name) in [
        ("-config file=config.json", "-config"),
        ("-show-latency", "-show-latency"),
        ("-each proto=xboard", "proto=xboard"),
        ("-each ponder", "ponder"),
        ("-each whitepov=true", "whitepov"),
        ("-variant atomic", "atomic"),
        ("-tournament knockout", "knockout"),
        ("-sprt elo0=0 elo1=5 model=bayesian", "bayesian"),
        ("-log file=x.log compress=true", "compress"),
        ("-pgnout file=x.pgn colour=red", "colour"),
        ("-rounds 3 -games 3", "-games"),
        ("-each tc=10 st=1", "both tc= and st="),
        ("-each args=x arg=y", "both args= and arg="),
        ("-rounds many", "many"),
        ("-concurrency 4000", "-force-concurrency"),
        ("-openings file=gone.epd format=epd", "gone.epd"),
        ("-tb nowhere", "nowhere"),
    ] {
        assert_eq!(Scratch::new().run(&format!("{TWO} {flags}")).exits(2).says(name).stdout, "");
    }
}

#[test]
fn a_flag_given_twice_keeps_its_earlier_words() {
    let twice = "-draw movecount=3 score=200 -openings order=random -draw movenumber=30 -openings file=b.epd";
    let ran = Scratch::new().run(&format!("translate {TWO} {twice}")).exits(0);
    ran.prints("--draw movenumber=30 movecount=3 score=200").prints("--order random");
}

#[test]
fn a_note_says_what_the_line_left_open() {
    let scratch = Scratch::new();
    let translated = |flags| scratch.run(&format!("translate {TWO} {flags}")).exits(0);
    translated("-sprt elo0=0 elo1=5").says("model=logistic");
    translated("-games 7").says("8 games in all");
    translated("-ucinewgame-ms 100 -event mine").prints("-ucinewgame-ms").prints("-event");
    assert_eq!(translated("-sprt elo0=0 elo1=5 model=normalized -games 2 -rounds 9").stderr, "");
    scratch.run("--compliance ./engine").exits(2).says("runner check");

    write_book(&scratch, 50);
    let line = format!("{TWO} -rounds 5 -maxmoves 1 -openings file=b.epd order=random");
    let first = scratch.run(&format!("{line} -epdout first.epd")).exits(0).stderr;
    let seed = first.split_whitespace().skip_while(|&word| word != "-srand").nth(1).unwrap();
    scratch.run(&format!("{line} -srand {seed} -epdout again.epd")).exits(0);
    assert_eq!(scratch.read("again.epd"), scratch.read("first.epd"));
}

#[test]
fn errors_name_the_flags_of_the_dialect() {
    let scratch = Scratch::new();
    scratch.write("bad.epd", "rnbqkbnr/pppppppp/8 w KQkq -");
    scratch.write("frc.epd", "nrbkqbrn/pppppppp/8/8/8/8/PPPPPPPP/NRBKQBRN w KQkq -");
    let names = |line: String, name: &str| {
        let ran = scratch.run(&line).exits(2).says(name);
        assert!(!ran.stderr.contains("--"), "{}", ran.stderr);
    };
    for (flags, name) in [
        ("-draw movecount=-1", "-draw: movecount="),
        ("-resign score=high", "-resign: score=high"),
        ("-startup-ms 0", "-startup-ms"),
        ("-openings file=frc.epd start=0", "-openings start="),
        ("-openings file=frc.epd plies=x", "-openings: plies=x"),
        ("-sprt elo0=x elo1=5", "-sprt elo0="),
        ("-sprt elo0=0 elo1=5 alpha=x", "-sprt alpha="),
        ("-tb . -tbpieces 2", "-tbpieces"),
        ("-concurrency 999999 -force-concurrency", "-concurrency"),
    ] {
        names(format!("{TWO} {flags}"), name);
        names(format!("translate {TWO} {flags}"), name);
    }
    names(format!("{TWO} -openings file=bad.epd"), "bad.epd, line 1");
    names(format!("{TWO} -openings file=frc.epd"), "-variant fischerandom");
}

#[test]
fn each_flag_in_the_help_is_known() {
    let scratch = Scratch::new();
    let help = scratch.run("-help").exits(0).stdout;
    let flags: Vec<&str> = help.split_whitespace().filter(|word| word.starts_with('-')).collect();
    assert!(flags.len() > 40, "{help}");
    for flag in flags.into_iter().filter(|&flag| flag != "--help`") {
        assert!(!scratch.run(flag).stderr.contains("does not support"), "{flag}");
    }
}

#[test]
fn a_flag_that_does_nothing_is_named() {
    let ran = Scratch::new().run(&format!("translate {TWO} -seeds 3 -tbpieces 5 -crc32 pgn=true"));
    ran.exits(0).says("-seeds does nothing").says("without -tb").says("-crc32 does nothing");
}

#[test]
fn a_translation_runs_in_a_shell() {
    for (third, games) in [("", 4), (THIRD, 12), (&format!("{THIRD} -tournament gauntlet"), 8)] {
        let scratch = Scratch::new();
        let flags = format!("{TWO} {third} -srand 1 -maxmoves 5 -resign score=900 -epdout file=end.epd");
        let ran = scratch.run(&format!("translate fastchess {flags}")).exits(0).prints("\n# - -epdout");
        let script = format!("runner() {{ \"$0\" \"$@\" --out run; }}\n{}", ran.stdout);
        scratch.shell(&script).exits(0);
        assert_eq!(scratch.rows("run").len(), games);
    }
}
