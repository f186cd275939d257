//! What is wrong with a user's file, where, and what to do about it.

use std::fmt;

use crate::base::{FrontEnd, setting};

/// Displays as `FILE, line N: cause; cure`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct InputError(Box<Fields>);

#[derive(Debug, Clone, PartialEq)]
struct Fields {
    file: String,
    line: Option<u64>,
    cause: String,
    cure: Cure,
    is_skippable: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cure {
    /// Advice that names no setting.
    Text(String),
    ChooseChess960,
    ShortenLines,
    ReplaceBookOrShortenLines,
}

impl<T: Into<String>> From<T> for Cure {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl InputError {
    /// A fault of the file as a whole, unless [`Self::at_line`] follows.
    pub(crate) fn new(file: impl fmt::Display, cause: impl Into<String>, cure: impl Into<Cure>) -> Self {
        let (file, cause, cure) = (file.to_string(), cause.into(), cure.into());
        Self(Box::new(Fields { file, line: None, cause, cure, is_skippable: false }))
    }

    /// Names the line, counted from 1.
    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// Puts `summary` before the cause.
    pub(crate) fn led_by(mut self, summary: &str) -> Self {
        self.0.cause = format!("{summary}: {}", self.0.cause);
        self
    }

    /// Adds that the user may have bad openings skipped instead.
    pub(crate) fn skippable(mut self) -> Self {
        self.0.is_skippable = true;
        self
    }

    pub(crate) fn text(&self, front_end: FrontEnd) -> String {
        let Fields { file, line, cause, cure, is_skippable } = &*self.0;
        let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
        let with_plies = front_end.advice(setting::PLIES, |plies| format!(" with `{plies}`"));
        let mut cure = match cure {
            Cure::Text(text) => text.clone(),
            Cure::ChooseChess960 => {
                format!("for a Chess960 book add `{}`", front_end.name(setting::CHESS960))
            }
            Cure::ShortenLines => format!("shorten its lines{with_plies}"),
            Cure::ReplaceBookOrShortenLines => format!("use another book, or shorten PGN lines{with_plies}"),
        };
        if *is_skippable {
            cure += &front_end
                .advice(setting::SKIP_BAD_OPENINGS, |skip| format!(", or drop such openings with `{skip}`"));
        }
        format!("{file}{line}: {cause}; {cure}")
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(FrontEnd::CommandLine))
    }
}

impl std::error::Error for InputError {}
