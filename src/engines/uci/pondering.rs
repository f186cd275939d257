//! A search on the opponent's time.

use std::sync::atomic::AtomicBool;

use super::connection::{Connection, Until};
use super::info::{Info, Words};
use super::search_info::{InfoOptions, SearchInfo};
use crate::chess::Game;

/// The option by which an engine says that it can, and is told that it will.
pub(crate) const PONDER: &str = "Ponder";

pub(super) struct Pondering {
    /// With the move that the engine expects.
    pub(super) game: Game,
    pub(super) search_info: SearchInfo,
    /// It has given its `bestmove` already, though it should have waited for `ponderhit` or `stop`.
    pub(super) has_ended: bool,
}

impl Pondering {
    /// Takes in what the engine has said so far. If it has died, that shows on its own turn.
    pub(super) fn listen(&mut self, connection: &mut Connection, last_answer: &str, options: &InfoOptions) {
        let until = Until { deadline: connection.in_a_moment(), cancelled: &AtomicBool::new(false) };
        while let Ok(line) = connection.next_line(until) {
            let mut words = Words(line);
            self.search_info.keep_matching_line(line, options);
            match words.next() {
                Some(b"info") => self.search_info.add_info(&Info::parse(words), &self.game, options),
                // Its last move again is only an echo.
                Some(b"bestmove") => self.has_ended |= words.next() != Some(last_answer.as_bytes()),
                _ => {}
            }
        }
    }
}
