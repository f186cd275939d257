//! Conversions between the scales.
//!
//! Inside this module tree a result is a *margin*: -1 for losing every game, 0 for an even score
//! and 1 for winning every game. Swapping the engines then only flips a sign.

use std::f64::consts::{LN_10, SQRT_2, TAU};

/// Elo per unit of margin near an even score, and normalized Elo per standard deviation of a game.
pub(super) const ELO_PER_UNIT: f64 = 800.0 / LN_10;

/// The margin of cell `index` among `cells`, which run from worst to best.
pub(super) fn cell_margin(index: usize, cells: usize) -> f64 {
    2.0 * index as f64 / (cells - 1) as f64 - 1.0
}

/// The expected margin at a logistic Elo difference.
pub(super) fn margin_at(elo: f64) -> f64 {
    libm::tanh(elo / ELO_PER_UNIT)
}

/// Mean over standard deviation of one observation at a normalized Elo difference.
pub(super) fn ratio_at(normalized_elo: f64, paired: bool) -> f64 {
    normalized_elo / ELO_PER_UNIT * if paired { SQRT_2 } else { 1.0 }
}

/// The standard normal distribution function.
pub(super) fn normal_cdf(z: f64) -> f64 {
    0.5 * statrs::function::erf::erfc(-z / SQRT_2)
}

/// `exp(exponent) * Phi(z)`, also where the first factor would overflow and the second vanish.
pub(super) fn scaled_normal_cdf(exponent: f64, z: f64) -> f64 {
    if z > -30.0 {
        return libm::exp(exponent) * normal_cdf(z);
    }
    let inverse_square = 1.0 / (z * z);
    let tail_series = 1.0 - inverse_square * (1.0 - 3.0 * inverse_square);
    // The product is a probability; rounding in two huge terms must not lift it above one.
    libm::exp((exponent - z * z / 2.0).min(0.0)) * tail_series / (-z * TAU.sqrt())
}
