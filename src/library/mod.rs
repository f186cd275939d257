//! Running matches from Rust.

mod engine;
mod match_builder;

pub use engine::Engine;
pub use match_builder::Match;
