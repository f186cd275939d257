//! The choice of when a test stops.

use serde::{Deserialize, Serialize};

/// When a test stops; see [`Sprt::with_stopping`](super::Sprt::with_stopping).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Stopping {
    /// At Wald's two fixed bounds on the LLR. The test has no longest length.
    #[default]
    Classic,
    /// At bounds that start narrow, widen, and then close. The error rates are the same, a rout
    /// ends early, and the test has a longest length.
    Bounded,
    /// At a bound, or else after a quarter more games than a test of fixed length needs. It is the rule of
    /// `--sprt fit`. If the games run out in a test of a normalized loss against 0, that loss is widened
    /// until they give a verdict.
    Truncated,
}

impl Stopping {
    pub(crate) fn is_classic(&self) -> bool {
        *self == Self::Classic
    }

    /// What follows a test's bounds where they are printed.
    pub(crate) fn suffix(self) -> String {
        if self.is_classic() { String::new() } else { format!(", {self}") }
    }
}
