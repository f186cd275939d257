//! What the referee asks of an engine, wherever it runs.

pub(super) mod bench;
mod limits;
mod line;
mod options;
mod reply;
mod turn;

pub(crate) use bench::Bench;
pub use limits::{Clock, Limits};
pub(crate) use line::{Flaw, FlawKind, LineCheck};
pub(crate) use options::{CHESS960, SOFT_NODES, set_option};
pub use options::{OptionValue, PlayerOption};
pub(crate) use reply::{Choice, ExtraInfo, Failure};
pub use reply::{PlayerError, Reply, Score};
pub(crate) use turn::Host;
pub use turn::{GameStart, Turn};

/// How long a player that is past its deadline has to answer `stop`.
pub(crate) const STOP_GRACE: std::time::Duration = std::time::Duration::from_secs(2);

pub(crate) const DEFAULT_BENCH_DEPTH: u32 = 5;

/// A chess engine.
///
/// Each worker thread builds its own players, so a player need not be `Send`. One that panics,
/// returns an error or plays an illegal move forfeits that game and is built afresh.
pub trait Player {
    /// Forgets the last game. Runs are repeatable only if nothing carries over.
    fn new_game(&mut self, start: &GameStart<'_>) -> Result<(), PlayerError> {
        let _ = start;
        Ok(())
    }

    /// Chooses a move. Never called in a finished game.
    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError>;

    /// The options that users may set. A new player must already have their defaults.
    fn declare_options(&self) -> Vec<PlayerOption> {
        Vec::new()
    }

    /// Sets a declared option. The name is spelled as declared, and the value has its kind and range.
    fn apply_option(&mut self, name: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        let _ = value;
        Err(PlayerError::new(format!("it declares `{name}`, but does not implement `apply_option`")))
    }

    /// The depth to which `bench` searches. Choose one that takes about a second.
    fn bench_depth(&self) -> u32 {
        DEFAULT_BENCH_DEPTH
    }
}

pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let owned = || panic.downcast_ref::<String>().map(String::as_str);
    panic.downcast_ref::<&str>().copied().or_else(owned).unwrap_or("no message")
}
