//! The commands that come during a search, which looks for them itself: no second thread is needed.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::console::Console;
use super::go::Go;
use super::info::write_info;
use crate::base::lock;
use crate::chess::Position;
use crate::engines::{Host, Reply};

const LOOK_INTERVAL: Duration = Duration::from_millis(1);
/// So that a flood of input cannot starve the search.
const LINES_A_LOOK: usize = 64;
const MOST_DEFERRED_BYTES: usize = 16 << 20;

/// Commands to carry out after this search.
#[derive(Default)]
pub(super) struct Deferred {
    lines: VecDeque<Vec<u8>>,
    bytes: usize,
    searches: usize,
    /// How many of those searches, from the first, a later `stop` or `quit` has ended.
    stopped: usize,
    /// How many of those searches a later `ponderhit` has reached.
    hit: usize,
}

impl Deferred {
    fn push(&mut self, line: Vec<u8>) {
        self.searches += usize::from(command(&line) == b"go");
        self.bytes += size_of::<Vec<u8>>() + line.len();
        self.lines.push_back(line);
    }

    pub(super) fn pop(&mut self) -> Option<Vec<u8>> {
        let line = self.lines.pop_front()?;
        self.searches -= usize::from(command(&line) == b"go");
        self.bytes -= size_of::<Vec<u8>>() + line.len();
        Some(line)
    }
}

fn command(line: &[u8]) -> &[u8] {
    line.trim_ascii_start().split(u8::is_ascii_whitespace).next().unwrap_or_default()
}

pub(super) struct Listener<'a> {
    pub(super) console: &'a mut Console,
    deferred: &'a mut Deferred,
    position: Position,
    infinite: bool,
    pondering: bool,
    stopped: bool,
    began: Instant,
    looked_at: Instant,
    reported: Option<Reply>,
}

impl<'a> Listener<'a> {
    pub(super) fn new(
        console: &'a mut Console,
        deferred: &'a mut Deferred,
        go: &Go,
        position: Position,
    ) -> Self {
        let take_one = |count: &mut usize| std::mem::replace(count, count.saturating_sub(1)) > 0;
        let (stopped, is_hit, now) =
            (take_one(&mut deferred.stopped), take_one(&mut deferred.hit), Instant::now());
        let (infinite, pondering) = (go.infinite, go.ponder && !is_hit);
        Self {
            console,
            deferred,
            position,
            infinite,
            pondering,
            stopped,
            began: now,
            looked_at: now,
            reported: None,
        }
    }

    fn should_stop(&mut self) -> bool {
        if self.looked_at.elapsed() >= LOOK_INTERVAL {
            for _ in 0..LINES_A_LOOK {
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

    /// Says nothing if that was the last report too.
    pub(super) fn report(&mut self, reply: Reply) {
        if self.reported.as_ref() != Some(&reply) {
            write_info(&reply, &self.position, self.began.elapsed(), &mut self.console.output);
            self.reported = Some(reply);
        }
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
        // A search that only `stop` can end gives way to the next.
        self.stopped |= self.is_held() && self.deferred.searches > 0;
        let (mut line, is_full) = (Vec::new(), self.deferred.bytes >= MOST_DEFERRED_BYTES);
        if self.stopped || is_full || !self.console.read_line(&mut line, wait) {
            // No `stop` can come any more.
            self.stopped |= self.is_held() && (is_full || self.console.has_ended());
            return false;
        }
        match command(&line) {
            b"" => {}
            b"isready" => self.console.say("readyok"),
            b"ponderhit" => (self.pondering, self.deferred.hit) = (false, self.deferred.searches),
            b"stop" => self.stop_all(),
            b"quit" => {
                self.stop_all();
                self.deferred.push(line);
            }
            _ => self.deferred.push(line),
        }
        true
    }

    fn stop_all(&mut self) {
        (self.stopped, self.deferred.stopped) = (true, self.deferred.searches);
    }
}

/// The lock is for a player that searches on several threads.
impl Host for Mutex<Listener<'_>> {
    fn should_stop(&self) -> bool {
        lock(self).should_stop()
    }

    fn wants_reports(&self) -> bool {
        true
    }

    fn report(&self, so_far: Reply) {
        let mut listener = lock(self);
        listener.report(so_far);
        listener.should_stop();
    }
}
