//! Result counts and the figures that need no hypothesis.

use serde::{Deserialize, Serialize};

use super::scale::{ELO_PER_UNIT, cell_margin, normal_cdf, ratio_at};

/// Standard errors on each side of a 95% interval.
pub(super) const Z_95: f64 = 1.959964;

/// What an empty cell counts as in a test, so that no result is ever impossible.
const EMPTY_CELL: f64 = 1e-3;

/// How often the first engine got each result, in pairs or in single games.
///
/// The counts of a [`Summary`](crate::Summary) whose run used an opening more than once also know
/// how often each pair happened, and their figures allow for that.
///
/// A figure that the counts do not define is `None`; none is ever NaN, infinite or `-0.0`.
///
/// ```
/// use chess_runner::stats::Counts;
///
/// let counts = Counts::pairs([5, 20, 61, 37, 17]);
/// assert_eq!(counts.game_count(), 280);
/// assert_eq!(format!("{:.1}", counts.elo().unwrap()), "51.2");
///
/// // A sweep sets no upper limit to the difference.
/// assert_eq!(Counts::games([0, 0, 10]).elo(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counts {
    cells: Cells,
    /// The bits of what each cell is worth, if that is not its count.
    effective_counts: Option<[u64; 5]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Cells {
    Pairs([u64; 5]),
    Games([u64; 3]),
}

impl Counts {
    /// Colour-swapped pairs in which the first engine took 0, ½, 1, 1½ and 2 points.
    pub const fn pairs(cells: [u64; 5]) -> Self {
        Self { cells: Cells::Pairs(cells), effective_counts: None }
    }

    /// Unpaired games: losses, draws and wins.
    pub const fn games(cells: [u64; 3]) -> Self {
        Self { cells: Cells::Games(cells), effective_counts: None }
    }

    /// These counts, with their figures taken from what [`Repeats`](super::Repeats) makes of them.
    pub(crate) fn weighed<const CELLS: usize>(self, effective_counts: Option<[f64; CELLS]>) -> Self {
        let effective_counts = effective_counts
            .filter(|effective_counts| CELLS == self.cells().len() && !self.amounts().eq(*effective_counts));
        let bits = |effective_counts: [f64; CELLS]| {
            std::array::from_fn(|cell| {
                effective_counts.get(cell).map_or(0, |effective_counts| effective_counts.to_bits())
            })
        };
        Self { effective_counts: effective_counts.map(bits), ..self }
    }

    pub(crate) fn unweighed(&self) -> Self {
        Self { effective_counts: None, ..*self }
    }

    /// How many independent pairs, or single games, these are worth.
    pub(crate) fn observations(&self) -> f64 {
        self.amounts().sum()
    }

    /// What each cell is worth.
    pub(super) fn amounts(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        let cells = self.cells().iter().enumerate();
        cells.map(|(cell, &count)| {
            self.effective_counts
                .map_or(count as f64, |effective_counts| f64::from_bits(effective_counts[cell]))
        })
    }

    /// The five or three counts, worst result first.
    pub const fn cells(&self) -> &[u64] {
        match &self.cells {
            Cells::Pairs(cells) => cells,
            Cells::Games(cells) => cells,
        }
    }

    /// Whether these are counts of pairs.
    pub const fn is_paired(&self) -> bool {
        matches!(self.cells, Cells::Pairs(_))
    }

    /// The number of games, two to a pair. It saturates at `u64::MAX`.
    pub fn game_count(&self) -> u64 {
        let cells = self.cells().iter().copied();
        let total = cells.fold(0, u64::saturating_add);
        total.saturating_mul(if self.is_paired() { 2 } else { 1 })
    }

    /// The first engine's share of the points, from 0 to 1. `None` without games.
    pub fn score(&self) -> Option<f64> {
        let (won, lost) = self.points();
        defined(won / (won + lost))
    }

    /// The logistic Elo difference. `None` without games or for a sweep.
    pub fn elo(&self) -> Option<f64> {
        let (won, lost) = self.points();
        defined(400.0 * libm::log10(won / lost))
    }

    /// Half the width of [`elo_interval`](Self::elo_interval).
    pub fn elo_error(&self) -> Option<f64> {
        self.elo_interval().map(|(low, high)| (high - low) / 2.0)
    }

    /// The 95% interval of the logistic Elo difference.
    ///
    /// `None` if all results are alike, or if the score's interval reaches 0 or 1.
    pub fn elo_interval(&self) -> Option<(f64, f64)> {
        let moments = self.varied()?;
        let reach = Z_95 * moments.standard_error();
        let elo = |margin| defined(ELO_PER_UNIT * libm::atanh(margin));
        Some((elo(moments.mean - reach)?, elo(moments.mean + reach)?))
    }

    /// The lead in units of its own spread, which makes it comparable across draw rates.
    ///
    /// `None` if all results are alike.
    pub fn normalized_elo(&self) -> Option<f64> {
        let moments = self.varied()?;
        defined(moments.mean / moments.variance.sqrt() / ratio_at(1.0, self.is_paired()))
    }

    /// Half the width of the 95% interval of [`normalized_elo`](Self::normalized_elo).
    pub fn normalized_elo_error(&self) -> Option<f64> {
        defined(Z_95 / self.varied()?.size.sqrt() / ratio_at(1.0, self.is_paired()))
    }

    /// The likelihood of superiority, from 0 to 1. `None` if all results are alike.
    pub fn los(&self) -> Option<f64> {
        let moments = self.varied()?;
        defined(normal_cdf(moments.mean / moments.standard_error()))
    }

    /// The counts as a test sees them, with no cell empty.
    pub(super) fn weights(&self) -> impl Iterator<Item = f64> + Clone {
        self.amounts().map(|amount| amount.max(EMPTY_CELL))
    }

    /// Half points won and lost.
    fn points(&self) -> (f64, f64) {
        let most = self.cells().len() - 1;
        let add = |(won, lost), (halves, amount): (usize, f64)| {
            (won + amount * halves as f64, lost + amount * (most - halves) as f64)
        };
        self.amounts().enumerate().fold((0.0, 0.0), add)
    }

    /// The moments of the margin, if at least two different results occurred.
    pub(super) fn varied(&self) -> Option<Moments> {
        let kinds = self.cells().iter().filter(|&&count| count > 0).count();
        (kinds > 1).then(|| Moments::of(self.amounts()))
    }
}

/// The size of a sample, and the mean and variance of its margins.
pub(super) struct Moments {
    pub size: f64,
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    pub fn of(weights: impl Iterator<Item = f64> + Clone) -> Self {
        let cells = weights.clone().count();
        let size: f64 = weights.clone().sum();
        let average = |value: &dyn Fn(f64) -> f64| {
            let terms = weights.clone().enumerate();
            let terms = terms.map(|(index, weight)| weight * value(cell_margin(index, cells)));
            terms.sum::<f64>() / size
        };
        let mean = average(&|margin| margin);
        let variance = average(&|margin| (margin - mean) * (margin - mean));
        Self { size, mean, variance }
    }

    fn standard_error(&self) -> f64 {
        (self.variance / self.size).sqrt()
    }
}

/// Keeps a finite figure; adding zero turns `-0.0` into `0.0`.
fn defined(figure: f64) -> Option<f64> {
    figure.is_finite().then_some(figure + 0.0)
}
