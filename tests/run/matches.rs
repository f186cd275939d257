//! `runner match` with built-in engines, as users run it.

use rustix::process::Signal;

use crate::common::audit::audit;
use crate::common::{Scratch, figures};

#[test]
fn one_seed_gives_one_result_at_any_concurrency() {
    let scratch = Scratch::new();
    let run = |concurrency, seed| {
        figures(
            scratch.json(&format!("match --nodes 300 --sprt 0,40 --concurrency {concurrency} --seed {seed}")),
        )
    };
    let first = run(1, 5);
    assert_eq!(first["sprt"]["verdict"], "H1");
    assert_eq!(first, run(2, 5));
    assert_eq!(first, run(16, 5));
    assert_ne!(first["fingerprint"], run(2, 6)["fingerprint"]);
}

#[test]
fn the_exit_code_is_the_verdict() {
    let scratch = Scratch::new();
    let test = "--nodes 100 --seed 1 --sprt -50,50";
    scratch
        .run(&format!("match --engine v3 --engine random {test}"))
        .exits(0)
        .prints("Passed (H1 accepted): ");
    scratch.run(&format!("match --engine random --engine v3 {test}")).exits(1).prints("H0 accepted");
    scratch.run(&format!("match {test} --games 2")).exits(3).prints("inconclusive");
}

#[test]
fn ctrl_c_keeps_the_whole_pairs_of_an_endless_run() {
    let scratch = Scratch::new();
    let running = scratch.spawn("match --games 1000000000 --nodes 100 --out run --json");
    scratch.await_games("run", 4);
    running.signal(Signal::INT);
    assert_eq!(running.wait().exits(130).json(), audit(&scratch.path("run")));
}
