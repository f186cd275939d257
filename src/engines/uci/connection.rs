//! Lines to and from an engine process, on the caller's own thread and always under a deadline.

use std::io;
use std::ops::Range;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::log_file::LogFile;
use super::stderr::StderrTail;
use super::transcript::{Direction, Transcript};
use crate::base::os::{Ending, PipedProcess};

/// Longer lines from an engine are discarded.
pub(super) const LONGEST_LINE: usize = 64 << 10;
/// How often a wait looks whether the run was cancelled or the engine has died.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
pub(crate) const QUIT_GRACE: Duration = Duration::from_secs(1);

/// Why no line came.
#[derive(Debug)]
pub(crate) enum NoAnswer {
    Deadline,
    Cancelled,
    /// The engine is gone; this says how.
    Ended(Ending),
}

/// When to give up waiting.
#[derive(Clone, Copy)]
pub(crate) struct Until<'a> {
    pub(crate) deadline: Instant,
    pub(crate) cancelled: &'a AtomicBool,
}

pub(crate) struct Connection {
    process: PipedProcess,
    stderr: StderrTail,
    pub(super) transcript: Transcript,
    buffer: Box<[u8]>,
    unread: Range<usize>,
    /// The rest of an overlong line is still to come.
    discarding: bool,
    pub(super) has_discarded: bool,
    /// What the pipe has had no room for yet.
    unsent: Vec<u8>,
    /// When the pipe was last written or read.
    last_event: Instant,
    checked_at: Instant,
    quit_at: Option<Instant>,
    /// The options to send, which follow the engine's files to their copies.
    pub(super) options: Vec<(String, String)>,
    /// Holds those copies. Last, so that it outlives the process.
    pub(super) old_version: Option<TempDir>,
}

impl Connection {
    pub(super) fn open(
        mut command: Command,
        transcript: Transcript,
        stderr_copy: Option<LogFile>,
    ) -> io::Result<Self> {
        let (process, stderr) = PipedProcess::spawn(&mut command)?;
        let now = Instant::now();
        Ok(Self {
            process,
            stderr: StderrTail::drain(stderr, stderr_copy)?,
            transcript,
            buffer: vec![0; LONGEST_LINE].into(),
            unread: 0..0,
            discarding: false,
            has_discarded: false,
            unsent: Vec::new(),
            last_event: now,
            checked_at: now,
            quit_at: None,
            options: Vec::new(),
            old_version: None,
        })
    }

    /// Sends whole lines in one write, and returns when it did. Any failure shows at the next read.
    pub(crate) fn send(&mut self, lines: &[u8]) -> Instant {
        let now = Instant::now();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', lines) {
            self.transcript.record(Direction::Sent, &lines[start..end], now);
            start = end + 1;
        }
        self.unsent.extend_from_slice(lines);
        (self.last_event, self.checked_at) = (now, now);
        self.write_unsent();
        now
    }

    fn write_unsent(&mut self) {
        let written = self.process.write(&self.unsent).unwrap_or(self.unsent.len());
        self.unsent.drain(..written);
    }

    pub(super) fn process_id(&self) -> u32 {
        self.process.group.id()
    }

    /// When the line last returned came out of the pipe.
    pub(crate) fn received_at(&self) -> Instant {
        self.last_event
    }

    /// The next line that is not blank, trimmed.
    pub(crate) fn next_line(&mut self, until: Until<'_>) -> Result<&[u8], NoAnswer> {
        let line = loop {
            match self.buffered_line() {
                Some(line) if self.buffer[line.clone()].trim_ascii().is_empty() => {}
                Some(line) => break line,
                None => self.fill(until)?,
            }
        };
        let line = self.buffer[line].trim_ascii();
        self.transcript.record(Direction::Received, line, self.last_event);
        Ok(line)
    }

    /// A deadline that leaves just enough time to read what has come already.
    pub(super) fn in_a_moment(&mut self) -> Instant {
        self.last_event = Instant::now();
        self.last_event + Duration::from_micros(100)
    }

    fn buffered_line(&mut self) -> Option<Range<usize>> {
        let start = self.unread.start;
        let end = start + memchr::memchr2(b'\n', b'\r', &self.buffer[self.unread.clone()])?;
        self.unread.start = end + 1;
        Some(if std::mem::take(&mut self.discarding) { end..end } else { start..end })
    }

    fn fill(&mut self, until: Until<'_>) -> Result<(), NoAnswer> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        if self.unread.end == LONGEST_LINE {
            (self.unread, self.discarding, self.has_discarded) = (0..0, true, true);
        }
        let mut now = self.last_event;
        loop {
            if now >= until.deadline {
                return Err(NoAnswer::Deadline);
            }
            // A child may keep the pipe open, so the end of the output cannot be relied on.
            let mut ending = None;
            if now >= self.checked_at + CHECK_INTERVAL {
                if until.cancelled.load(Ordering::Relaxed) {
                    return Err(NoAnswer::Cancelled);
                }
                (ending, self.checked_at) = (self.process.group.ending(), now);
            }
            let timeout = if ending.is_some() { Duration::ZERO } else { self.timeout(until.deadline - now) };
            let read = self.process.read(&mut self.buffer[self.unread.end..], timeout);
            now = Instant::now();
            match read {
                Ok(Some(size @ 1..)) => {
                    if ending.is_some() {
                        // Silence its children, so that the pipe ends after its own last words.
                        self.process.group.kill();
                    }
                    self.unread.end += size;
                    self.last_event = now;
                    return Ok(());
                }
                Ok(None) if ending.is_none() => self.transcript.flush(),
                _ => return Err(NoAnswer::Ended(self.cause_of_end())),
            }
        }
    }

    /// How long to wait for output, given that there may be input left to send.
    fn timeout(&mut self, time_left: Duration) -> Duration {
        if !self.unsent.is_empty() {
            self.write_unsent();
        }
        time_left.min(if self.unsent.is_empty() { CHECK_INTERVAL } else { Duration::from_millis(1) })
    }

    fn cause_of_end(&mut self) -> Ending {
        // The pipe closes a moment before the exit status can be had.
        self.await_exit(Duration::from_millis(200));
        self.process.group.ending().unwrap_or(Ending::ClosedOutput)
    }

    /// Whether it exited in time. Its output is read meanwhile, so that it cannot block.
    fn await_exit(&mut self, grace: Duration) -> bool {
        let deadline = Instant::now() + grace;
        while self.process.group.ending().is_none() {
            if Instant::now() >= deadline {
                return false;
            }
            self.unread = 0..0;
            if !matches!(self.process.read(&mut self.buffer, Duration::from_millis(5)), Ok(Some(1..) | None))
            {
                std::thread::sleep(Duration::from_micros(200));
            }
        }
        true
    }

    /// Returns when the engine was first asked.
    pub(super) fn ask_to_quit(&mut self) -> Instant {
        let asked_at = self.quit_at.unwrap_or_else(|| self.send(b"quit\n"));
        self.process.close_input();
        *self.quit_at.insert(asked_at)
    }

    /// Asks the engine to exit, and says whether it did.
    pub(crate) fn quit(&mut self) -> bool {
        let waited = self.ask_to_quit().elapsed();
        self.await_exit(QUIT_GRACE.saturating_sub(waited))
    }

    /// Kills the engine, and returns the last protocol lines and the end of its standard error.
    pub(crate) fn kill(&mut self) -> (String, String) {
        self.process.group.kill();
        (self.transcript.last_lines(), self.stderr.tail_text())
    }
}
