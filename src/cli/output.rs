//! Writing to the terminal without the panic that `println!` has for a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

use crate::base::{Error, FrontEnd, Notice};
use crate::model::Summary;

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

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<(), Error> {
    print(serde_json::to_string_pretty(value).map_err(Error::aborted)? + "\n")
}

/// Words as one would type them in a shell.
pub(super) fn shell_line(words: &[impl AsRef<str>]) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word.chars().all(|letter| letter.is_alphanumeric() || "-_=+,./:@%".contains(letter))
    };
    let quoted = |word: &str| {
        if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A line of progress or a warning, to standard error.
pub(super) fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// A notice as the native commands show it.
pub(super) fn notice_line(notice: &Notice) -> String {
    let label = if notice.is_warning() { "warning: " } else { "" };
    format!("{label}{}", notice.text(FrontEnd::CommandLine))
}
