//! The `KEY=VALUE` words of `--draw` and `--resign`.

use std::str::FromStr;

use crate::referee::{DrawRule, ResignRule};

/// Words whose keys are all known, and each given once.
pub(super) struct Words<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Words<'a> {
    pub(super) fn new(words: &'a [String], keys: &[&str]) -> Result<Self, String> {
        let mut pairs = Vec::new();
        for word in words.iter().flat_map(|word| word.split_whitespace()) {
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

    pub(super) fn text(&self, key: &str) -> Option<&'a str> {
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

pub(super) fn whole_number<T: FromStr>(key: &str, value: &str) -> Result<T, String> {
    value.parse().map_err(|_| format!("{key}={value}: give a whole number, 0 or more"))
}

pub(super) fn switch(key: &str, value: &str) -> Result<bool, String> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err(format!("{key}={value}: give true or false")),
    }
}

pub(super) fn draw_rule(words: &[String]) -> Result<DrawRule, String> {
    let words = Words::new(words, &["movenumber", "movecount", "score"])?;
    let move_number = words.count("movenumber")?.unwrap_or(0);
    // A count of 0 draws at that move whatever the scores.
    let move_count = if move_number > 0 { words.required("movecount")? } else { words.move_count()? };
    Ok(DrawRule { move_number, move_count, score: words.required("score")? })
}

pub(super) fn resign_rule(words: &[String]) -> Result<ResignRule, String> {
    let words = Words::new(words, &["movecount", "score", "twosided"])?;
    let two_sided = words.text("twosided").map_or(Ok(false), |value| switch("twosided", value))?;
    Ok(ResignRule {
        move_count: words.move_count()?,
        score: words.required("score")?,
        two_sided,
        either_sign: false,
    })
}
