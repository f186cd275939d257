//! Running matches from Rust.

mod engine;
mod gate;
mod match_builder;
mod worker;

pub use engine::Engine;
pub use gate::Gate;
pub use match_builder::Match;
pub use worker::Worker;
