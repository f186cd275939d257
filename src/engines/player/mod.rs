//! What the referee asks of an engine, wherever it runs.

mod limits;
mod line;
mod reply;
mod turn;

pub use limits::{Clock, Limits};
pub(crate) use line::{Flaw, FlawKind, LineCheck};
pub(crate) use reply::{Choice, ExtraInfo, Failure};
pub use reply::{PlayerError, Reply, Score};
pub use turn::{GameStart, Turn};

/// How long a player that is past its deadline has to answer `stop`.
pub(crate) const STOP_GRACE: std::time::Duration = std::time::Duration::from_secs(2);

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
}
