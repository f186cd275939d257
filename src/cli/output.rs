//! Writing to the terminal without the panic that `println!` has for a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

pub(super) use crate::base::os::shell_line;
use crate::base::{Error, FrontEnd, Notice, without_escapes};

/// Results, to standard output. A reader that has gone away is no error.
pub(super) fn print(text: impl Display) -> Result<(), Error> {
    print_as_is(&without_workflow_commands(text.to_string()))
}

fn print_as_is(text: &str) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::aborted(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print_summary(summary: &(impl Display + Serialize), json: bool) -> Result<(), Error> {
    if json { print_json(summary) } else { print(summary) }
}

pub(super) fn print_json(value: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(value).map_err(Error::aborted)?;
    // The escape leaves each value as it is.
    print(json.replace("##[", "#\\u0023[") + "\n")
}

/// A line of progress or a warning, to standard error. It may quote a build, git or an engine.
pub(super) fn note(text: impl Display) {
    let _ =
        io::stderr().write_all(without_workflow_commands(without_escapes(format!("{text}\n"))).as_bytes());
}

fn is_on_github_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// A line of our own for GitHub Actions. It reads both streams, so a reserved standard output costs nothing.
pub(super) fn workflow_command(line: &str, spare_stdout: bool) {
    if is_on_github_actions() && (spare_stdout || print_as_is(line).is_err()) {
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

/// Messages quote engines and builds. GitHub obeys a line that begins with `::`, or has `##[` anywhere.
fn without_workflow_commands(text: String) -> String {
    if !is_on_github_actions() {
        return text;
    }
    let is_command =
        |line: &str| line.trim_start_matches(|letter: char| !letter.is_ascii_graphic()).starts_with("::");
    let lines =
        text.split_inclusive(['\n', '\r']).flat_map(|line| [if is_command(line) { "| " } else { "" }, line]);
    lines.collect::<String>().replace("##[", "## [")
}

/// A notice as the native commands show it.
pub(super) fn notice_line(notice: &Notice) -> String {
    let label = if notice.is_warning() { "warning: " } else { "" };
    format!("{label}{}", notice.text(FrontEnd::CommandLine))
}
