//! Elo figures and the sequential test: counts in, numbers out.
//!
//! Every figure is from the first engine's side and is a pure function of its [`Counts`].
//!
//! ```
//! use chess_runner::stats::{Counts, Sprt, Verdict};
//!
//! let counts = Counts::pairs([271, 1365, 2295, 1474, 315]);
//! let sprt = Sprt::new(0.0, 5.0)?;
//! assert_eq!(sprt.decide(&counts), Verdict::H1);
//!
//! // A test tends to pass on a lucky streak, so the raw Elo flatters.
//! let corrected = sprt.corrected(&counts).unwrap();
//! assert!(corrected.elo() < counts.elo().unwrap());
//! # Ok::<(), chess_runner::stats::SprtError>(())
//! ```

mod binomial;
pub(crate) mod bisect;
mod boundary;
#[cfg(test)]
mod bounded_error_rate_tests;
mod corrected;
mod counts;
#[cfg(test)]
mod error_rate_tests;
mod fit;
mod forecast;
mod games_left;
mod imbalance;
mod information;
mod likelihood;
mod model;
mod paths;
mod population;
mod ratings;
mod repeats;
mod root;
mod ruled_out;
mod scale;
#[cfg(test)]
mod simulation;
mod speed;
mod sprt;
pub(crate) mod spsa;
mod stop_rule;
mod stopping;

pub(crate) use binomial::binomial_tail;
pub use corrected::Corrected;
pub(crate) use corrected::ELO_LIMIT;
pub use counts::Counts;
pub(crate) use forecast::{Forecast, Reach};
pub(crate) use games_left::Estimate;
pub(crate) use imbalance::is_significantly_more;
pub use model::{Model, ParseModelError};
pub(crate) use population::Population;
pub(crate) use ratings::{GivenRating, MOST_RATED, Ratings, Rounds};
pub(crate) use repeats::Repeats;
pub(crate) use ruled_out::{is_surely_below, largest_possible_loss};
#[cfg(test)]
pub(crate) use simulation::draw;
pub(crate) use speed::{Rate, Speed, SpeedRounds, SpeedSample};
pub use sprt::{Sprt, SprtError, Verdict};
pub(crate) use stop_rule::{Decision, StopRule};
pub use stopping::Stopping;
