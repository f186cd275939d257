//! Automatic steps: wide offsets, narrowed wherever the games show that they cost too much.
//!
//! The constants come from the simulations in `tests.rs`. `docs/tuning.md` has their results.

use super::{Parameter, Plan};

/// The first offset, as a share of the range or else of the start.
const FIRST_C: f64 = 0.25;
/// A range that is this many times as wide as its start only keeps the number from overflowing.
const VAGUE_RANGE: f64 = 10.0;
/// After the warm-up, the share of iterations in which a parameter is probed.
pub(super) const PROBE_SHARE: f64 = 0.12;
/// An offset may cost this much, in wins less losses a pair: about 7 Elo.
const ALLOWED_LOSS: f64 = 0.04;
/// In standard deviations.
const PROOF: f64 = 2.7;
/// Keeps the first few probes from proving anything.
const PRIOR_VARIANCE: f64 = 8.0;

/// Two offsets either way cannot show that both are bad. A probe plays one against `theta` itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Probes {
    excess_loss: f64,
    variance: f64,
}

impl Probes {
    /// Adds the score of the side that kept `theta`.
    pub(super) fn show_a_loss(&mut self, score: f64, pairs: u64) -> bool {
        self.excess_loss += score - ALLOWED_LOSS * pairs as f64;
        self.variance += score * score;
        self.excess_loss > PROOF * (self.variance + PRIOR_VARIANCE).sqrt()
    }
}

/// Any less, and an integer would often be the same on both sides.
fn at_least_half_a_unit(parameter: &Parameter, c: f64) -> f64 {
    if parameter.is_integer { c.max(0.5) } else { c }
}

pub(super) fn first_c(parameter: &Parameter) -> f64 {
    at_least_half_a_unit(
        parameter,
        parameter.first_offset.unwrap_or(FIRST_C * (parameter.max - parameter.min)),
    )
}

/// `None` if the range tells the parameter's scale. A start near 0 tells little itself, so both have a floor.
pub(super) fn offset_by_start(parameter: &Parameter) -> Option<f64> {
    let size = parameter.start.abs();
    let (least_size, scale) = match parameter.is_integer {
        true => (100.0, size.max(20.0)),
        false => (10.0, if size > 0.0 { size } else { 1.0 }),
    };
    (parameter.max - parameter.min > VAGUE_RANGE * size.max(least_size)).then_some(FIRST_C * scale)
}

pub(super) fn narrowed(parameter: &Parameter, c: f64, is_warming_up: bool) -> f64 {
    at_least_half_a_unit(parameter, c * if is_warming_up { 0.4 } else { 0.7 })
}

/// Less near a bound, since clipping one side pushes `theta` past its best value.
pub(super) fn offset(parameter: &Parameter, theta: f64, c: f64) -> f64 {
    let room = (theta - parameter.min).min(parameter.max - theta);
    at_least_half_a_unit(parameter, room.clamp(c / 2.0, c))
}

/// A step, as a share of the offset. Chance then moves a parameter equally far in a run of any length.
pub(super) fn gain(plan: &Plan) -> f64 {
    0.55 / ((plan.iterations * plan.pairs_per) as f64).sqrt()
}

/// The iterations in which no offset may narrow, before `theta` moves. Many bad offsets hide each other.
pub(super) fn warm_up(plan: &Plan, parameters: usize) -> u64 {
    (0.04 * plan.iterations as f64 * (parameters as f64 / 8.0).max(1.0).sqrt()) as u64
}

pub(super) fn longest_warm_up(plan: &Plan) -> u64 {
    plan.iterations * 2 / 5
}

/// The result is the average of `theta` over the last three quarters of the run.
pub(super) fn is_averaged(plan: &Plan, iteration: u64) -> bool {
    iteration >= plan.iterations / 4
}
