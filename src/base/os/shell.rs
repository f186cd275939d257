//! Words and command lines, as the system's shells write them.

use std::path::Path;

use super::system::shell::{AND_RUN, PLAIN_SIGNS, QUOTED_APOSTROPHE};
pub(crate) use super::system::shell::{SHELL, shell, split_words};

/// Words as one would type them, in PowerShell on Windows. [`split_words`] reads them back.
pub(crate) fn shell_line(words: &[impl AsRef<str>]) -> String {
    join_quoted(words, PLAIN_SIGNS, QUOTED_APOSTROPHE)
}

/// Words as [`split_words`] reads them back on every system.
pub(crate) fn portable_line(words: &[impl AsRef<str>]) -> String {
    join_quoted(words, "-_=+./:", r#"'"'"'"#)
}

fn join_quoted(words: &[impl AsRef<str>], plain_signs: &str, apostrophe: &str) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word.chars().all(|letter| letter.is_alphanumeric() || plain_signs.contains(letter))
    };
    let quoted = |word: &str| {
        if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', apostrophe)) }
    };
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A [`shell_line`] for a command that is to run in `folder`.
pub(crate) fn shell_line_in(folder: &Path, words: &[impl AsRef<str>]) -> String {
    format!("cd {}{AND_RUN}{}", shell_line(&[folder.to_string_lossy()]), shell_line(words))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::fixed_cases(256))]

        #[test]
        fn quoted_words_read_back_as_they_were(words in prop::collection::vec(r#"[a-cé '"\\$#,=-]{0,6}"#, 1..4)) {
            for line in [shell_line(&words), portable_line(&words)] {
                prop_assert_eq!(split_words(&line), Some(words.clone()));
            }
        }
    }
}
