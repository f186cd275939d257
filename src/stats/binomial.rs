//! The exact test for events that are too few for an approximation.

/// The chance that a group with `share` of the games has `own` or more of `total` rare events.
pub(crate) fn binomial_tail(own: u64, total: u64, share: f64) -> f64 {
    if own == 0 { 1.0 } else { statrs::function::beta::beta_reg(own as f64, (total - own + 1) as f64, share) }
}

#[cfg(test)]
mod tests {
    /// The reference is scipy's `binom.sf`.
    #[test]
    fn matches_scipy() {
        assert!((super::binomial_tail(7, 10, 0.25) - 0.003505706787).abs() < 1e-9);
    }
}
