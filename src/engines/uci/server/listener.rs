//! The commands that come during a search, which looks for them itself: no second thread is needed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::console::Console;
use super::go::Go;
use crate::engines::uci::Words;

const LOOK_INTERVAL: Duration = Duration::from_millis(1);
const MOST_DEFERRED: usize = 16;

pub(super) struct Listener<'a> {
    pub(super) console: &'a mut Console,
    /// Commands to carry out after this search.
    deferred: &'a mut VecDeque<Vec<u8>>,
    infinite: bool,
    pondering: bool,
    stopped: bool,
    looked_at: Instant,
}

impl<'a> Listener<'a> {
    pub(super) fn new(console: &'a mut Console, deferred: &'a mut VecDeque<Vec<u8>>, go: &Go) -> Self {
        let (infinite, pondering) = (go.infinite, go.ponder);
        Self { console, deferred, infinite, pondering, stopped: false, looked_at: Instant::now() }
    }

    pub(super) fn should_stop(&mut self) -> bool {
        if self.looked_at.elapsed() >= LOOK_INTERVAL {
            // Bounded, so that a flood of input cannot starve the search.
            for _ in 0..MOST_DEFERRED {
                if self.stopped || !self.hear(false) {
                    break;
                }
            }
            self.console.flush();
            self.stopped |= self.console.is_abandoned();
            self.looked_at = Instant::now();
        }
        self.stopped
    }

    /// Returns once the answer may be given.
    pub(super) fn hold_answer(&mut self) {
        while self.is_held() && !self.stopped && self.hear(true) {}
    }

    fn is_held(&self) -> bool {
        self.infinite || self.pondering
    }

    /// Whether there was a command.
    fn hear(&mut self, wait: bool) -> bool {
        // What follows another `go` is meant for that search.
        let next_is_due = self.deferred.len() >= MOST_DEFERRED
            || self.deferred.back().is_some_and(|line| Words(line).next() == Some(b"go"));
        let mut line = Vec::new();
        if next_is_due || !self.console.read_line(&mut line, wait) {
            // No `stop` can come any more.
            self.stopped |= self.is_held() && (next_is_due || self.console.has_ended());
            return false;
        }
        match Words(&line).next() {
            None => {}
            Some(b"isready") => self.console.say("readyok"),
            Some(b"ponderhit") => self.pondering = false,
            Some(b"stop") => self.stopped = true,
            Some(word) => {
                self.stopped |= word == b"quit";
                self.deferred.push_back(line);
            }
        }
        true
    }
}
