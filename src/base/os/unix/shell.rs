//! The POSIX shell.

use std::process::Command;

pub(crate) use shlex::split as split_words;

pub(crate) const SHELL: &str = "sh";
pub(crate) const PLAIN_SIGNS: &str = "-_=+,./:@%";
pub(crate) const QUOTED_APOSTROPHE: &str = r"'\''";
pub(crate) const AND_RUN: &str = " && ";

pub(crate) fn shell(script: &str) -> Command {
    let mut shell = Command::new(SHELL);
    shell.args(["-c", script]);
    shell
}
