//! A match runner for chess engines.

pub mod chess;
mod engine;
mod error;
mod input;
mod openings;
mod pgn;
mod random;

pub use error::{Error, ErrorKind};

pub mod stats;
pub mod player;
