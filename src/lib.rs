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

pub mod chess;
pub mod stats;

mod base;
mod cli;
mod engines;
mod formats;
mod model;
mod output;
mod referee;
mod run;
mod tools;
mod workers;

pub use base::{Error, ErrorKind};
pub use engines::{Clock, GameStart, Limits, Player, PlayerError, Reply, Score, Turn};
pub use model::{Faults, GateOutcome, GateReason, SprtOutcome, Status, Summary};
pub use referee::Termination;
pub use run::{Engine, Gate, Match, Worker};

/// The `runner` binary's entry point; not part of the library's interface.
#[doc(hidden)]
pub use cli::main as run_command_line;
