//! A match runner for chess engines.

mod error;
mod random;

pub use error::{Error, ErrorKind};

pub mod stats;
