//! How the results of different pairings move together when they share an opening.
//!
//! Close versions play much the same games against a third engine, and those games are then less
//! evidence than their number suggests.

use std::collections::BTreeMap;

/// A round is cut into parts of this many pairings, which is all of twelve engines'.
const LONGEST_ROUND: usize = 66;
/// Bounds the memory for a field of hundreds.
const MOST_COUPLES: usize = 1 << 18;

/// Two engines, the lower first.
type Engines = [usize; 2];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    rounds: f64,
    sums: [f64; 2],
    products: f64,
}

impl Moments {
    /// The summed products of the two pairings' points less those expected of a pair.
    pub(super) fn scatter(&self, [one, other]: [f64; 2]) -> f64 {
        self.products - one * self.sums[1] - other * self.sums[0] + self.rounds * one * other
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rounds {
    opening: Option<u64>,
    current: Vec<(Engines, f64)>,
    pub(super) couples: BTreeMap<[Engines; 2], Moments>,
}

impl Rounds {
    /// Takes pairs in playing order, with the points of the lower engine.
    pub(crate) fn add(&mut self, opening: Option<u64>, engines: Engines, points: f64) {
        let goes_on = opening.is_some() && opening == self.opening && self.current.len() < LONGEST_ROUND;
        if !goes_on || self.current.iter().any(|(known, _)| *known == engines) {
            self.current.clear();
        }
        for &(earlier, its_points) in &self.current {
            if self.couples.len() < MOST_COUPLES || self.couples.contains_key(&[earlier, engines]) {
                let moments = self.couples.entry([earlier, engines]).or_default();
                moments.rounds += 1.0;
                moments.sums = [moments.sums[0] + its_points, moments.sums[1] + points];
                moments.products += its_points * points;
            }
        }
        self.opening = opening;
        self.current.push((engines, points));
    }
}
