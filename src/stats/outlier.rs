//! Whether one group's counts differ from the rest's, by Pearson's chi-squared test.

use statrs::distribution::{ChiSquared, ContinuousCDF};

/// The test is unsound where a cell expects fewer than this, so thin cells join their neighbours.
const LEAST_EXPECTED: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Difference {
    /// It still ranks groups whose chances are all too small for a float.
    pub(crate) statistic: f64,
    degrees_of_freedom: f64,
}

impl Difference {
    /// Of independent tables together.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            statistic: self.statistic + other.statistic,
            degrees_of_freedom: self.degrees_of_freedom + other.degrees_of_freedom,
        }
    }

    /// That of one at least this large.
    pub(crate) fn chance(self) -> f64 {
        ChiSquared::new(self.degrees_of_freedom).map_or(1.0, |distribution| distribution.sf(self.statistic))
    }
}

/// The difference between `group` and the rest of `all`, which includes it.
/// The cells are ordered. `None` if there is too little to tell.
pub(crate) fn homogeneity(group: &[u64], all: &[u64]) -> Option<Difference> {
    let share = group.iter().sum::<u64>() as f64 / all.iter().sum::<u64>() as f64;
    let is_thick = |&(_, total): &(f64, f64)| total * share.min(1.0 - share) >= LEAST_EXPECTED;
    let mut cells: Vec<(f64, f64)> = Vec::new();
    for (&own, &total) in group.iter().zip(all) {
        let thin = cells.pop_if(|cell| !is_thick(cell)).unwrap_or_default();
        cells.push((thin.0 + own as f64, thin.1 + total as f64));
    }
    if let Some(thin) = cells.pop_if(|cell| !is_thick(cell)) {
        let last = cells.last_mut()?;
        *last = (last.0 + thin.0, last.1 + thin.1);
    }
    let statistic = cells
        .iter()
        .map(|(own, total)| (own - share * total).powi(2) / (total * share * (1.0 - share)))
        .sum();
    (cells.len() > 1).then(|| Difference { statistic, degrees_of_freedom: (cells.len() - 1) as f64 })
}

/// The chance that a group with `share` of the games has `own` or more of `total` rare events.
/// Exact, since faults are mostly too few for chi-squared.
pub(crate) fn binomial_tail(own: u64, total: u64, share: f64) -> f64 {
    if own == 0 { 1.0 } else { statrs::function::beta::beta_reg(own as f64, (total - own + 1) as f64, share) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The references are scipy's `chi2_contingency` and `binom.sf`.
    #[test]
    fn matches_scipy() {
        let found = homogeneity(&[30, 50, 20], &[70, 150, 80]).unwrap();
        assert!((found.chance() - 0.068661172).abs() < 1e-6, "{found:?}");
        assert_eq!(homogeneity(&[1, 29, 50, 20, 0], &[1, 69, 150, 78, 2]), Some(found));
        assert!((binomial_tail(7, 10, 0.25) - 0.003505706787).abs() < 1e-9);
    }

    #[test]
    fn too_little_gives_no_answer() {
        for (group, all) in [([1, 2, 0], [3, 4, 1]), ([9, 50, 9], [9, 50, 9]), ([0, 0, 0], [0, 0, 0])] {
            assert_eq!(homogeneity(&group, &all), None);
        }
    }
}
