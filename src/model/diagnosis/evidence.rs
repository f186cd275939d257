//! The chance that a difference between two engines is luck.

use serde::{Deserialize, Serialize};
use statrs::function::beta::beta_reg;
use statrs::function::erf::erfc;

/// A merely weaker engine is not equally much weaker everywhere, so the log-odds of a loss in one kind of
/// game must exceed this multiple of those in the others.
const USUAL_SPREAD: f64 = 1.5;

/// The mean of one number from each pair of games.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Mean {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Mean {
    /// Adds the mean of a pair's values, if it has any.
    pub(super) fn add(&mut self, values: impl Iterator<Item = f64>) {
        let (games, sum) = values.fold((0.0, 0.0), |(games, sum), value| (games + 1.0, sum + value));
        if games > 0.0 {
            let value = sum / games;
            *self = Self {
                count: self.count + 1.0,
                sum: self.sum + value,
                squares: self.squares + value * value,
            };
        }
    }

    /// The first engine's numbers are stored, and the second's are their negatives.
    pub(super) fn of_engine(self, engine: usize) -> Self {
        Self { sum: if engine == 0 { self.sum } else { -self.sum }, ..self }
    }

    pub(super) fn get(self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    /// The chance of a mean this far below `bound`, if the true one were not below it: Student's test.
    pub(super) fn chance_below(self, bound: f64) -> f64 {
        let (gap, freedom) = (bound - self.get(), self.count - 1.0);
        if gap < 1e-9 || freedom < 1.0 {
            return 1.0;
        }
        let spread = (self.squares - self.sum * self.get()).max(0.0);
        let share = spread / (spread + self.count * gap * gap);
        // Values that are all alike have no spread, and are still only so many tosses of a coin.
        (0.5 * beta_reg(freedom / 2.0, 0.5, share)).max(0.5_f64.powf(self.count))
    }
}

/// The chance that an engine does this badly `here`, if it is no worse there than `elsewhere` would explain.
/// Each is its own setbacks, then its opponent's. This is a one-sided likelihood-ratio test.
pub(super) fn chance_of_standing_out(here: [u64; 2], elsewhere: [u64; 2]) -> f64 {
    // Half a game is conceded, since counts are whole and may be small.
    let here = [here[0] as f64 - 0.5, here[1] as f64 + 0.5];
    let elsewhere = elsewhere.map(|games| games as f64 + 0.5);
    let log_odds = |[own, other]: [f64; 2]| (own / other).ln();
    if here[0] <= here[1] || log_odds(here) <= USUAL_SPREAD * log_odds(elsewhere) {
        return 1.0;
    }
    let likelihood =
        |[own, other]: [f64; 2], odds: f64| -own * (-odds).exp().ln_1p() - other * odds.exp().ln_1p();
    let shortfall = |counts, odds| likelihood(counts, log_odds(counts)) - likelihood(counts, odds);
    let if_explained = |odds: f64| shortfall(here, USUAL_SPREAD * odds) + shortfall(elsewhere, odds);
    // It is convex, and least between the two estimates.
    let (mut low, mut high) = (log_odds(elsewhere), log_odds(here) / USUAL_SPREAD);
    for _ in 0..40 {
        let third = (high - low) / 3.0;
        if if_explained(low + third) < if_explained(high - third) { high -= third } else { low += third }
    }
    0.5 * erfc(if_explained(low).min(shortfall(here, 0.0)).max(0.0).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reference is the closed form of Student's distribution with six degrees of freedom.
    #[test]
    fn a_mean_is_judged_by_students_test() {
        let mut mean = Mean::default();
        [-1.0, -2.0, 0.5, -0.5, 1.0, -3.0, -1.0].into_iter().for_each(|value| mean.add([value].into_iter()));
        assert!((mean.chance_below(0.0) - 0.0751910).abs() < 1e-6);
        assert_eq!(mean.of_engine(1).chance_below(0.0), 1.0);
    }

    #[test]
    fn losing_as_often_as_elsewhere_does_not_stand_out() {
        assert_eq!(chance_of_standing_out([3000, 1000], [6000, 2000]), 1.0);
        assert!(chance_of_standing_out([300, 100], [200, 200]) < 1e-6);
        // Doing well elsewhere does not make an even score a weakness.
        assert!(chance_of_standing_out([105, 100], [100, 900]) > 0.3);
        // Six tosses of a coin fall alike once in 64 times.
        assert!((0.01..0.03).contains(&chance_of_standing_out([6, 0], [5000, 5000])));
    }
}
