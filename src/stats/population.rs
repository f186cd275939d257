//! What pairs would score at a given true Elo.

use libm::exp;

use super::{Counts, Model};

/// Enough imagined pairs that rounding them to whole numbers changes nothing.
const MANY: f64 = 1e10;

/// The chances of the five pair scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Population(pub(crate) [f64; 5]);

impl Population {
    /// Equal engines on a book that is neither drawish nor sharp.
    pub(crate) const TYPICAL: Self = Self([0.05, 0.24, 0.42, 0.24, 0.05]);

    /// The spread that these pairs show, with a few typical ones added so that no score is ruled out.
    pub(crate) fn like(pairs: [u64; 5]) -> Self {
        Self::normalized(std::array::from_fn(|cell| pairs[cell] as f64 + 5.0 * Self::TYPICAL.0[cell]))
    }

    fn normalized(weights: [f64; 5]) -> Self {
        let total: f64 = weights.iter().sum();
        Self(weights.map(|weight| weight / total))
    }

    pub(super) fn counts(&self) -> [u64; 5] {
        self.0.map(|chance| (chance * MANY).round() as u64)
    }

    pub(crate) fn elo(&self, model: Model) -> Option<f64> {
        let counts = Counts::pairs(self.counts());
        match model {
            Model::Normalized => counts.normalized_elo(),
            Model::Logistic => counts.elo(),
        }
    }

    /// A loss on this scale, as one in logistic Elo.
    pub(crate) fn logistic_loss(&self, loss: f64, model: Model) -> Option<f64> {
        self.at(-loss, model).elo(Model::Logistic).map(f64::abs)
    }

    /// The nearest population whose Elo is `elo`: an exponential tilt, found by bisection.
    pub(crate) fn at(&self, elo: f64, model: Model) -> Self {
        let tilted =
            |tilt: f64| Self::normalized(std::array::from_fn(|cell| self.0[cell] * exp(tilt * cell as f64)));
        let (mut low, mut high) = (-12.0, 12.0);
        for _ in 0..60 {
            let middle = (low + high) / 2.0;
            let too_strong = tilted(middle).elo(model).map_or(middle > 0.0, |reached| reached > elo);
            if too_strong { high = middle } else { low = middle }
        }
        tilted(low)
    }
}
