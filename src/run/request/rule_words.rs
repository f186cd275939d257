//! The `KEY=VALUE` words of `--draw` and `--resign`.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::referee::{DrawRule, ResignRule};

/// Words whose keys are all known, and each given once.
struct Words<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Words<'a> {
    fn new(words: &'a str, keys: &[&str]) -> Result<Self, String> {
        let mut pairs = Vec::new();
        for word in words.split_whitespace() {
            let Some((key, value)) = word.split_once('=').filter(|(key, _)| keys.contains(key)) else {
                return Err(format!("`{word}` is not one of {}=", keys.join("=, ")));
            };
            if pairs.iter().any(|&(earlier, _)| earlier == key) {
                return Err(format!("{key}= is given twice"));
            }
            pairs.push((key, value));
        }
        Ok(Self(pairs))
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|(given, _)| *given == key).map(|&(_, value)| value)
    }

    fn count(&self, key: &str) -> Result<Option<u32>, String> {
        self.text(key).map(|value| whole_number(key, value)).transpose()
    }

    fn required(&self, key: &str) -> Result<u32, String> {
        self.count(key)?.ok_or_else(|| format!("{key}= is missing"))
    }

    fn move_count(&self) -> Result<u32, String> {
        Some(self.required("movecount")?)
            .filter(|&moves| moves > 0)
            .ok_or_else(|| "movecount= must be at least 1".into())
    }
}

pub(crate) fn whole_number<T: FromStr>(key: &str, value: &str) -> Result<T, String> {
    value.parse().map_err(|_| format!("{key}={value}: give a whole number, 0 or more"))
}

pub(crate) fn switch(key: &str, value: &str) -> Result<bool, String> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err(format!("{key}={value}: give true or false")),
    }
}

impl FromStr for DrawRule {
    type Err = String;

    fn from_str(words: &str) -> Result<Self, String> {
        let words = Words::new(words, &["movenumber", "movecount", "score"])?;
        let move_number = words.count("movenumber")?.unwrap_or(0);
        // A count of 0 draws at that move whatever the scores.
        let move_count = if move_number > 0 { words.required("movecount")? } else { words.move_count()? };
        Ok(Self { move_number, move_count, score: words.required("score")? })
    }
}

impl Display for DrawRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "movenumber={} movecount={} score={}", self.move_number, self.move_count, self.score)
    }
}

impl FromStr for ResignRule {
    type Err = String;

    fn from_str(words: &str) -> Result<Self, String> {
        let words = Words::new(words, &["movecount", "score", "twosided"])?;
        let two_sided = words.text("twosided").map_or(Ok(false), |value| switch("twosided", value))?;
        let (move_count, score) = (words.move_count()?, words.required("score")?);
        Ok(Self { move_count, score, two_sided, either_sign: false })
    }
}

impl Display for ResignRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "movecount={} score={} twosided={}", self.move_count, self.score, self.two_sided)
    }
}
