//! `chess_runner::stats`.

use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use chess_runner::stats::{Corrected, Counts, Model, ParseModelError, Sprt, SprtError, Stopping, Verdict};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Auto;

implements!(Corrected: Auto + Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned);
const_functions!(Corrected { elo, low, high: fn(&Corrected) -> f64; });

implements!(Counts: Auto + Clone + Copy + Debug + PartialEq + Eq + Hash);
items!(Counts {
    game_count: fn(&Counts) -> u64;
    score, elo, elo_error, normalized_elo, normalized_elo_error, los: fn(&Counts) -> Option<f64>;
    elo_interval: fn(&Counts) -> Option<(f64, f64)>;
});
const_functions!(Counts {
    pairs: fn([u64; 5]) -> Counts;
    games: fn([u64; 3]) -> Counts;
    cells: fn(&Counts) -> &[u64];
    is_paired: fn(&Counts) -> bool;
});

implements!(
    Model: Auto + Clone + Copy + Debug + Default + PartialEq + Eq + Hash + Serialize + DeserializeOwned +
        Display + FromStr<Err = ParseModelError>
);
variants!(Model: Normalized Logistic);

implements!(ParseModelError: Auto + Clone + Debug + PartialEq + Eq + StdError + Display);

implements!(Sprt: Auto + Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned);
items!(Sprt {
    new: fn(f64, f64) -> Result<Sprt, SprtError>;
    with: fn(Model, f64, f64, f64, f64) -> Result<Sprt, SprtError>;
    llr: fn(&Sprt, &Counts) -> f64;
    verdict: fn(&Sprt, f64) -> Verdict;
    corrected: fn(&Sprt, &Counts) -> Option<Corrected>;
});
const_functions!(Sprt {
    model: fn(&Sprt) -> Model;
    stopping: fn(&Sprt) -> Stopping;
    with_stopping: fn(Sprt, Stopping) -> Sprt;
    elo0, elo1, alpha, beta, lower, upper: fn(&Sprt) -> f64;
});

implements!(SprtError: Auto + Clone + Debug + PartialEq + StdError + Display);

implements!(
    Stopping: Auto + Clone + Copy + Debug + Default + PartialEq + Eq + Hash + Serialize + DeserializeOwned +
        Display
);
variants!(Stopping: Classic Bounded);

implements!(
    Verdict: Auto + Clone + Copy + Debug + PartialEq + Eq + Hash + Serialize + DeserializeOwned + Display
);
all_variants!(Verdict: H1 H0 Inconclusive);
