//! A search on the opponent's time.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::connection::{Connection, Until};
use super::info::{Info, Words};
use super::search_info::{InfoOptions, SearchInfo};
use crate::chess::Game;

/// The option by which an engine says that it can, and is told that it will.
pub(crate) const PONDER: &str = "Ponder";

/// Some engines lose a `ponderhit` or a `stop` that comes before their search's thread has started. A silent
/// one is taken to have started after this long.
const TIME_TO_START: Duration = Duration::from_millis(10);

pub(super) struct Pondering {
    /// With the move that the engine expects.
    pub(super) game: Game,
    pub(super) search_info: SearchInfo,
    /// The engine has given its `bestmove` already, though it should have waited for `ponderhit` or `stop`.
    pub(super) has_ended: bool,
    /// `None` once the search has shown that it has started.
    starts_by: Option<Instant>,
}

impl Pondering {
    pub(super) fn new(game: Game, asked_at: Instant) -> Self {
        let starts_by = Some(asked_at + TIME_TO_START);
        Self { game, search_info: SearchInfo::new(), has_ended: false, starts_by }
    }

    /// Whether the engine may still be too early in its search to hear a command.
    pub(super) fn is_starting(&self) -> bool {
        !self.has_ended && self.starts_by.is_some_and(|time| Instant::now() < time)
    }

    /// Takes in what the engine has said so far. If it has died, that shows on its own turn.
    pub(super) fn listen(&mut self, connection: &mut Connection, last_answer: &str, options: &InfoOptions) {
        let until = Until { deadline: connection.in_a_moment(), cancelled: &AtomicBool::new(false) };
        while let Ok(line) = connection.next_line(until) {
            let mut words = Words(line);
            self.search_info.keep_matching_line(line, options);
            match words.next() {
                Some(b"info") => {
                    self.starts_by = None;
                    self.search_info.add_info(&Info::parse(words), &self.game, options);
                }
                // Its last move again is only an echo.
                Some(b"bestmove") => self.has_ended |= words.next() != Some(last_answer.as_bytes()),
                _ => {}
            }
        }
    }
}
