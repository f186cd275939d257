//! Who plays whom on which opening.

use super::{THIRD, TWO, schedule};
use crate::common::Scratch;

#[test]
fn schedules_are_those_of_fastchess() {
    for (flags, games) in [
        ("", "ab1 ba1 ab2 ba2"),
        ("-rounds 3 -games 1", "ab1 ba2 ab3"),
        ("-rounds 1 -games 1 -repeat", "ab1 ba1"),
        ("-repeat -games 1 -rounds 3", "ab1 ba2 ab3"),
        ("-rounds 2 -games 3", "ab1 ba1 ab2 ba2 ab3 ba3"),
        ("-noswap", "ab1 ab1 ab2 ab2"),
        ("-reverse", "ba1 ab1 ba2 ab2"),
        (&format!("{THIRD} -games 1 -tournament gauntlet"), "ab1 ca2 ab1 ca2"),
        (&format!("{THIRD} -rounds 1"), "ab1 ba1 ac1 ca1 bc1 cb1"),
    ] {
        assert_eq!(schedule(flags, ""), games, "{flags}");
    }
}

#[test]
fn each_encounter_of_a_tournament_is_a_round() {
    let scratch = Scratch::new();
    scratch.run(&format!("{TWO} {THIRD} -rounds 1 -maxmoves 1 -pgnout out.pgn")).exits(0);
    let pgn = scratch.read("out.pgn");
    let rounds: String = pgn.lines().filter_map(|line| line.strip_prefix("[Round \"")?.get(..1)).collect();
    assert_eq!(rounds, "112233");
}

/// The order is the one that fastchess 1.8.2 played.
#[test]
fn a_seed_shuffles_as_in_fastchess() {
    let games = schedule("-rounds 8 -games 1 -srand 42", "order=random start=3");
    assert_eq!(games, "ab3 ba6 ab1 ba2 ab5 ba7 ab4 ba3");
}
