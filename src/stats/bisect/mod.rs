//! Finding the step in a row of engines at which strength was lost. Step `k` leads from engine `k` to engine `k + 1`.
//!
//! Stored runs resume under these rules, so their numbers never change. Only IEEE arithmetic and the `libm` crate
//! are used, so every platform plays the same games.
//!
//! Each batch is planned at a distance that depends only on the pairs played, so the games are the same at any
//! concurrency.

mod posterior;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};

pub(crate) use posterior::SMALLEST_LOSS;
use posterior::{Batch, Posterior};

use super::Counts;
use super::counts::Moments;

/// The same two engines play this many pairs in a row, and the probabilities change once all are in.
const BATCH: u64 = 8;
/// The batches that are chosen ahead of the results: this many, and one more for every so many played.
const FIRST_LEAD: u64 = 4;
const BATCHES_FOR_MORE_LEAD: u64 = 24;
/// The probability at which a step is named.
const SURE_OF_STEP: f64 = 0.95;
/// The probability at which the search is given up. That is stricter, because it leaves the user with nothing.
const SURE_OF_NO_STEP: f64 = 0.99;
/// The ends play each other for as long as the probability of no loss is above this.
const DOUBT_OF_LOSS: f64 = 0.2;
/// By how many standard errors a step's own two engines must differ before it is named.
const DIRECT_DEVIATIONS: f64 = 2.0;
/// An estimate of a variance starts from this many imagined pairs. For the ends, they are from a sharp book.
const PRIOR_PAIRS: f64 = 24.0;
const PRIOR_VARIANCE: f64 = 0.3;
/// Engines that play alike tie nearly every pair, which must not be taken for certainty.
const LEAST_VARIANCE: f64 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Step(usize),
    NoLoss,
    Spread,
}

pub(crate) struct Bisector {
    posterior: Posterior,
    /// The two engines of each batch that has been chosen and is not yet in, the older first.
    planned: VecDeque<[usize; 2]>,
    /// Duplicates included.
    pairs: u64,
    /// The distinct pairs of the batch that is coming in.
    batch: [u64; 5],
    /// From the newer engine's side.
    results: BTreeMap<[usize; 2], [u64; 5]>,
    answer: Option<Answer>,
}

impl Bisector {
    /// Each step comes with the number of commits that it holds. With no step, nothing can have been lost.
    pub(crate) fn new(commits: &[usize]) -> Self {
        let (planned, pairs, batch, results) = Default::default();
        let answer = commits.is_empty().then_some(Answer::NoLoss);
        let mut bisector =
            Self { posterior: Posterior::new(commits), planned, pairs, batch, results, answer };
        bisector.plan();
        bisector
    }

    /// Who plays the pair with this index, the older first. `None` until enough of the earlier pairs are in.
    /// The choice does not depend on when it is asked for, so the games are the same at any concurrency.
    pub(crate) fn pairing(&self, index: u64) -> Option<[usize; 2]> {
        self.planned.get((index / BATCH).checked_sub(self.pairs / BATCH)? as usize).copied()
    }

    /// Takes the next pair's half points for the newer engine, or `None` for a duplicate.
    pub(crate) fn add(&mut self, half_points: Option<usize>) {
        let Some(&engines) = self.planned.front() else { return };
        if let Some(cell) = half_points {
            self.batch[cell] += 1;
            self.results.entry(engines).or_default()[cell] += 1;
        }
        self.pairs += 1;
        if !self.pairs.is_multiple_of(BATCH) {
            return;
        }
        self.planned.pop_front();
        let batch = std::mem::take(&mut self.batch);
        if batch != [0; 5] {
            let (Moments { size, mean, .. }, variance) = (moments(batch), self.variance(engines));
            self.posterior.update(&Batch { engines, pairs: size, deficit: -mean, variance });
            self.answer = self.decide();
        }
        self.plan();
    }

    fn plan(&mut self) {
        if self.answer.is_some() {
            return self.planned.clear();
        }
        let pairing = if self.no_loss() > DOUBT_OF_LOSS {
            self.ends()
        } else if let Some(step) = self.likely_step() {
            [step, step + 1]
        } else {
            self.posterior.most_telling_pairing()
        };
        self.planned.resize((self.lead() / BATCH) as usize, pairing);
    }

    /// The most pairs that can be in play at once. It grows, because a long search changes its mind slowly.
    pub(crate) fn lead(&self) -> u64 {
        BATCH * (FIRST_LEAD + self.pairs / BATCH / BATCHES_FOR_MORE_LEAD)
    }

    fn likely_step(&self) -> Option<usize> {
        self.steps().iter().position(|&probability| probability >= SURE_OF_STEP)
    }

    fn decide(&self) -> Option<Answer> {
        if self.no_loss() >= SURE_OF_NO_STEP {
            Some(Answer::NoLoss)
        } else if self.spread() >= SURE_OF_NO_STEP {
            Some(Answer::Spread)
        } else {
            self.likely_step().filter(|&step| self.has_lost_directly(step)).map(Answer::Step)
        }
    }

    /// The probabilities suppose that the other steps change nothing. This evidence holds whatever they do.
    fn has_lost_directly(&self, step: usize) -> bool {
        let engines = [step, step + 1];
        self.results.get(&engines).is_some_and(|&pairs| {
            let Moments { size, mean, .. } = moments(pairs);
            -mean >= DIRECT_DEVIATIONS * (self.variance(engines) / size).sqrt()
        })
    }

    /// Of a pair's margin. Each two engines have their own, because neighbours often play more alike than the ends.
    fn variance(&self, engines: [usize; 2]) -> f64 {
        let estimate = |engines, prior: f64| {
            self.results.get(&engines).map_or(prior, |&pairs| {
                let Moments { size, variance, .. } = moments(pairs);
                (size * variance + PRIOR_PAIRS * prior) / (size + PRIOR_PAIRS)
            })
        };
        let of_ends = estimate(self.ends(), PRIOR_VARIANCE);
        if engines == self.ends() { of_ends } else { estimate(engines, of_ends) }.max(LEAST_VARIANCE)
    }

    /// The first engine and the last.
    pub(crate) fn ends(&self) -> [usize; 2] {
        [0, self.steps().len()]
    }

    /// `None` while the search goes on.
    pub(crate) fn answer(&self) -> Option<Answer> {
        self.answer
    }

    /// For each step, the probability that it made the whole loss.
    pub(crate) fn steps(&self) -> &[f64] {
        &self.posterior.steps
    }

    /// The probability that the last engine is no weaker than the first.
    pub(crate) fn no_loss(&self) -> f64 {
        self.posterior.no_loss
    }

    /// The probability that several steps share the loss.
    pub(crate) fn spread(&self) -> f64 {
        self.posterior.spread
    }

    /// Each two engines that have met, the older first, with their distinct pairs from the newer one's side.
    pub(crate) fn results(&self) -> impl Iterator<Item = ([usize; 2], Counts)> {
        self.results.iter().map(|(&engines, &pairs)| (engines, Counts::pairs(pairs)))
    }
}

fn moments(pairs: [u64; 5]) -> Moments {
    Moments::of(pairs.into_iter().map(|count| count as f64))
}
