//! Timing whole processes.

use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_megabytes: f64,
}

/// Runs the command, which must succeed, and takes its wall-clock time.
pub fn cost(command: &mut Command) -> Cost {
    let began = Instant::now();
    let id = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().id()
        as libc::pid_t;
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, and both pointers outlive the call.
    let (ended, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(id, &raw mut status, 0, &raw mut usage), usage)
    };
    assert_eq!((ended, status), (id, 0), "{command:?} failed");
    Cost { seconds: began.elapsed().as_secs_f64(), peak_megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6 }
}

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
