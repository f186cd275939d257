//! The probability of each account of a loss: none, one step, two equal steps, or a steady decline, each at any size.

use std::array::from_fn;

use libm::{exp, exp2};

use crate::stats::scale::margin_at;

/// In logistic Elo. Without a smallest loss, no number of games could show that there is none.
pub(crate) const SMALLEST_LOSS: f64 = 8.0;
/// The sizes of loss, which are equally likely. Each is √2 times the one before.
const SIZES: usize = 14;
const PRIOR_NO_LOSS: f64 = 0.35;
const PRIOR_ONE_STEP: f64 = 0.55;
const PRIOR_TWO_STEPS: f64 = 0.08;
const PRIOR_DECLINE: f64 = 0.02;
/// The normal curve does not describe a batch this far out, and the weights must not all vanish.
const LEAST_LOG_LIKELIHOOD: f64 = -40.0;
/// Keeps the weights clear of subnormal numbers, which are slow.
const LEAST_WEIGHT: f64 = 1e-200;

/// A number for each size of the whole loss.
type BySize = [f64; SIZES];

/// Some pairs between two engines.
pub(super) struct Batch {
    /// The older first.
    pub(super) engines: [usize; 2],
    pub(super) pairs: f64,
    /// The older engine's mean margin.
    pub(super) deficit: f64,
    /// Of one pair's margin.
    pub(super) variance: f64,
}

pub(super) struct Posterior {
    /// For each step, the probability that it made the whole loss. With the next two, these add up to 1.
    pub(super) steps: Vec<f64>,
    pub(super) no_loss: f64,
    pub(super) spread: f64,
    sizes: BySize,
    /// Each step's share of the commits.
    shares: Vec<f64>,
    /// The weights of the accounts, which add up to `total`.
    none: f64,
    one_step: Vec<BySize>,
    two_steps: Vec<([usize; 2], BySize)>,
    decline: BySize,
    total: f64,
}

impl Posterior {
    /// Each step comes with the number of commits that it holds, and each commit is as likely as any other.
    pub(super) fn new(commits: &[usize]) -> Self {
        let all = commits.iter().sum::<usize>() as f64;
        let shares: Vec<f64> = commits.iter().map(|&commits| commits as f64 / all).collect();
        let evenly = |prior: f64| [prior / SIZES as f64; SIZES];
        let twos = (0..shares.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let two_steps = |steps @ [first, second]: [usize; 2]| {
            (steps, evenly(PRIOR_TWO_STEPS * 2.0 * shares[first] * shares[second]))
        };
        let mut posterior = Self {
            steps: Vec::new(),
            no_loss: 0.0,
            spread: 0.0,
            sizes: from_fn(|size| SMALLEST_LOSS * exp2(size as f64 / 2.0)),
            none: PRIOR_NO_LOSS,
            one_step: shares.iter().map(|share| evenly(PRIOR_ONE_STEP * share)).collect(),
            two_steps: twos.map(two_steps).collect(),
            decline: evenly(if shares.len() > 1 { PRIOR_DECLINE } else { 0.0 }),
            total: 0.0,
            shares,
        };
        posterior.sum_up();
        posterior
    }

    pub(super) fn update(&mut self, &Batch { engines: [older, newer], pairs, deficit, variance }: &Batch) {
        // If the two engines are this share of the whole loss apart.
        let likelihoods = |share: f64| {
            self.sizes.map(|size| {
                let miss = deficit - margin_at(share * size);
                exp((-pairs * miss * miss / (2.0 * variance)).max(LEAST_LOG_LIKELIHOOD)) / self.total
            })
        };
        let by_halves = [0.0, 0.5, 1.0].map(likelihoods);
        let of_decline = likelihoods(self.shares[older..newer].iter().sum());
        let is_between = |step: usize| usize::from((older..newer).contains(&step));
        self.none = (self.none * by_halves[0][0]).max(LEAST_WEIGHT);
        for (step, weights) in self.one_step.iter_mut().enumerate() {
            multiply(weights, &by_halves[2 * is_between(step)]);
        }
        for ([first, second], weights) in &mut self.two_steps {
            multiply(weights, &by_halves[is_between(*first) + is_between(*second)]);
        }
        multiply(&mut self.decline, &of_decline);
        self.sum_up();
    }

    fn sum_up(&mut self) {
        let steps: Vec<f64> = self.one_step.iter().map(sum).collect();
        let spread = self.two_steps.iter().map(|(_, weights)| sum(weights)).sum::<f64>() + sum(&self.decline);
        self.total = self.none + steps.iter().sum::<f64>() + spread;
        (self.no_loss, self.spread) = (self.none / self.total, spread / self.total);
        self.steps = steps.into_iter().map(|weight| weight / self.total).collect();
    }

    /// The two engines about whose gap the possible answers disagree most, so that a result tells most between them.
    pub(super) fn most_telling_pairing(&self) -> [usize; 2] {
        // Each answer's probability, times the loss that it expects at a step.
        let loss = |weights: &BySize| sum(&from_fn(|size| weights[size] * self.sizes[size])) / self.total;
        let if_alone: Vec<f64> = self.one_step.iter().map(loss).collect();
        let mut if_spread: Vec<f64> = self.shares.iter().map(|share| share * loss(&self.decline)).collect();
        for (steps, weights) in &self.two_steps {
            let half = loss(weights) / 2.0;
            steps.iter().for_each(|&step| if_spread[step] += half);
        }
        let (mut best, mut largest) = ([0, self.steps.len()], 0.0);
        for older in 0..self.steps.len() {
            let (mut alone, mut squares, mut spread) = (0.0, 0.0, 0.0);
            for step in older..self.steps.len() {
                alone += if_alone[step];
                squares += if_alone[step] * (if_alone[step] / self.steps[step]);
                spread += if_spread[step];
                let variance =
                    squares + spread * (spread / self.spread) - (alone + spread) * (alone + spread);
                if variance > largest {
                    (best, largest) = ([older, step + 1], variance);
                }
            }
        }
        best
    }
}

fn sum(weights: &BySize) -> f64 {
    weights.iter().sum()
}

fn multiply(weights: &mut BySize, factors: &BySize) {
    for (weight, factor) in weights.iter_mut().zip(factors) {
        *weight = (*weight * factor).max(LEAST_WEIGHT);
    }
}
