//! What pairs are worth when openings are played more than once.
//!
//! Within an opening, each pair weighs as often as it happened. Dropping the repeats would give a
//! rare crash as much weight as the usual result. The sample is then worth no more than its distinct
//! pairs, and less if the results depend on the opening.

use std::collections::HashMap;

use super::counts::Moments;
use super::scale::cell_margin;

/// The results of two engines on `CELLS` scores, by opening.
#[derive(Clone, Debug)]
pub(crate) struct Repeats<const CELLS: usize> {
    /// Results whose opening is unknown share one entry.
    openings: HashMap<Option<u32>, [u32; CELLS]>,
    distinct: u64,
    /// Repeats included.
    results: [u64; CELLS],
    /// Each score's share of an opening's results, summed over the openings.
    shares: [f64; CELLS],
    /// At `[j][k]`, the sum over the openings of `results^j * mean^k`.
    powers: [[f64; 3]; 3],
}

impl<const CELLS: usize> Default for Repeats<CELLS> {
    fn default() -> Self {
        let (openings, distinct, powers) = Default::default();
        Self { openings, distinct, results: [0; CELLS], shares: [0.0; CELLS], powers }
    }
}

impl<const CELLS: usize> Repeats<CELLS> {
    /// A repeat under a new opening is ignored: that is a line which the book has twice.
    pub(crate) fn add(&mut self, opening: Option<u64>, cell: usize, is_distinct: bool) {
        let opening = opening.and_then(|number| number.try_into().ok());
        if !is_distinct && !self.openings.contains_key(&opening) {
            return;
        }
        let counts = self.openings.entry(opening).or_insert([0; CELLS]);
        let before = *counts;
        counts[cell] = counts[cell].saturating_add(1);
        let after = *counts;
        self.sum_up(before, -1.0);
        self.sum_up(after, 1.0);
        self.results[cell] += 1;
        self.distinct += u64::from(is_distinct);
    }

    fn sum_up(&mut self, counts: [u32; CELLS], sign: f64) {
        let size: f64 = counts.into_iter().map(f64::from).sum();
        if size == 0.0 {
            return;
        }
        let mut mean = 0.0;
        for (cell, count) in counts.into_iter().enumerate() {
            let share = f64::from(count) / size;
            self.shares[cell] += sign * share;
            mean += share * cell_margin(cell, CELLS);
        }
        for (sums, size) in self.powers.iter_mut().zip([1.0, size, size * size]) {
            sums.iter_mut().zip([1.0, mean, mean * mean]).for_each(|(sum, mean)| *sum += sign * size * mean);
        }
    }

    /// The openings that are known to have been played.
    pub(crate) fn openings(&self) -> u64 {
        self.openings.len() as u64 - u64::from(self.openings.contains_key(&None))
    }

    /// The counts that the statistics use. `None` if no opening was played twice.
    pub(crate) fn weighed(&self) -> Option<[f64; CELLS]> {
        let (openings, distinct) = (self.openings.len() as f64, self.distinct as f64);
        let reuses = self.results.iter().sum::<u64>() as f64 - openings;
        if reuses == 0.0 {
            return None;
        }
        // An opening weighs 1, and this much more for each further use. So where games only repeat, every
        // opening weighs the same, and where they never do, every pair.
        let novelty = (distinct - openings) / reuses;
        let counts: [f64; CELLS] = std::array::from_fn(|cell| {
            (1.0 - novelty) * self.shares[cell] + novelty * self.results[cell] as f64
        });
        let Moments { mean, variance, .. } = Moments::of(counts.into_iter());
        let factors = [(1.0 - novelty) * (1.0 - novelty), 2.0 * (1.0 - novelty) * novelty, novelty * novelty];
        let squares = |[ones, means, squares]: [f64; 3]| squares - 2.0 * mean * means + mean * mean * ones;
        let scatter: f64 =
            factors.into_iter().zip(self.powers).map(|(factor, sums)| factor * squares(sums)).sum();
        // The variance of the mean, with each opening as one observation.
        let by_opening = scatter / (distinct * distinct) * openings / (openings - 1.0);
        let can_tell = openings > 1.0 && variance > 1e-12 && by_opening > 0.0;
        let effective = if can_tell { (variance / by_opening).clamp(openings, distinct) } else { distinct };
        Some(counts.map(|count| count * (effective / distinct)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::base::Rng;
    use crate::stats::simulation::draw;
    use crate::stats::{Counts, Population, Sprt, StopRule, Verdict};

    const BOOK: Population = Population([0.08, 0.2, 0.34, 0.26, 0.12]);

    fn mean(chances: [f64; 5]) -> f64 {
        Moments::of(chances.into_iter()).mean
    }

    /// An opening has a usual pair. In a share of its uses, the pair is a new one with these chances.
    struct Engines {
        new_share: f64,
        new_pairs: [f64; 5],
    }

    const CRASHING: Engines = Engines { new_share: 0.055, new_pairs: [0.4, 0.25, 0.35, 0.0, 0.0] };

    impl Engines {
        /// Calls `goes_on` with the counts after each pair, and returns the last.
        fn play(
            &self,
            openings: u64,
            pairs: u64,
            rng: &mut Rng,
            mut goes_on: impl FnMut(&Counts) -> bool,
        ) -> Counts {
            let usual: Vec<usize> = (0..openings).map(|_| draw(&BOOK.0, rng)).collect();
            let (mut repeats, mut distinct, mut seen) = (Repeats::<5>::default(), [0; 5], HashSet::new());
            let mut counts = Counts::pairs(distinct);
            for opening in (0..openings).cycle().take(pairs as usize) {
                let is_new = draw(&[self.new_share, 1.0], rng) == 0;
                let cell = if is_new { draw(&self.new_pairs, rng) } else { usual[opening as usize] };
                let is_distinct = is_new || seen.insert(opening);
                distinct[cell] += u64::from(is_distinct);
                repeats.add(Some(opening), cell, is_distinct);
                counts = Counts::pairs(distinct).weighed(repeats.weighed());
                if !goes_on(&counts) {
                    break;
                }
            }
            counts
        }

        fn true_elo(&self) -> f64 {
            let margin = (1.0 - self.new_share) * mean(BOOK.0) + self.new_share * mean(self.new_pairs);
            400.0 * ((1.0 + margin) / (1.0 - margin)).log10()
        }
    }

    #[test]
    fn the_estimate_is_unbiased_and_its_interval_covers() {
        const RUNS: u32 = 2000;
        let seldom = Engines { new_share: 0.2, new_pairs: BOOK.0 };
        let never_repeating = Engines { new_share: 1.0, new_pairs: BOOK.0 };
        for (name, engines, openings, pairs) in [
            ("rare crashes", &CRASHING, 40, 800),
            ("rare crashes, a part pass", &CRASHING, 100, 250),
            ("seldom varying", &seldom, 40, 400),
            ("never repeating", &never_repeating, 40, 400),
        ] {
            let (truth, rng) = (engines.true_elo(), &mut Rng::new(1));
            let (mut bias, mut distinct_bias, mut covered) = (0.0, 0.0, 0);
            for _ in 0..RUNS {
                let counts = engines.play(openings, pairs, rng, |_| true);
                let (low, high) = counts.elo_interval().unwrap();
                bias += (counts.elo().unwrap() - truth) / f64::from(RUNS);
                distinct_bias += (counts.unweighed().elo().unwrap() - truth) / f64::from(RUNS);
                covered += u32::from((low..=high).contains(&truth));
            }
            let coverage = f64::from(covered) / f64::from(RUNS);
            println!(
                "{name}: bias {bias:+.1} Elo ({distinct_bias:+.1} from distinct pairs), coverage {coverage}"
            );
            assert!(bias.abs() < 2.0 && (0.93..0.975).contains(&coverage), "{name}");
        }
    }

    #[test]
    fn rare_crashes_do_not_decide_a_test() {
        let rule = StopRule::new(Sprt::new(-40.0, 0.0).unwrap());
        let wrongly_failed = |seen_as: fn(&Counts) -> Counts| {
            let (verdict, rng) = (|counts: &Counts| rule.decide(&seen_as(counts)).verdict, &mut Rng::new(2));
            let mut play = || CRASHING.play(40, 800, rng, |counts| verdict(counts) == Verdict::Inconclusive);
            (0..100).filter(|_| verdict(&play()) == Verdict::H0).count()
        };
        assert!(CRASHING.true_elo() > 0.0);
        assert!(wrongly_failed(|counts| *counts) <= 2 && wrongly_failed(Counts::unweighed) > 10);
    }

    #[test]
    fn mere_repeats_change_no_figure() {
        let engines = Engines { new_share: 0.0, new_pairs: BOOK.0 };
        let [once, again] = [30, 107].map(|pairs| engines.play(30, pairs, &mut Rng::new(3), |_| true));
        assert_eq!(once, again);
    }

    #[test]
    fn the_error_widens_only_if_results_depend_on_the_opening() {
        let effective = |cell: fn(u64) -> usize| {
            let mut repeats = Repeats::<5>::default();
            (0..40).for_each(|pair| repeats.add(Some(pair % 2), cell(pair), true));
            repeats.weighed().unwrap().iter().sum::<f64>()
        };
        assert_eq!(effective(|pair| (pair / 2 % 5) as usize), 40.0);
        assert!((effective(|pair| (3 * (pair % 2) + pair / 2 % 2) as usize) - 2.0).abs() < 1e-9);
    }
}
