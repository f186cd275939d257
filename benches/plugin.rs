//! One player three ways: linked in, as a shared library, and over UCI.
//!
//! The starter plays itself on one thread. Each way takes its turn five times, and its least wall time counts.

#[path = "../tests/common/cargo.rs"]
mod cargo;
#[path = "../examples/starter/src/lib.rs"]
mod starter;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::time::Instant;

use chess_runner::{Engine, Match};

fn main() -> Result<(), chess_runner::Error> {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("starter");
    let mut build = cargo::cargo();
    build
        .args(["build", "--release", "--manifest-path", "examples/starter/Cargo.toml", "--target-dir"])
        .arg(&target);
    assert!(build.status().is_ok_and(|status| status.success()), "the starter did not build");
    let ways = [
        ("linked in", Engine::custom("starter", starter::Starter::default)),
        ("lib=", Engine::library(target.join(format!("release/{DLL_PREFIX}starter{DLL_SUFFIX}")))?),
        ("UCI", Engine::uci(target.join("release/starter"), &[])?),
    ];
    for (nodes, games) in [(100, 600), (1000, 100)] {
        let (mut seconds, mut fingerprints) = ([f64::MAX; 3], Vec::new());
        for (least, (_, engine)) in (0..15).map(|turn| (turn % 3, &ways[turn % 3])) {
            let began = Instant::now();
            let summary = Match::new(engine.clone(), engine.clone())
                .games(games)
                .nodes(nodes)
                .seed(1)
                .concurrency(1)
                .run()?;
            seconds[least] = seconds[least].min(began.elapsed().as_secs_f64());
            fingerprints.push(summary.fingerprint().map(str::to_owned));
        }
        assert!(
            fingerprints.iter().all(|other| *other == fingerprints[0]),
            "the ways played different games"
        );
        for ((name, _), time) in ways.iter().zip(seconds) {
            println!(
                "{nodes:>4} nodes, {name:<9} {:>6.0} games a second, {:.2} of linked in",
                games as f64 / time,
                seconds[0] / time
            );
        }
    }
    Ok(())
}
