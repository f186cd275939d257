//! `--config`: flags from a TOML file.

use crate::common::Scratch;

#[test]
fn a_config_file_means_what_its_flags_mean() {
    let scratch = Scratch::new();
    let flags =
        "--engine v2 name=new option.Hash=2 --engine v1 --nodes 90 --resign movecount=2 score=300 --games 6";
    // The record has the time and the folder.
    let figures = |line: &str| {
        let mut summary = scratch.json(line);
        summary["record"].take();
        summary
    };
    let expected = figures(&format!("match {flags} --seed 3"));
    scratch.write(
        "tables.toml",
        "\u{feff}games = 6\r\nnodes = 90\r\nseed = 1\r\nresign = { movecount = 2, score = 300 }\r\n\
         [[engine]]\r\nbuiltin = 'v2'\r\nname = 'new'\r\noption.Hash = 2\r\n[[engine]]\r\nbuiltin = 'v1'\r\n",
    );
    assert_eq!(figures("match --config tables.toml --seed 3"), expected);
    scratch.write(
        "words.toml",
        "engine = ['v2 name=new', ['v1']]\nresign = 'movecount=2 score=300'\nSeed = 3\n",
    );
    assert_eq!(figures("match --config words.toml --games 6 --nodes 90"), expected);
}

#[test]
fn a_bad_config_file_names_its_line() {
    let scratch = Scratch::new();
    for (line, cause) in [
        ("gmes = 4", "unknown key"),
        ("games = -4", "games"),
        ("tc = 8+1", "write TOML, such as"),
        ("each = 'x=1'", "x="),
        ("each = 'depth=1 --json'", "--json"),
        ("[[each]]\nname = 'x'\nnodes = 5", "not table"),
        ("engine = [['v1', { name = 'x', nodes = 5 }], 'v2']", "not table"),
        ("alpha = nan", "give a number"),
    ] {
        scratch.write("bad.toml", format!("seed = 1\n{line}\n"));
        scratch.run("match --config bad.toml").exits(2).says("bad.toml, line 2").says(cause);
    }
}

#[test]
fn flags_win_over_each_word_of_a_config_file() {
    let scratch = Scratch::new();
    scratch.write("each.toml", "games = 2\neach = 'nodes=50 depth=2'\n");
    scratch.run("match --config each.toml --nodes 300").exits(0).says("(300 nodes, depth 2)");
    scratch.run("match --config each.toml --each depth=1").exits(0).says("(50 nodes, depth 1)");
}

#[test]
fn a_pasted_no_break_space_in_a_config_file_is_named() {
    let scratch = Scratch::new();
    scratch.write("pasted.toml", "seed = 1\ngames =\u{a0}2\n");
    scratch.run("match --config pasted.toml").exits(2).says("line 2").says("no-break spaces");
}
