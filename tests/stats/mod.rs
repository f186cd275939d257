//! Elo figures and the sequential test.

mod figures;
