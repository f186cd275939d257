//! Every integration test, in folders named as those of `src`.
//!
//! They are one binary because each further one compiles the helpers and links the library again.
//! `cargo test --test integration run::gate` runs one folder or file.
// They use POSIX shells and signals. The build for Windows is tested from Linux, in `platforms`.
#![cfg(unix)]

mod common;

mod analysis;
mod architecture;
mod check;
mod chess;
mod cli;
mod engines;
mod formats;
mod manual;
mod output;
mod pipelines;
mod platforms;
mod public_api;
mod referee;
mod run;
mod service;
mod stats;
mod workers;
