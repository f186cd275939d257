//! The share of self-play's CPU time that is search, and its memory as the data grows.
//!
//! A run at one node a move does all that a real run does but search. Its whole CPU time is taken
//! for overhead, so the share is a lower bound, and other work on the machine does not raise it.

mod common;

use std::process::Command;

use common::RUNNER;
use common::cost::{Cost, cost};

struct Measured {
    cost: Cost,
    games: f64,
    positions: f64,
}

fn self_play(nodes: u64, positions: u64) -> Measured {
    let scratch = tempfile::tempdir().unwrap();
    let run = scratch.path().join("run");
    let flags = format!(
        "selfplay --engine v3 --seed 1 --concurrency 2 --nodes {nodes} --positions {positions} --out"
    );
    let cost = cost(Command::new(RUNNER).args(flags.split(' ')).arg(&run));
    let summary: serde_json::Value =
        serde_json::from_slice(&std::fs::read(run.join("summary.json")).unwrap()).unwrap();
    let [games, positions] = ["games", "positions"].map(|field| summary[field].as_f64().unwrap());
    Measured { cost, games, positions }
}

fn main() {
    let [small, large] = [100_000, 1_000_000].map(|positions| self_play(1, positions));
    for Measured { cost, games, positions } in [&small, &large] {
        println!("{positions:>7} positions from {games:>5} starts: {:.1} MB", cost.megabytes);
    }
    for (nodes, positions) in [(1200, 10_000), (5000, 4000)] {
        let real = self_play(nodes, positions);
        // The overhead may go with the games or with the moves; the worse is taken.
        let scale = (real.games / large.games).max(real.positions / large.positions);
        println!(
            "v3 at {nodes} nodes: {:.0} positions a CPU second, at least {:.1}% of it in search (goal: 95%)",
            real.positions / real.cost.seconds,
            100.0 * (1.0 - scale * large.cost.seconds / real.cost.seconds)
        );
    }
}
