//! One parameter's `theta`, its average, and how far chance alone would have moved them.

use super::Parameter;

#[derive(Clone, Copy, Default)]
pub(super) struct Walk {
    pub(super) theta: f64,
    /// The values of `theta` in the average, and their sum.
    averaged: f64,
    sum: f64,
    /// Each step's square, times `averaged` as it then was to the powers 0, 1 and 2.
    squares: [f64; 3],
}

impl Walk {
    pub(super) fn from(theta: f64) -> Self {
        Self { theta, ..Self::default() }
    }

    pub(super) fn step(&mut self, step: f64, parameter: &Parameter) {
        self.theta = parameter.clip(self.theta + step);
        for (sum, factor) in self.squares.iter_mut().zip([1.0, self.averaged, self.averaged * self.averaged])
        {
            *sum += step * step * factor;
        }
    }

    pub(super) fn add_to_average(&mut self) {
        self.averaged += 1.0;
        self.sum += self.theta;
    }

    pub(super) fn result(&self) -> f64 {
        if self.averaged > 0.0 { self.sum / self.averaged } else { self.theta }
    }

    /// The result's standard deviation if each step's sign were a coin's. A step counts by the share of
    /// the average that comes after it.
    pub(super) fn noise(&self) -> f64 {
        let ([plain, once, twice], n) = (self.squares, self.averaged.max(1.0));
        (plain - 2.0 * once / n + twice / (n * n)).max(0.0).sqrt()
    }
}
