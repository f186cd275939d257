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
//! The same player becomes a UCI program with [`serve_uci`], and a shared library with
//! [`export_player!`]. Without the default feature `full`, the crate is only those, [`chess`] and [`Player`].

// Much of what the runner needs of the core is private.
#![cfg_attr(not(feature = "full"), allow(dead_code, unused_imports))]

pub mod chess;
#[cfg(feature = "full")]
pub mod stats;

#[cfg(feature = "full")]
mod analysis;
mod base;
#[cfg(feature = "full")]
mod builds;
#[cfg(feature = "full")]
mod check;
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
mod service;
#[cfg(feature = "full")]
mod workers;

#[cfg(feature = "full")]
pub use analysis::Analysis;
#[cfg(feature = "full")]
pub use base::{Error, ErrorKind};
#[doc(hidden)]
pub use engines::plugin::export::{Export as __Export, engine_table as __engine_table};
pub use engines::{
    Clock, GameStart, Limits, OptionValue, Player, PlayerError, PlayerOption, Reply, Score, Turn, serve_uci,
};
#[cfg(feature = "full")]
pub use model::{Faults, GateOutcome, GateReason, SprtOutcome, Status, Summary};
#[cfg(feature = "full")]
pub use referee::Termination;
#[cfg(feature = "full")]
pub use run::{Engine, Gate, Match, Progress, Resume, SelfPlay, Tournament, Tune, Worker};

/// The `runner` binary's entry point; not part of the library's interface.
#[cfg(feature = "full")]
#[doc(hidden)]
pub use cli::main as run_command_line;

/// Exports a [`Player`] from a `cdylib`, for `runner --engine lib=PATH`.
///
/// It takes the engine's name, and a function that makes a player. If players keep state in `static`s, add
/// `has_globals = true`, and each gets a private copy of the library.
///
/// ```
/// # use chess_runner::{Player, PlayerError, Reply, Turn};
/// # #[derive(Default)]
/// # struct Mine;
/// # impl Player for Mine {
/// #     fn play(&mut self, _: &Turn<'_>) -> Result<Reply, PlayerError> { Ok(Reply::resign()) }
/// # }
/// chess_runner::export_player!("Mine 1.0", Mine::default);
/// ```
#[macro_export]
macro_rules! export_player {
    ($name:expr, $factory:expr $(,)?) => {
        $crate::export_player!($name, $factory, has_globals = false);
    };
    ($name:expr, $factory:expr, has_globals = $has_globals:expr $(,)?) => {
        const _: () = {
            struct ExportedPlayer;

            impl $crate::__Export for ExportedPlayer {
                const NAME: &'static str = ::std::concat!($name, "\0");
                const HAS_GLOBALS: bool = $has_globals;

                fn create() -> ::std::boxed::Box<dyn $crate::Player> {
                    let factory = $factory;
                    ::std::boxed::Box::new(factory())
                }
            }

            // SAFETY: the interface reserves this name, and a library exports one player.
            #[unsafe(no_mangle)]
            extern "C" fn chess_runner_engine() -> *const ::std::ffi::c_void {
                $crate::__engine_table::<ExportedPlayer>()
            }
        };
    };
}
