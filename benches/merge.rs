//! The time and the memory of merging 256 parts of 1,000 games, beside those of analysing the merged games.

mod common;

use std::process::Command;

use common::RUNNER;
use common::cost::{Cost, cost};

const SHARDS: u64 = 256;
const GAMES_A_SHARD: u64 = 1000;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let runner = |line: &str| {
        let mut command = Command::new(RUNNER);
        command.args(line.split(' ')).current_dir(scratch.path());
        command
    };
    // Short searches, but games as long as real ones.
    let games = SHARDS * GAMES_A_SHARD;
    let line = format!(
        "match --engine v1 --engine v2 --nodes 8 --variant dfrc --seed 1 --games {games} --prepare --out run"
    );
    assert_eq!(runner(&line).output().unwrap().status.code(), Some(3));
    let parts: Vec<_> = (1..=SHARDS).map(|number| format!("part-{number}")).collect();
    for number in 1..=SHARDS {
        cost(&mut runner(&format!("shard run {number}/{SHARDS}")));
    }
    let merge = cost(runner("merge run").args(&parts));

    let mut rows = csv::Reader::from_path(scratch.path().join("run/games.csv")).unwrap();
    let column = rows.headers().unwrap().iter().position(|name| name == "plies").unwrap();
    let plies: Vec<u64> = rows.records().map(|row| row.unwrap()[column].parse().unwrap()).collect();
    assert_eq!(plies.len() as u64, games);
    println!("{games} games of {} plies on average", plies.iter().sum::<u64>() / games);
    let analysis = cost(&mut runner("analyze run/games.pgn"));
    for (name, Cost { wall_seconds, megabytes, .. }) in [("merge", merge), ("analyze games.pgn", analysis)] {
        println!("{name}: {wall_seconds:.1} s, {megabytes:.0} MB");
    }
    println!(
        "The merge takes {:.1} times as long (goal: under 30 s and 200 MB)",
        merge.wall_seconds / analysis.wall_seconds
    );
}
