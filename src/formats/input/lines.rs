//! Splits a stream into UTF-8 lines.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::WINDOWS_1252;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{byte_size, in_file};
use super::unpack::{ReadCounter, Stream};
use super::{MAX_LINE_BYTES, sniff, unpack};
use crate::base::{InputError, Notice};

pub(super) const BLOCK_BYTES: usize = 64 << 10;
/// A file of empty lines would take a long time to reach the size limit, so lines are limited too.
const MOST_EMPTY_LINES: u64 = 30_000_000;

/// A file's lines, without their line ends, which may be LF, CRLF or CR.
pub(crate) struct Lines {
    name: String,
    stream: BufReader<Stream>,
    counter: ReadCounter,
    line: String,
    /// The byte that ended that line, if one did.
    line_end: Option<u8>,
    number: u64,
    bytes: u64,
    /// The first line that had zero bytes at its start or end.
    first_padded_line: Option<u64>,
}

impl Lines {
    /// Opens a file or a pipe. `max_bytes` limits its unpacked size.
    pub(crate) fn open(path: &Path, max_bytes: u64) -> Result<Self, InputError> {
        Self::new(path.display(), false, |counter| unpack::open(path, max_bytes, counter))
    }

    /// As [`Self::open`], and hashes the file for [`Self::sha256`].
    pub(crate) fn open_hashed(path: &Path, max_bytes: u64) -> Result<Self, InputError> {
        Self::new(path.display(), true, |counter| unpack::open(path, max_bytes, counter))
    }

    /// Reads and hashes plain or packed data that is not in a file. Messages call it `name`.
    pub(crate) fn from_reader(name: &str, reader: impl Read + Send + 'static) -> Result<Self, InputError> {
        Self::new(name, true, |counter| unpack::unpack(reader, u64::MAX, counter))
    }

    pub(super) fn new(
        name: impl Display,
        is_hashed: bool,
        open: impl FnOnce(&ReadCounter) -> io::Result<Stream>,
    ) -> Result<Self, InputError> {
        let (name, counter) = (name.to_string(), ReadCounter::new(is_hashed));
        let stream = open(&counter).and_then(decoded).map_err(|error| in_file(error, &name))?;
        Ok(Self {
            name,
            stream,
            counter,
            line: String::new(),
            line_end: None,
            number: 0,
            bytes: 0,
            first_padded_line: None,
        })
    }

    /// The next line, or `None` at the end of the file.
    pub(crate) fn next_line(&mut self) -> Result<Option<&str>, InputError> {
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        self.read_line(&mut bytes).map_err(|error| in_file(error, &self.name))?;
        // DOS programs end a file with Ctrl-Z.
        bytes.pop_if(|byte| self.line_end.is_none() && *byte == 0x1a);
        if bytes.is_empty() && self.line_end.is_none() {
            return Ok(None);
        }
        self.number += 1;
        self.bytes += bytes.len() as u64 + 1;
        self.check_line(&bytes)?;
        if bytes.contains(&0) {
            let is_too_long = bytes.len() > MAX_LINE_BYTES;
            let is_all_zeros =
                self.number == 1 && self.line_end.is_none() && bytes.iter().all(|&byte| byte == 0);
            if is_too_long || is_all_zeros || is_binary(&bytes) {
                return Err(self.binary_error(self.number));
            }
            self.first_padded_line.get_or_insert(self.number);
            bytes.retain(|&byte| byte != 0);
        }
        // For each line, since a stream's first accent may come at any point, and users join files.
        self.line = String::from_utf8(bytes).unwrap_or_else(|not_utf8| {
            WINDOWS_1252.decode_without_bom_handling(not_utf8.as_bytes()).0.into_owned()
        });
        Ok(Some(self.line()))
    }

    /// Stops early in a line that is over the limit.
    fn read_line(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        if self.line_end.take() == Some(b'\r') && self.stream.fill_buf()?.starts_with(b"\n") {
            self.stream.consume(1);
        }
        while self.line_end.is_none() && bytes.len() <= MAX_LINE_BYTES {
            let block @ [_, ..] = self.stream.fill_buf()? else { break };
            let length = memchr::memchr2(b'\n', b'\r', block).unwrap_or(block.len());
            bytes.extend_from_slice(&block[..length]);
            self.line_end = block.get(length).copied();
            self.stream.consume(length + usize::from(self.line_end.is_some()));
        }
        Ok(())
    }

    fn check_line(&self, bytes: &[u8]) -> Result<(), InputError> {
        let (cause, cure) = if bytes.len() > MAX_LINE_BYTES && !bytes.contains(&0) {
            let limit = byte_size(MAX_LINE_BYTES as u64);
            (format!("the line length is over the limit of {limit}"), ", and that it has line ends")
        } else if self.number > MOST_EMPTY_LINES.max(self.bytes / 3) {
            (
                format!("the file is over the limit of {MOST_EMPTY_LINES} lines with almost nothing on them"),
                "",
            )
        } else {
            return Ok(());
        };
        Err(self.error(cause, format!("check that it is the right file{cure}")))
    }

    fn binary_error(&self, line: u64) -> InputError {
        let cause = "binary data (a zero byte), or else UTF-32, or UTF-16 with no byte-order mark";
        self.error(cause, "check that it is the right file, and save it as UTF-8").at_line(line)
    }

    /// For a format in which a line that zeros have cut short could pass for a whole one.
    pub(crate) fn refuse_zero_bytes(&self) -> Result<(), InputError> {
        self.first_padded_line.map_or(Ok(()), |line| Err(self.binary_error(line)))
    }

    /// A warning if zero bytes have been passed over.
    pub(crate) fn zero_bytes(&self) -> Option<Notice> {
        self.first_padded_line.map(|line| Notice::ZeroBytes { file: self.name.clone(), line })
    }

    /// The line that [`Self::next_line`] last gave; empty before the first and after the last.
    pub(crate) fn line(&self) -> &str {
        // In joined files, a byte-order mark may start any line.
        self.line.strip_prefix('\u{feff}').unwrap_or(&self.line)
    }

    /// The first byte after that line that is not white space, if it has been read from the file yet.
    pub(crate) fn next_byte(&self) -> Option<u8> {
        self.stream.buffer().iter().take(80).copied().find(|byte| !byte.is_ascii_whitespace())
    }

    /// The number of that line, from 1.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the file ends within that line, as one still being written may.
    pub(crate) fn lacks_line_end(&self) -> bool {
        self.line_end.is_none()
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
}

fn decoded(stream: Stream) -> io::Result<BufReader<Stream>> {
    // It decodes what has a UTF-16 byte-order mark, and passes all else through.
    let mut stream = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(stream);
    let head = sniff::head(&mut stream)?;
    sniff::refuse_unsupported(&head)?;
    Ok(BufReader::with_capacity(BLOCK_BYTES, Box::new(Cursor::new(head).chain(stream))))
}

/// Whether a line has zeros between its text. After a crash, a new game may follow them at once.
fn is_binary(line: &[u8]) -> bool {
    let pieces = line.split(|&byte| byte == 0).filter(|piece| !piece.trim_ascii().is_empty());
    pieces.skip(1).any(|piece| !piece.starts_with(b"[Event \""))
}
