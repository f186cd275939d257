//! The one place that opens users' text files.
//!
//! A file may be plain or packed, in UTF-8, Windows-1252 or UTF-16 with a byte-order mark, with any
//! line ends. It is read as a stream of UTF-8 lines in bounded memory.

mod error;
mod lines;
mod members;
mod sniff;
mod tar_members;
#[cfg(test)]
mod tests;
mod unpack;
mod zip_member;

use std::path::Path;

pub(crate) use error::excerpt;
pub(crate) use lines::Lines;

use crate::base::InputError;

/// The longest line of any file, in bytes. A long annotated game on one line is far shorter.
const MAX_LINE_BYTES: usize = 4 << 20;

/// Reads a whole small file, with `\n` after each line. `max_bytes` limits its unpacked size.
pub(crate) fn read_to_string(path: &Path, max_bytes: u64) -> Result<String, InputError> {
    join(Lines::open(path, max_bytes)?)
}

/// As [`read_to_string`], for content that is not in a file. Messages call it `name`.
pub(crate) fn decode(name: &str, bytes: Vec<u8>, max_bytes: u64) -> Result<String, InputError> {
    join(Lines::new(name, false, |counter| unpack::unpack(std::io::Cursor::new(bytes), max_bytes, counter))?)
}

fn join(mut lines: Lines) -> Result<String, InputError> {
    let mut text = String::new();
    while let Some(line) = lines.next_line()? {
        text.push_str(line);
        text.push('\n');
    }
    lines.refuse_zero_bytes()?;
    Ok(text)
}
