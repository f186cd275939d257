//! Where a Brownian motion leaves bounds that move, by numerical integration.
//!
//! Time is cut into steps, over each of which the bounds are taken as straight. The density of the
//! paths that are still inside is carried from step to step once, without drift. A drift then only
//! reweights it (Girsanov), and what leaves during a step has a closed form.

use std::f64::consts::TAU;

use libm::exp;

use super::scale::scaled_normal_cdf;

const FIRST_STEP: f64 = 0.01;
/// Early steps are this share of the time before them, which follows the bend of the bounds.
const GROWTH: f64 = 0.3;
/// Between bounds `w` apart, paths die out as `exp(-5 t / w²)`; by this `t / w²` none are left.
const EXHAUSTED: f64 = 5.0;

pub(super) struct Paths(Vec<Step>);

/// A time, and the lower and the upper bound then.
#[derive(Clone, Copy)]
struct Section {
    time: f64,
    lower: f64,
    upper: f64,
}

struct Step {
    from: Section,
    to: Section,
    /// The levels at which paths enter the step, each with its chance when there is no drift.
    entries: Vec<(f64, f64)>,
}

/// How a test ends, on average.
pub(super) struct Ending {
    pub(super) upper_chance: f64,
    pub(super) time: f64,
}

impl Paths {
    /// Follows the paths from level 0 until the time `until`.
    pub(super) fn new(bounds: impl Fn(f64) -> (f64, f64), until: f64) -> Self {
        let section = |time| {
            let (lower, upper) = bounds(time);
            Section { time, lower, upper }
        };
        let longest_step = (until / 100.0).max(1.5);
        let (mut from, mut entries, mut decay, mut steps) = (section(0.0), vec![(0.0, 1.0)], 0.0, Vec::new());
        loop {
            let room = (from.upper - from.lower).powi(2);
            // A step is too short for a path to touch both bounds.
            let length = (GROWTH * from.time).clamp(FIRST_STEP, longest_step).min(room / 12.0);
            let step = Step { from, to: section((from.time + length).min(until)), entries };
            decay += length / room;
            let is_last = step.to.time >= until || step.to.time <= from.time || decay > EXHAUSTED;
            (from, entries) = (step.to, if is_last { Vec::new() } else { step.survivors() });
            steps.push(step);
            if is_last {
                return Self(steps);
            }
        }
    }

    /// The chance that a path has left by the lower bound, or is below `level` at the end.
    pub(super) fn chance_of_worse(&self, drift: f64, level: f64) -> f64 {
        let (mut worse, mut better) = (0.0, 0.0);
        for (index, step) in self.0.iter().enumerate() {
            let is_last = index + 1 == self.0.len();
            let (down, up) = if is_last { step.split(drift, level) } else { step.exits(drift) };
            (worse, better) = (worse + down, better + up);
        }
        // The sum differs from 1 only by the error of the integration.
        worse / (worse + better)
    }

    /// The chances that a path has left by the lower and by the upper bound.
    pub(super) fn exits(&self, drift: f64) -> (f64, f64) {
        let exits = self.0.iter().map(|step| step.exits(drift));
        exits.fold((0.0, 0.0), |sums, (down, up)| (sums.0 + down, sums.1 + up))
    }

    /// Paths that last to the end go by their side of `cut`.
    pub(super) fn ending(&self, drift: f64, cut: f64) -> Ending {
        let (mut total, mut upper, mut time, mut level) = (0.0, 0.0, 0.0, 0.0);
        let mut is_cut_off = false;
        for (index, step @ Step { from, to, .. }) in self.0.iter().enumerate() {
            let is_last = index + 1 == self.0.len();
            let (down, up) = if is_last { step.split(drift, cut) } else { step.exits(drift) };
            // Only a test that is cut off has many paths left.
            let (exit_down, exit_up) = step.exits(drift);
            let lasting = (down + up - exit_down - exit_up).max(0.0);
            total += down + up;
            upper += up;
            time += (down + up) * from.time.midpoint(to.time) + lasting * step.length() / 2.0;
            is_cut_off = lasting > 0.01;
            level += down * from.lower.midpoint(to.lower) + up * from.upper.midpoint(to.upper);
        }
        // Fast paths leave within a step or two, so Wald's identity times them better.
        let time = if !is_cut_off && (drift * level / total).abs() > 3.0 { level / drift } else { time };
        Ending { upper_chance: upper / total, time: time / total }
    }
}

impl Step {
    fn length(&self) -> f64 {
        self.to.time - self.from.time
    }

    /// The entries of the next step, at the nodes of Simpson's rule.
    fn survivors(&self) -> Vec<(f64, f64)> {
        let (Self { from, to, .. }, length) = (self, self.length());
        let intervals = 2 * (2 + ((to.upper - to.lower) / length.sqrt()) as u32);
        let spacing = (to.upper - to.lower) / f64::from(intervals);
        let survivor = |node: u32| {
            let end = to.lower + spacing * f64::from(node);
            let carried = |&(start, chance): &(f64, f64)| {
                let touches = exp(-2.0 * (from.upper - start) * (to.upper - end) / length)
                    + exp(-2.0 * (start - from.lower) * (end - to.lower) / length);
                chance * exp(-(end - start).powi(2) / (2.0 * length)) * (1.0 - touches).max(0.0)
            };
            let density = self.entries.iter().map(carried).sum::<f64>() / (TAU * length).sqrt();
            (end, density * spacing * if node % 2 == 1 { 4.0 / 3.0 } else { 2.0 / 3.0 })
        };
        (1..intervals).map(survivor).collect()
    }

    /// Sums two chances over the entries, as a drift weights them.
    fn sum(&self, drift: f64, chances: impl Fn(f64) -> (f64, f64)) -> (f64, f64) {
        let weighted =
            self.entries.iter().filter(|entry| entry.1 > 0.0).map(|&(start, chance)| {
                (start, chance * exp(drift * (start - drift * self.from.time / 2.0)))
            });
        weighted.filter(|entry| entry.1 > 1e-12).fold((0.0, 0.0), |sums, (start, weight)| {
            let (down, up) = chances(start);
            (sums.0 + weight * down, sums.1 + weight * up)
        })
    }

    /// The chances of leaving by the lower and by the upper bound during this step.
    fn exits(&self, drift: f64) -> (f64, f64) {
        self.sum(drift, |start| {
            let [down, up] = self.approaches(drift, start);
            (down.ends_within(0.0) + down.returns_beyond(0.0), up.ends_within(0.0) + up.returns_beyond(0.0))
        })
    }

    /// As `exits`, with the paths that stay inside counted by their side of `level`.
    fn split(&self, drift: f64, level: f64) -> (f64, f64) {
        let level = level.max(self.to.lower).min(self.to.upper);
        let (above_lower, below_upper) = (level - self.to.lower, self.to.upper - level);
        self.sum(drift, |start| {
            let [down, up] = self.approaches(drift, start);
            let returned = down.returns_beyond(above_lower) - up.returns_beyond(below_upper);
            (down.ends_within(above_lower) + returned, up.ends_within(below_upper) - returned)
        })
    }

    fn approaches(&self, drift: f64, start: f64) -> [Approach; 2] {
        let (Self { from, to, .. }, length) = (self, self.length());
        let end = start + drift * length;
        [(start - from.lower, end - to.lower), (from.upper - start, to.upper - end)]
            .map(|(start, end)| Approach { start, end, length })
    }
}

/// A path's distance from one bound: at the start of a step, and on average at its end.
struct Approach {
    start: f64,
    end: f64,
    length: f64,
}

impl Approach {
    /// The chance of ending within this distance of the bound, or past it.
    fn ends_within(&self, distance: f64) -> f64 {
        scaled_normal_cdf(0.0, (distance - self.end) / self.length.sqrt())
    }

    /// The chance of touching the bound and yet ending further inside than this distance.
    fn returns_beyond(&self, distance: f64) -> f64 {
        let exponent = -2.0 * self.start * (self.end - self.start) / self.length;
        scaled_normal_cdf(exponent, (self.end - 2.0 * self.start - distance) / self.length.sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_bounds_give_walds_figures() {
        let paths = Paths::new(|_| (-2.0, 3.0), 1e3);
        for drift in [-4.0, -0.5, 0.01, 0.5, 4.0] {
            let chance = (1.0 - exp(4.0 * drift)) / (exp(-6.0 * drift) - exp(4.0 * drift));
            let (ending, time) = (paths.ending(drift, 0.5), (5.0 * chance - 2.0) / drift);
            assert!((ending.upper_chance - chance).abs() < 3e-4, "{drift}: {}", ending.upper_chance);
            assert!((ending.time / time - 1.0).abs() < 0.01, "{drift}: {}", ending.time);
        }
    }

    #[test]
    fn far_bounds_leave_the_normal_distribution() {
        let paths = Paths::new(|_| (-8.0, 8.0), 1.0);
        assert!((paths.chance_of_worse(2.0, 0.04) - 0.025).abs() < 1e-4);
    }
}
