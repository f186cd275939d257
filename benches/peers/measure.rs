//! Rounds, medians and spreads.

use std::fmt;

pub fn median(figures: impl Iterator<Item = f64>) -> f64 {
    Spread::of(figures).median
}

/// Each contender's results, by round. They take turns, so that a drift in the machine falls on all.
pub fn rounds<T>(rounds: usize, contenders: usize, mut measure: impl FnMut(usize) -> T) -> Vec<Vec<T>> {
    let mut results: Vec<Vec<T>> = (0..contenders).map(|_| Vec::new()).collect();
    for turn in 0..rounds * contenders {
        results[turn % contenders].push(measure(turn % contenders));
    }
    results
}

/// Each contender's median figure.
pub fn medians(count: usize, contenders: usize, figure: impl FnMut(usize) -> f64) -> Vec<f64> {
    rounds(count, contenders, figure).into_iter().map(|figures| median(figures.into_iter())).collect()
}

pub struct Spread {
    pub median: f64,
    lowest: f64,
    highest: f64,
}

impl Spread {
    pub fn of(figures: impl Iterator<Item = f64>) -> Self {
        let mut figures: Vec<f64> = figures.collect();
        figures.sort_by(f64::total_cmp);
        Self { median: figures[figures.len() / 2], lowest: figures[0], highest: figures[figures.len() - 1] }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { median, lowest, highest } = self;
        let places = if *median < 50.0 { 2 } else { 0 };
        write!(out, "{median:.places$} ({lowest:.places$} to {highest:.places$})")
    }
}
