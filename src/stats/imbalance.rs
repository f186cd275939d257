//! Whether something befalls one engine more often than the other.

use statrs::function::beta::{beta_reg, ln_beta};

/// Evidence of 100 to 1 arises by chance at most once in 100 runs, however often one looks.
const DECISIVE: f64 = 100.0;

/// Whether `first` events against `second` are too many for equal rates. The evidence is the
/// likelihood ratio to an even split, averaged over all shares above a half.
pub(crate) fn is_significantly_more(first: u64, second: u64) -> bool {
    let (a, b) = (first as f64 + 1.0, second as f64 + 1.0);
    first > second && (a + b - 1.0) * 2f64.ln() + ln_beta(a, b) + beta_reg(b, a, 0.5).ln() >= DECISIVE.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With no events on the other side, the evidence is (2^(n+1) - 1) / (n + 1).
    #[test]
    fn nine_to_none_is_the_least_that_counts() {
        assert!(is_significantly_more(9, 0) && is_significantly_more(700, 500));
        assert!(
            !is_significantly_more(8, 0) && !is_significantly_more(0, 50) && !is_significantly_more(540, 500)
        );
    }
}
