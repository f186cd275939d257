//! Rounds and medians.

pub fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Each contender's median figure. They take turns, so that a drift in the machine falls on all.
pub fn medians(rounds: usize, contenders: usize, mut figure: impl FnMut(usize) -> f64) -> Vec<f64> {
    let rounds: Vec<Vec<f64>> = (0..rounds).map(|_| (0..contenders).map(&mut figure).collect()).collect();
    (0..contenders).map(|place| median(rounds.iter().map(|round| round[place]))).collect()
}
