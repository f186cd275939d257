//! A match runner for chess engines.

pub mod chess;
mod error;
mod random;

pub use error::{Error, ErrorKind};

pub mod stats;
