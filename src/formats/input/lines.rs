//! Splits a stream into UTF-8 lines.

use std::io::{Cursor, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs::WINDOWS_1252;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};

use super::error::{Problem, byte_size};
use super::unpack::{ReadCounter, Stream};
use super::{MAX_LINE_BYTES, sniff, unpack};
use crate::base::InputError;

pub(super) const BLOCK_BYTES: usize = 64 << 10;
/// A file of empty lines would take a long time to reach the size limit, so lines are limited too.
const MOST_EMPTY_LINES: u64 = 30_000_000;

/// A file's lines, without their line ends. It checks and decodes a block at a time, so a line
/// costs one search for its end and no copy.
pub(crate) struct Lines {
    name: String,
    stream: Stream,
    counter: ReadCounter,
    /// Bytes not yet decoded: the start of a line whose end is still to come.
    pending: Vec<u8>,
    /// The last byte read was a CR, so an LF that comes next belongs to it.
    after_cr: bool,
    lacks_line_end: bool,
    /// Whole decoded lines, each ending in LF.
    text: String,
    current: Range<usize>,
    next: usize,
    number: u64,
    bytes: u64,
}

impl Lines {
    /// Opens a file or a pipe. `max_bytes` limits its unpacked size.
    pub(crate) fn open(path: &Path, max_bytes: u64) -> Result<Self, InputError> {
        Self::from_path(path, max_bytes, ReadCounter::new(false))
    }

    /// As [`Self::open`], and hashes the file for [`Self::sha256`].
    pub(crate) fn open_hashed(path: &Path, max_bytes: u64) -> Result<Self, InputError> {
        Self::from_path(path, max_bytes, ReadCounter::new(true))
    }

    /// Reads and hashes plain or gzip data that is not in a file. Messages call it `name`.
    pub(crate) fn from_reader(
        name: &str,
        mut reader: impl Read + Send + 'static,
    ) -> Result<Self, InputError> {
        let counter = ReadCounter::new(true);
        sniff::head(&mut reader)
            .map_err(Problem::from)
            .and_then(|head| unpack::unpack(head, reader, u64::MAX, &counter))
            .and_then(|stream| Self::new(name.to_owned(), stream, counter))
            .map_err(|problem| problem.in_file(name))
    }

    fn from_path(path: &Path, max_bytes: u64, counter: ReadCounter) -> Result<Self, InputError> {
        unpack::open(path, max_bytes, &counter)
            .and_then(|stream| Self::new(path.display().to_string(), stream, counter))
            .map_err(|problem| problem.in_file(path.display()))
    }

    fn new(name: String, mut stream: Stream, counter: ReadCounter) -> Result<Self, Problem> {
        let head = sniff::head(&mut stream)?;
        sniff::refuse_unsupported(&head)?;
        let utf16 = sniff::utf16(&head);
        let mut stream: Stream = Box::new(Cursor::new(head).chain(stream));
        if utf16.is_some() {
            let mut decoder = DecodeReaderBytesBuilder::new();
            stream = Box::new(decoder.encoding(utf16).build(stream));
        }
        Ok(Self {
            name,
            stream,
            counter,
            pending: Vec::new(),
            after_cr: false,
            lacks_line_end: false,
            text: String::new(),
            current: 0..0,
            next: 0,
            number: 0,
            bytes: 0,
        })
    }

    /// The next line, or `None` at the end of the file.
    #[inline]
    pub(crate) fn next_line(&mut self) -> Result<Option<&str>, InputError> {
        if self.next == self.text.len() && !self.refill()? {
            return Ok(None);
        }
        let rest = &self.text.as_bytes()[self.next..];
        let (skip, length) = match rest {
            [b'\n', ..] => (0, 0),
            // A byte-order mark may start any line, since users concatenate files.
            [0xef, 0xbb, 0xbf, ..] => (3, line_length(rest)),
            _ => (0, line_length(rest)),
        };
        self.number += 1;
        if length > MAX_LINE_BYTES {
            return Err(self.line_too_long(self.number));
        }
        self.current = self.next + skip..self.next + length;
        self.next += length + 1;
        Ok(Some(self.line()))
    }

    /// The line that [`Self::next_line`] last gave; empty before the first and after the last.
    #[inline]
    pub(crate) fn line(&self) -> &str {
        &self.text[self.current.clone()]
    }

    /// The number of that line, from 1.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the file ends within that line, as one still being written may.
    pub(crate) fn lacks_line_end(&self) -> bool {
        self.lacks_line_end
    }

    /// The file's name, for messages.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// An error at the current line.
    pub(crate) fn error(&self, cause: impl Into<String>, cure: impl Into<String>) -> InputError {
        InputError::new(&self.name, cause, cure).at_line(self.number)
    }

    /// The hex SHA-256 of the file as stored, once all lines are read; `None` if not hashed.
    pub(crate) fn sha256(&self) -> Option<String> {
        self.counter.sha256()
    }

    /// Replaces `text` with the next whole lines. False at the end of the file.
    #[cold]
    fn refill(&mut self) -> Result<bool, InputError> {
        self.bytes += self.text.len() as u64;
        if self.number > MOST_EMPTY_LINES.max(self.bytes / 3) {
            let cause =
                format!("the file is over the limit of {MOST_EMPTY_LINES} lines with almost nothing on them");
            return Err(self.error(cause, "check that it is the right file"));
        }
        self.text.clear();
        (self.current, self.next) = (0..0, 0);
        let end = loop {
            let start = self.pending.len();
            if start > MAX_LINE_BYTES {
                return Err(self.line_too_long(self.number + 1));
            }
            if !self.read_block()? {
                // DOS programs end a file with Ctrl-Z.
                self.pending.pop_if(|byte| *byte == 0x1a);
                if self.pending.is_empty() {
                    return Ok(false);
                }
                self.pending.push(b'\n');
                self.lacks_line_end = true;
                break self.pending.len();
            }
            if let Some(last) = memrchr(b'\n', &self.pending[start..]) {
                break start + last + 1;
            }
        };
        decode(&self.pending[..end], &mut self.text);
        self.pending.drain(..end);
        Ok(true)
    }

    /// Appends a block to `pending`, with LF for every line end. False at the end of the file.
    fn read_block(&mut self) -> Result<bool, InputError> {
        let start = self.pending.len();
        self.pending.reserve(BLOCK_BYTES);
        let count = (&mut self.stream)
            .take(BLOCK_BYTES as u64)
            .read_to_end(&mut self.pending)
            .map_err(|error| Problem::from(error).in_file(&self.name))?;
        if self.after_cr || memchr(b'\r', &self.pending[start..]).is_some() {
            let kept = unify_line_ends(&mut self.pending[start..], &mut self.after_cr);
            self.pending.truncate(start + kept);
        }
        if let Some(zero) = memchr(0, &self.pending[start..]) {
            let lines_before = memchr_iter(b'\n', &self.pending[..start + zero]).count();
            return Err(self
                .error(
                    "binary data (a zero byte), not text",
                    "check that it is the right file, and export it as text",
                )
                .at_line(self.number + lines_before as u64 + 1));
        }
        Ok(count > 0)
    }

    #[cold]
    fn line_too_long(&self, number: u64) -> InputError {
        let limit = byte_size(MAX_LINE_BYTES as u64);
        self.error(
            format!("the line length is over the limit of {limit}"),
            "check that it is the right file, and that it has line ends",
        )
        .at_line(number)
    }
}

#[inline]
fn line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).expect("every decoded line ends in LF")
}

/// Rewrites CRLF and CR as LF in place, and returns the new length.
fn unify_line_ends(block: &mut [u8], after_cr: &mut bool) -> usize {
    let mut kept = 0;
    for index in 0..block.len() {
        let byte = block[index];
        block[kept] = if byte == b'\r' { b'\n' } else { byte };
        kept += usize::from(!(*after_cr && byte == b'\n'));
        *after_cr = byte == b'\r';
    }
    kept
}

/// A line that is not UTF-8 is taken as Windows-1252. The choice is made for each line, not once as
/// a decoding library would, because a file may be joined from sources in both encodings.
fn decode(lines: &[u8], text: &mut String) {
    if let Ok(valid) = str::from_utf8(lines) {
        return text.push_str(valid);
    }
    for line in lines.split_inclusive(|&byte| byte == b'\n') {
        match str::from_utf8(line) {
            Ok(valid) => text.push_str(valid),
            Err(_) => text.push_str(&WINDOWS_1252.decode_without_bom_handling(line).0),
        }
    }
}
