//! Every integration test, in folders named as those of `src`.
//!
//! They are one binary because each further one compiles the helpers and links the library again.
//! `cargo test --test integration run::gate` runs one folder or file.

mod common;

mod architecture;
mod chess;
mod cli;
mod engines;
mod formats;
mod output;
mod public_api;
mod referee;
mod run;
mod service;
mod stats;
mod tools;
mod workers;
