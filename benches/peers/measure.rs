//! Rounds and medians.

use std::process::Command;

/// Each contender's median figure. They take turns, so that a drift in the machine falls on all.
pub fn medians(rounds: usize, contenders: usize, mut figure: impl FnMut(usize) -> f64) -> Vec<f64> {
    let rounds: Vec<Vec<f64>> = (0..rounds).map(|_| (0..contenders).map(&mut figure).collect()).collect();
    let median = |place: usize| {
        let mut figures: Vec<f64> = rounds.iter().map(|round| round[place]).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    (0..contenders).map(median).collect()
}

/// Without what cargo sets for a benchmark, which would make build scripts run again.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo
}
