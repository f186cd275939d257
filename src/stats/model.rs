//! The Elo scale on which a test's bounds are given.

use serde::{Deserialize, Serialize};

/// The Elo scale of a test's bounds.
///
/// ```
/// use chess_runner::stats::Model;
///
/// assert_eq!("logistic".parse(), Ok(Model::Logistic));
/// assert_eq!(Model::default().to_string(), "normalized");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = ParseModelError, parse_err_fn = unknown)]
#[non_exhaustive]
pub enum Model {
    /// The lead over its standard deviation: a test's length does not depend on the draw rate.
    #[default]
    Normalized,
    /// The scale of rating lists, which depends on the score alone.
    Logistic,
}

impl Model {
    /// The largest bound, of either sign, that the solver serves for all counts.
    pub(super) const fn largest_bound(self) -> f64 {
        match self {
            // Above 231 no distribution meets the tangent at which the solver starts.
            Self::Normalized => 230.0,
            Self::Logistic => 2000.0,
        }
    }
}

/// The text names no [`Model`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown Elo model `{0}`; use `normalized` or `logistic`")]
pub struct ParseModelError(String);

fn unknown(text: &str) -> ParseModelError {
    ParseModelError(text.to_owned())
}
