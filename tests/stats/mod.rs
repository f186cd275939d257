//! Elo figures and the sequential test.

mod figures;
mod properties;

use chess_runner::stats::{Counts, Model, Sprt};

fn counts(cells: &[u64]) -> Counts {
    match cells.try_into() {
        Ok(pairs) => Counts::pairs(pairs),
        Err(_) => Counts::games(cells.try_into().unwrap()),
    }
}

fn sprt(model: Model, elo0: f64, elo1: f64) -> Sprt {
    Sprt::with(model, elo0, elo1, 0.05, 0.05).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

fn figures(counts: &Counts) -> [Option<f64>; 6] {
    [
        counts.score(),
        counts.elo(),
        counts.elo_error(),
        counts.normalized_elo(),
        counts.normalized_elo_error(),
        counts.los(),
    ]
}
