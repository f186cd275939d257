//! What was said to and by one engine: the last of it for a fault's file, and all of it for `--log`.

use std::io::Write;
use std::time::{Instant, SystemTime};

use super::log_file::LogFile;

const KEPT_BYTES: usize = 16 << 10;
const KEPT_LINES: usize = 60;
/// What one answer may add to the log. A flood would otherwise fill the disk.
const LOGGED_BYTES_PER_ANSWER: usize = 1 << 20;
const STAMP_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Sent,
    Received,
}

impl Direction {
    fn mark(self) -> &'static [u8] {
        if self == Self::Sent { b"> " } else { b"< " }
    }
}

pub(super) struct Transcript {
    recent: Vec<u8>,
    log: Option<Log>,
}

/// Each engine appends whole lines through a handle of its own, so no lock is shared.
struct Log {
    file: LogFile,
    label: String,
    pending: Vec<u8>,
    bytes_left: usize,
    /// The one `bestmove` that is logged whatever precedes it has come.
    answered: bool,
}

impl Transcript {
    pub(super) fn new(log: Option<LogFile>, label: String) -> Self {
        let log = log.map(|file| Log {
            file,
            label,
            pending: Vec::new(),
            bytes_left: LOGGED_BYTES_PER_ANSWER,
            answered: false,
        });
        Self { recent: Vec::new(), log }
    }

    pub(super) fn record(&mut self, direction: Direction, line: &[u8], at: Instant) {
        if self.recent.len() > 4 * KEPT_BYTES {
            self.recent.drain(..self.recent.len() - KEPT_BYTES);
        }
        for part in [direction.mark(), &line[..line.len().min(KEPT_BYTES / 2)], b"\n"] {
            self.recent.extend_from_slice(part);
        }
        if let Some(log) = &mut self.log {
            log.record(direction, line, at);
        }
    }

    /// Call it off the engine's clock.
    pub(super) fn flush(&mut self) {
        if let Some(log) = &mut self.log {
            log.file.append(&log.pending);
            log.pending.clear();
        }
    }

    pub(super) fn last_lines(&self) -> String {
        let start = self.recent.len().saturating_sub(KEPT_BYTES);
        let text = String::from_utf8_lossy(&self.recent[start..]);
        let whole: Vec<&str> = text.lines().skip(usize::from(start > 0)).collect();
        whole[whole.len().saturating_sub(KEPT_LINES)..].join("\n")
    }
}

impl Log {
    fn record(&mut self, direction: Direction, mut line: &[u8], at: Instant) {
        if direction == Direction::Sent {
            (self.bytes_left, self.answered) = (LOGGED_BYTES_PER_ANSWER, false);
        } else if !line.starts_with(b"bestmove") || std::mem::replace(&mut self.answered, true) {
            if self.bytes_left == 0 {
                return;
            }
            self.bytes_left = self.bytes_left.saturating_sub(line.len() + self.label.len() + STAMP_BYTES);
            if self.bytes_left == 0 {
                line = b"(too much output: the rest of this answer is not logged)";
            }
        }
        let time = jiff::Timestamp::try_from(SystemTime::now() - at.elapsed()).unwrap_or_default();
        let _ = write!(self.pending, "{time:.6} {} ", self.label);
        for part in [direction.mark(), line, b"\n"] {
            self.pending.extend_from_slice(part);
        }
    }
}

impl Drop for Transcript {
    fn drop(&mut self) {
        self.flush();
    }
}
