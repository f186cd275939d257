//! What `runner book generate` puts in a suite.

use std::collections::HashSet;

use crate::common::{Ran, Scratch};

/// The flags given here replace those of a small, quick suite.
fn generate(flags: &str) -> Ran {
    let defaults =
        ["--count 40", "--random-plies 4", "--window 60", "--nodes 300", "--seed 7", "--concurrency 2"];
    let kept = defaults.into_iter().filter(|default| !flags.contains(default.split(' ').next().unwrap()));
    Scratch::new().run(&format!("book generate {} {flags}", kept.collect::<Vec<_>>().join(" ")))
}

fn suite(flags: &str) -> Vec<String> {
    generate(flags).exits(0).stdout.lines().map(str::to_owned).collect()
}

#[test]
fn the_seed_decides_the_suite_and_the_threads_do_not() {
    for variant in ["standard", "chess960"] {
        let suite = |flags| suite(&format!("--variant {variant} {flags}"));
        let one = suite("--concurrency 1");
        assert_eq!(one.len(), 40);
        assert_eq!(one, suite("--concurrency 7"));
        assert_eq!(one[..5], suite("--count 5"));
        assert_ne!(one, suite("--seed 8"));
    }
}

#[test]
fn the_window_is_from_whites_side_whoever_moves() {
    let pieces = |fen: &str, is_side: fn(&char) -> bool| {
        fen.chars().take_while(|&letter| letter != ' ').filter(is_side).count() as i32
    };
    for plies in [13, 14] {
        let ahead = suite(&format!("--random-plies {plies} --window 250,2000"));
        let lead =
            |fen: &String| pieces(fen, char::is_ascii_uppercase) - pieces(fen, char::is_ascii_lowercase);
        assert!(ahead.iter().map(lead).sum::<i32>() > 0);
    }
}

#[test]
fn positions_never_repeat_so_they_can_run_out() {
    let first_moves = "--random-plies 1 --window 999";
    assert_eq!(HashSet::<String>::from_iter(suite(&format!("{first_moves} --count 20"))).len(), 20);
    generate(&format!("{first_moves} --count 21")).exits(2).says("only 20 of 21").says("--random-plies");
}

#[test]
fn only_double_chess960_has_unlike_back_ranks() {
    let is_mirrored = |fen: &String| fen[..8].eq_ignore_ascii_case(&fen[35..43]);
    for (variant, are_all_mirrored) in [("chess960", true), ("dfrc", false)] {
        let starts = suite(&format!("--variant {variant} --random-plies 0"));
        assert_eq!(starts.iter().all(is_mirrored), are_all_mirrored);
    }
}

#[test]
fn an_impossible_window_is_an_error() {
    generate("--window 5000,6000").exits(2).says("only 0 of 40").says("outside the window");
}
