//! Faults that are found while a file is read.

use std::{fmt, io};

use crate::base::InputError;

/// A fault found below the layer that knows the file's name. It can cross a `Read` boundary
/// inside an [`io::Error`].
#[derive(Debug, thiserror::Error)]
#[error("{cause}; {cure}")]
struct Problem {
    cause: String,
    cure: String,
}

pub(super) fn problem(cause: impl Into<String>, cure: impl Into<String>) -> io::Error {
    io::Error::other(Problem { cause: cause.into(), cure: cure.into() })
}

pub(super) fn is_problem(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<Problem>())
}

pub(super) fn damaged_archive(detail: impl fmt::Display) -> io::Error {
    problem(format!("the archive is cut short or damaged ({detail})"), "download or pack it again")
}

pub(super) fn too_large(max_bytes: u64) -> io::Error {
    let cause = format!("the unpacked size is over the limit of {}", byte_size(max_bytes));
    problem(cause, "check that it is the right file, or use a part of it")
}

pub(super) fn in_file(error: io::Error, file: &str) -> InputError {
    match (error.kind(), error.downcast()) {
        (_, Ok(Problem { cause, cure })) => InputError::new(file, cause, cure),
        (io::ErrorKind::NotFound, _) => InputError::new(file, "no such file", "check the path"),
        (io::ErrorKind::IsADirectory, _) => InputError::new(file, "this is a folder", "name a file in it"),
        (_, Err(error)) => {
            InputError::new(file, format!("cannot be read: {error}"), "check the path and its permissions")
        }
    }
}

pub(super) fn byte_size(bytes: u64) -> String {
    [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|&(bits, _)| bytes > 0 && bytes.trailing_zeros() >= bits)
        .map_or_else(|| format!("{bytes} bytes"), |(bits, unit)| format!("{} {unit}", bytes >> bits))
}

/// A user's text made fit for a message: short, and with no control characters.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 100;
    let escaped = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let shown: String = text.chars().take(MAX_CHARS).map(escaped).collect();
    if text.chars().nth(MAX_CHARS).is_some() { shown + "..." } else { shown }
}
