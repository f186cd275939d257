//! SPSA: two settings of an engine play each other, and each parameter moves towards the winner's.
//!
//! Stored runs are replayed through this arithmetic, so its results must never change.

mod automatic;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::base::{Rng, mix};
use automatic::Probes;
use walk::Walk;

/// A parameter this near a bound, as a share of its offset, sits at it.
const AT_BOUND: f64 = 0.2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) start: f64,
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(crate) is_integer: bool,
    /// Without these, they are automatic.
    pub(crate) steps: Option<Steps>,
    /// The first offset of automatic steps, if the range is too wide to give one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) first_offset: Option<f64>,
}

/// The sizes that a file gives, in its own tool's terms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Steps {
    AtEnd {
        c_end: f64,
        r_end: f64,
        /// OpenBench keeps an integer's offset at 0.5 or more, and fishtest does not.
        least_c: f64,
    },
    /// weather-factory's: the offset is `step` over the games so far to the power of gamma.
    AtStart { step: f64 },
}

impl Steps {
    /// The last offset, the last learning rate, and the least offset.
    fn at_end(self, &Plan { iterations, pairs_per, decay, .. }: &Plan) -> [f64; 3] {
        match self {
            Self::AtEnd { c_end, r_end, least_c } => [c_end, r_end * c_end * c_end, least_c],
            Self::AtStart { step } => {
                let games = 2.0 * iterations as f64 * pairs_per as f64;
                let a_end = step * step / libm::pow(games + decay.a_ratio * games, decay.alpha);
                [step / libm::pow(games, decay.gamma), a_end, 0.0]
            }
        }
    }
}

/// How given steps shrink over the run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decay {
    pub(crate) a_ratio: f64,
    pub(crate) alpha: f64,
    pub(crate) gamma: f64,
}

impl Decay {
    pub(crate) const WEATHER_FACTORY: Self = Self { a_ratio: 0.1, alpha: 0.601, gamma: 0.102 };
}

impl Default for Decay {
    fn default() -> Self {
        Self { a_ratio: 0.1, alpha: 0.602, gamma: 0.101 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub(crate) iterations: u64,
    pub(crate) pairs_per: u64,
    /// An iteration knows nothing of this many pairs before it.
    pub(crate) lag: u64,
    pub(crate) decay: Decay,
    pub(crate) seed: u64,
}

/// Where one parameter has come to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) theta: f64,
    /// The result: `theta`, or with automatic steps its average.
    pub(crate) value: f64,
    /// The standard deviation that `value` would have if the parameter did nothing.
    pub(crate) noise: f64,
    pub(crate) at_bound: bool,
}

impl Parameter {
    /// Call it once the start is known, for a tuning that is yet to begin.
    pub(crate) fn choose_first_offset(&mut self) {
        self.first_offset = automatic::offset_by_start(self).filter(|_| self.steps.is_none());
    }

    fn clip(&self, value: f64) -> f64 {
        value.clamp(self.min, self.max)
    }

    /// What the engine is given. An integer is rounded down after adding `dither`.
    pub(crate) fn setting(&self, value: f64, dither: f64) -> f64 {
        let setting = if self.is_integer {
            (value + dither).floor().clamp(self.min.ceil(), self.max.floor())
        } else {
            self.clip(value)
        };
        // Negative zero would be printed with its sign.
        setting + 0.0
    }
}

/// What one iteration did to one parameter.
#[derive(Clone, Copy)]
struct Perturbation {
    /// The size that the offset was drawn at.
    c: f64,
    /// How far `theta` moves for each win more than the losses.
    step: f64,
    /// In a probe one side keeps `theta`: 1 for the first side, -1 for the second. Otherwise 0.
    centre: f64,
}

/// The first side's wins less its losses, in one iteration.
#[derive(Clone, Copy, Default)]
pub(crate) struct Score {
    pub(crate) by_play: i64,
    /// These move no value, but they narrow an offset that reaches into values which crash.
    pub(crate) by_faults: i64,
}

#[derive(Clone)]
struct State {
    walk: Walk,
    /// [`Steps::at_end`] of given steps, which is the same in every iteration.
    given: Option<[f64; 3]>,
    /// The offset of automatic steps.
    c: f64,
    probes: Probes,
}

#[derive(Clone)]
pub(crate) struct Tuner {
    parameters: Vec<Parameter>,
    plan: Plan,
    states: Vec<State>,
    /// The iterations that are drawn and not yet applied, and the scores that have come for them.
    drawn: VecDeque<Vec<Perturbation>>,
    scores: VecDeque<Score>,
    applied: u64,
    /// Until this iteration, automatic steps only probe.
    warm_up_end: u64,
}

impl Tuner {
    pub(crate) fn new(parameters: Vec<Parameter>, plan: Plan) -> Self {
        let state = |parameter: &Parameter| State {
            walk: Walk::from(parameter.start),
            given: parameter.steps.map(|steps| steps.at_end(&plan)),
            c: automatic::first_c(parameter),
            probes: Probes::default(),
        };
        Self {
            states: parameters.iter().map(state).collect(),
            parameters,
            plan,
            drawn: VecDeque::new(),
            scores: VecDeque::new(),
            applied: 0,
            warm_up_end: automatic::warm_up(&plan, 1),
        }
    }

    pub(crate) fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The iterations that `theta` has taken in.
    pub(crate) fn applied(&self) -> u64 {
        self.applied
    }

    fn next_iteration(&self) -> u64 {
        self.applied + self.drawn.len() as u64
    }

    /// Whether the next iteration must wait for `theta` to take in another.
    pub(crate) fn is_behind(&self) -> bool {
        self.drawn.len() as u64 > self.plan.lag.div_ceil(self.plan.pairs_per)
    }

    /// The two sides' values for the next iteration. Apply scores while it [`is_behind`](Self::is_behind)
    /// and no longer, so that the values do not depend on how soon the scores came.
    pub(crate) fn draw(&mut self) -> [Vec<f64>; 2] {
        let (iteration, Plan { iterations, decay, seed, .. }) = (self.next_iteration(), self.plan);
        let (n, k, is_warming_up) = (iterations as f64, (iteration + 1) as f64, iteration < self.warm_up_end);
        let c_factor = libm::pow(n / k, decay.gamma);
        let a_factor = libm::pow((decay.a_ratio * n + n) / (decay.a_ratio * n + k), decay.alpha);
        let gain = if is_warming_up { 0.0 } else { automatic::gain(&self.plan) };

        let mut rng = Rng::new(mix(!seed, iteration));
        let mut values = [(); 2].map(|()| Vec::with_capacity(self.parameters.len()));
        let mut perturbations = Vec::with_capacity(self.parameters.len());
        for (parameter, state) in self.parameters.iter().zip(&self.states) {
            let (theta, bits, dither) = (state.walk.theta, rng.next_u64(), rng.fraction());
            let [sign, side] = [1, 2].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 });
            let (offset, perturbation) = if let Some([c_end, a_end, least_c]) = state.given {
                let c = (c_end * c_factor).max(least_c);
                (c, Perturbation { c, step: a_end * a_factor / c * sign, centre: 0.0 })
            } else {
                let is_probe = is_warming_up || rng.fraction() < automatic::PROBE_SHARE;
                // A probe spans half the distance, so it tells less about the slope.
                let (centre, weight) = if is_probe { (side, 0.5) } else { (0.0, 1.0) };
                let step = gain * weight * state.c * sign;
                (automatic::offset(parameter, theta, state.c), Perturbation { c: state.c, step, centre })
            };
            for (values, side) in values.iter_mut().zip([1.0, -1.0]) {
                let offset = if perturbation.centre == side { 0.0 } else { side * sign * offset };
                values.push(parameter.setting(theta + offset, dither));
            }
            perturbations.push(perturbation);
        }
        self.drawn.push_back(perturbations);
        values
    }

    /// For the oldest iteration that has no score yet.
    pub(crate) fn add_score(&mut self, score: Score) {
        self.scores.push_back(score);
    }

    /// Takes in the oldest score. False if none is waiting.
    pub(crate) fn apply_score(&mut self) -> bool {
        let Some(score) = self.scores.pop_front() else { return false };
        let (is_warming_up, mut has_narrowed) = (self.applied < self.warm_up_end, false);
        let is_averaged = automatic::is_averaged(&self.plan, self.applied);
        let perturbations = self.drawn.pop_front().unwrap_or_default();
        for ((parameter, state), drawn) in self.parameters.iter().zip(&mut self.states).zip(perturbations) {
            let is_automatic = parameter.steps.is_none();
            // An offset that has since been found too wide tells nothing.
            let score = if is_automatic && drawn.c != state.c { None } else { Some(score) };
            state.walk.step(drawn.step * score.unwrap_or_default().by_play as f64, parameter);
            if is_automatic && is_averaged {
                state.walk.add_to_average();
            }
            if let Some(score) = score.filter(|_| drawn.centre != 0.0)
                && state
                    .probes
                    .show_a_loss(drawn.centre * (score.by_play + score.by_faults) as f64, self.plan.pairs_per)
            {
                let c = automatic::narrowed(parameter, state.c, is_warming_up);
                has_narrowed |= c < state.c;
                (state.c, state.probes) = (c, Probes::default());
            }
        }
        self.applied += 1;
        if has_narrowed && is_warming_up {
            let wanted = self.next_iteration() + automatic::warm_up(&self.plan, self.parameters.len());
            self.warm_up_end = wanted.min(automatic::longest_warm_up(&self.plan));
        }
        true
    }

    pub(crate) fn estimates(&self) -> impl Iterator<Item = Estimate> {
        self.parameters.iter().zip(&self.states).map(|(parameter, State { walk, given, c, .. })| {
            let c = given.map_or(*c, |[c_end, ..]| c_end);
            let value = parameter.clip(walk.result());
            let at_bound = (value - parameter.min).min(parameter.max - value) <= AT_BOUND * c;
            Estimate { theta: walk.theta, value, noise: walk.noise(), at_bound }
        })
    }
}
