//! Commands from standard input, and answers held back until the reader could be waiting for them.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use crate::base::{os, printable};

/// Ten times the `position` line of the longest possible game.
pub(super) const LONGEST_LINE: usize = 1 << 20;

pub(super) struct Console {
    input: Box<[u8]>,
    unread: Range<usize>,
    /// The rest of an overlong line is still to come.
    discarding: bool,
    ended: bool,
    pub(super) output: Vec<u8>,
    destination: Box<dyn Write + Send>,
    /// Nobody reads the output any more.
    abandoned: bool,
}

impl Console {
    pub(super) fn new(destination: Box<dyn Write + Send>) -> Self {
        Self {
            input: vec![0; LONGEST_LINE].into(),
            unread: 0..0,
            discarding: false,
            ended: false,
            output: Vec::new(),
            destination,
            abandoned: false,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.abandoned
    }

    /// Puts the next line in `line`, or returns false if there is none: yet, or with `wait`, ever.
    /// An overlong one is cut to [`LONGEST_LINE`] bytes, which no whole line reaches.
    pub(super) fn read_line(&mut self, line: &mut Vec<u8>, wait: bool) -> bool {
        loop {
            let unread = &self.input[self.unread.clone()];
            let end = memchr::memchr2(b'\n', b'\r', unread);
            if end.is_some() || unread.len() == LONGEST_LINE || (self.ended && !unread.is_empty()) {
                line.clear();
                line.extend_from_slice(&unread[..end.unwrap_or(unread.len())]);
                self.unread.start += end.map_or(unread.len(), |end| end + 1);
                if !std::mem::replace(&mut self.discarding, end.is_none()) {
                    return true;
                }
            } else if !self.fill(wait) || (!wait && self.discarding) {
                return false;
            }
        }
    }

    fn fill(&mut self, wait: bool) -> bool {
        self.flush();
        if self.ended || self.abandoned {
            return false;
        }
        self.input.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        match os::read_stdin(&mut self.input[self.unread.end..], wait) {
            Ok(None) => return false,
            Ok(Some(size @ 1..)) => self.unread.end += size,
            Ok(Some(0)) | Err(_) => self.ended = true,
        }
        true
    }

    pub(super) fn say(&mut self, line: impl Display) {
        writeln!(self.output, "{line}").expect("a vector accepts any bytes");
    }

    /// The text may quote the input, so it is kept short and printable.
    pub(super) fn complain(&mut self, text: &str) {
        let text = printable(text, 300);
        self.say(format_args!("info string {text}"));
    }

    pub(super) fn flush(&mut self) {
        if !self.output.is_empty() {
            let out = &mut self.destination;
            self.abandoned |= out.write_all(&self.output).and_then(|()| out.flush()).is_err();
            self.output.clear();
        }
    }
}
