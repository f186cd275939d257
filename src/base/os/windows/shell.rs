//! `cmd` for builds, and PowerShell's quoting for what a user is to type.

use std::os::windows::process::CommandExt;
use std::process::Command;

pub(crate) const SHELL: &str = "cmd";
pub(crate) const PLAIN_SIGNS: &str = r"-_=+./\:%";
pub(crate) const QUOTED_APOSTROPHE: &str = "''";
pub(crate) const AND_RUN: &str = "; & ";

pub(crate) fn shell(script: &str) -> Command {
    // It would run only the first line.
    let script = script.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join(" && ");
    let mut shell = Command::new(SHELL);
    // With /S it takes off the outer quotation marks, and leaves the script's own.
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{script}\""));
    shell
}

/// A backslash is no escape. `'` quotes only at the start of a word or a value, or after a quoted part, since
/// names such as `C:\Users\O'Neill` hold one. `None` if a quotation mark is not closed.
pub(crate) fn split_words(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let (mut letters, mut was_quoted) = (text.chars().peekable(), false);
    while let Some(letter) = letters.next() {
        let is_start = was_quoted || word.as_ref().is_none_or(|word| word.ends_with('='));
        was_quoted = quote.is_some();
        match quote {
            Some(mark) if letter == mark && letters.next_if_eq(&mark).is_none() => quote = None,
            None if letter == '"' || (letter == '\'' && is_start) => {
                word.get_or_insert_default();
                quote = Some(letter);
            }
            None if letter.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
