//! Running matches from Rust.

mod engine;
mod gate;
mod match_builder;

pub use engine::Engine;
pub use gate::Gate;
pub use match_builder::Match;
