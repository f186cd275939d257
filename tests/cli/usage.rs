//! Flags that are refused, and the commands that only print a figure.

use crate::common::{START, Scratch};

#[test]
fn bad_usage_plays_nothing() {
    let scratch = Scratch::new();
    scratch.write("bad.epd", format!("{START}\n8/8/8 w - -\n"));
    scratch.write("lines.txt", "e2e4 e7e5\nd2d4 d7d5\n");
    scratch.write("commands.txt", format!("startpos\n{START}\n"));
    for (flags, cause) in [
        ("--engine v9 --engine v1", "v9"),
        ("--engine v1", "two engines"),
        ("--each option.Hash=0", "Hash"),
        ("--each colour=red", "colour="),
        ("--each nodes=0", "at least 1"),
        ("--sprt 5,0", "elo"),
        ("--alpha 0.1", "--sprt"),
        ("--tc fast", "8+0.08"),
        ("--draw movecount=4", "score="),
        ("--openings bad.epd", "bad.epd, line 2"),
        ("--openings lines.txt", "lines.txt, line 2"),
        ("--openings commands.txt", "commands.txt, line 1"),
    ] {
        scratch.run(&format!("match {flags}")).exits(2).says(cause);
    }
    assert!(!scratch.path("results").exists());
}

#[test]
fn stats_perft_and_bench_print_their_figures() {
    let scratch = Scratch::new();
    let stats = scratch.json("stats --counts 0,50,395,52,0 --sprt -5,0");
    assert!((stats["sprt"]["llr"].as_f64().unwrap() - 0.192_796).abs() < 1e-5);
    assert!(scratch.json("stats --counts 0,0,0,0,9")["elo"].is_null());
    assert!(scratch.json("stats --counts 3,5,4")["pentanomial"].is_null());
    scratch.run("stats --counts 1,2,3,4").exits(2);
    scratch.run("stats --counts 10,,20,,30").exits(2);
    assert!(scratch.run("perft 3 --divide").exits(0).prints("e2e4 600").stdout.ends_with("nodes 8902\n"));
    scratch.run("bench v1").exits(0).prints(" nps");
}

#[test]
fn another_tools_word_gets_ours() {
    let scratch = Scratch::new();
    for (line, tip) in [
        ("datagen --games 5", "`runner selfplay`"),
        ("sprt", "`runner match --base main --sprt 0,5`"),
        ("match --rounds 50", "--games 100"),
        ("gate --rounds=50", "--games 100"),
        ("submit match --rounds", "--games N"),
        ("match --book a.epd", "--openings FILE"),
        ("match --gauntlet", "is for tournament"),
        ("match --gmes 2", "'--games'"),
    ] {
        scratch.run(line).exits(2).says(tip);
    }
}

#[test]
fn the_short_help_is_one_screen_and_the_long_one_has_the_rest() {
    let scratch = Scratch::new();
    let short = scratch.run("match --games 2 -h").exits(0).prints("--sprt").stdout;
    assert!(short.lines().count() < 24 && !short.contains("--syzygy"), "{short}");
    scratch.run("match --help").exits(0).prints("--syzygy-pieces").prints("--preset");
}
