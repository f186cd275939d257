//! A command line as flags with their words.

use std::str::FromStr;

use crate::run::request::rule_words::switch;

pub(super) struct Flag<'a> {
    pub(super) name: &'a str,
    pub(super) words: &'a [String],
}

/// Given twice, each of these adds its words to the earlier ones, as in fastchess.
const CUMULATIVE: [&str; 7] = ["-openings", "-sprt", "-draw", "-resign", "-pgnout", "-epdout", "-log"];

/// The command line, with each cumulative flag given once.
pub(super) fn merged(arguments: &[String]) -> Vec<String> {
    let mut groups: Vec<Vec<String>> = Vec::new();
    for Flag { name, words } in split(arguments) {
        match groups.iter_mut().find(|group| group[0] == name && CUMULATIVE.contains(&name)) {
            Some(group) => group.extend_from_slice(words),
            None => groups.push([&[name.to_owned()], words].concat()),
        }
    }
    groups.concat()
}

/// A dash and a letter begin a flag, so `-5` is a word.
pub(super) fn split(arguments: &[String]) -> impl Iterator<Item = Flag<'_>> {
    let is_flag =
        |word: &str| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic);
    arguments
        .chunk_by(move |_, next| !is_flag(next))
        .map(|group| Flag { name: &group[0], words: &group[1..] })
}

impl<'a> Flag<'a> {
    /// True, for a flag that takes no words.
    pub(super) fn alone(&self) -> Result<bool, String> {
        self.words.first().map_or(Ok(true), |word| Err(format!("it takes no value, not `{word}`")))
    }

    pub(super) fn text(&self) -> Result<&'a str, String> {
        match self.words {
            [word] => Ok(word),
            _ => Err("it takes one value".into()),
        }
    }

    pub(super) fn number<T: FromStr>(&self) -> Result<T, String> {
        let text = self.text()?;
        text.parse().map_err(|_| format!("`{text}` is not a whole number in its range"))
    }

    /// The flag's `KEY=VALUE` words, all of whose keys must be among these.
    pub(super) fn keyed(&self, keys: &[&str]) -> Result<Keyed<'a>, String> {
        let pair = |word: &'a String| {
            let known = word.split_once('=').filter(|(key, _)| keys.contains(key));
            known.ok_or_else(|| format!("`{word}` is not supported; it takes {}=", keys.join("=, ")))
        };
        self.words.iter().map(pair).collect::<Result<_, _>>().map(Keyed)
    }
}

pub(super) struct Keyed<'a>(pub(super) Vec<(&'a str, &'a str)>);

impl<'a> Keyed<'a> {
    pub(super) fn all(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(given, _)| *given == key).map(|&(_, value)| value)
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a str> {
        self.all(key).last()
    }

    pub(super) fn required(&self, key: &str) -> Result<&'a str, String> {
        self.get(key).ok_or_else(|| format!("{key}= is missing"))
    }

    pub(super) fn switch(&self, key: &str, default: bool) -> Result<bool, String> {
        self.get(key).map_or(Ok(default), |value| switch(key, value))
    }

    /// The value, or the first choice if there is none.
    pub(super) fn choice(&self, key: &str, choices: &[&'static str]) -> Result<&'static str, String> {
        self.get(key)
            .map_or(Ok(choices[0]), |value| one_of(value, choices).map_err(|cause| format!("{key}={cause}")))
    }
}

pub(super) fn one_of(value: &str, choices: &[&'static str]) -> Result<&'static str, String> {
    let found = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
    found.copied().ok_or_else(|| format!("{value} is not supported; give one of {}", choices.join(", ")))
}
