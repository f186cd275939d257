//! A match runner for chess engines: refereed games on all cores, Elo, and an SPRT verdict that
//! can be reproduced.
//!
//! Implement [`Player`] for your engine, enter it as an [`Engine`], and run a [`Match`]:
//!
//! ```
//! use chess_runner::{Engine, Match, Player, PlayerError, Reply, Turn};
//!
//! struct FirstMove;
//!
//! impl Player for FirstMove {
//!     fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
//!         Ok(Reply::new(turn.position().legal_moves()[0]))
//!     }
//! }
//!
//! let mine = Engine::custom("first move", || FirstMove);
//! let summary = Match::new(mine, Engine::builtin("v3")?).games(20).nodes(500).seed(1).run()?;
//! assert!(summary.losses() > summary.wins());
//! println!("{summary}");
//! # Ok::<(), chess_runner::Error>(())
//! ```
//!
//! [`chess`] is the bitboard core, and [`stats`] turns counts into Elo and verdicts.
//!
//! Without the default feature `full`, the crate is only [`chess`], [`Player`] and the types that a
//! player uses.

// Much of what the runner needs of the core is private.
#![cfg_attr(not(feature = "full"), allow(dead_code, unused_imports))]

pub mod chess;
#[cfg(feature = "full")]
pub mod stats;

#[cfg(feature = "full")]
mod base;
#[cfg(feature = "full")]
mod cli;
mod engines;
#[cfg(feature = "full")]
mod formats;
#[cfg(feature = "full")]
mod model;
#[cfg(feature = "full")]
mod output;
#[cfg(feature = "full")]
mod referee;
#[cfg(feature = "full")]
mod run;
#[cfg(feature = "full")]
mod tools;
#[cfg(feature = "full")]
mod workers;

#[cfg(feature = "full")]
pub use base::{Error, ErrorKind};
pub use engines::{Clock, GameStart, Limits, Player, PlayerError, Reply, Score, Turn};
#[cfg(feature = "full")]
pub use model::{Faults, GateOutcome, GateReason, SprtOutcome, Status, Summary};
#[cfg(feature = "full")]
pub use referee::Termination;
#[cfg(feature = "full")]
pub use run::{Engine, Gate, Match, Worker};

/// The `runner` binary's entry point; not part of the library's interface.
#[cfg(feature = "full")]
#[doc(hidden)]
pub use cli::main as run_command_line;
