//! Writing to the terminal without the panic that `println!` has for a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

use crate::error::Error;
use crate::records::Summary;

/// Results, to standard output. A reader that has gone away is no error.
pub(super) fn print(text: impl Display) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::aborted(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print_summary(summary: &Summary, json: bool) -> Result<(), Error> {
    if json { print(summary.to_json() + "\n") } else { print(summary) }
}

/// A line of progress or a warning, to standard error.
pub(super) fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
