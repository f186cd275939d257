//! One game as it was written, in buffers that the next game reuses.

use std::ops::Range;

use super::comment::is_book;
use crate::chess::Variant;

/// A game's tags, main line and result.
#[derive(Debug, Default)]
pub(crate) struct PgnGame {
    /// All the text that the ranges below point into.
    pub(super) text: String,
    pub(super) tags: Vec<StoredTag>,
    pub(super) moves: Vec<StoredMove>,
    /// The token that ends the moves: `1-0`, `0-1`, `1/2-1/2` or `*`.
    pub(crate) result: Option<&'static str>,
    /// The line of the game's first tag or move.
    pub(crate) first_line: u64,
}

#[derive(Debug)]
pub(super) struct StoredTag {
    name: Range<usize>,
    value: Range<usize>,
    line: u64,
}

#[derive(Debug)]
pub(super) struct StoredMove {
    /// The comment runs from the word's end to `comment_end`.
    word: Range<usize>,
    comment_end: usize,
    line: u64,
}

/// A move of the main line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PgnMove<'a> {
    /// The move as written, without its number or any `!` and `?`.
    pub(crate) word: &'a str,
    /// The comments that follow it, joined by spaces; empty if there are none.
    pub(crate) comment: &'a str,
    pub(crate) line: u64,
}

impl PgnGame {
    /// Names and unescaped values, in the file's order.
    pub(crate) fn tags(&self) -> impl Iterator<Item = (&str, &str)> {
        let text = |range: &Range<usize>| &self.text[range.clone()];
        self.tags.iter().map(move |tag| (text(&tag.name), text(&tag.value)))
    }

    /// The value of the first tag of this name, in any letter case.
    pub(crate) fn tag(&self, name: &str) -> Option<&str> {
        self.tags().find_map(|(key, value)| key.eq_ignore_ascii_case(name).then_some(value))
    }

    /// The line of that tag, or the game's first line if there is none.
    pub(crate) fn tag_line(&self, name: &str) -> u64 {
        self.tags()
            .position(|(key, _)| key.eq_ignore_ascii_case(name))
            .map_or(self.first_line, |index| self.tags[index].line)
    }

    /// The `FEN` tag, unless it is blank.
    pub(crate) fn fen(&self) -> Option<&str> {
        self.tag("FEN").map(str::trim).filter(|fen| !fen.is_empty())
    }

    /// What the `Variant` tag says; `None` if that is not chess or Chess960.
    pub(crate) fn variant(&self) -> Option<Variant> {
        let name: String =
            self.tag("Variant").unwrap_or_default().to_lowercase().matches(char::is_alphanumeric).collect();
        match &name[..] {
            "" | "standard" | "chess" | "normal" | "fromposition" => Some(Variant::Standard),
            _ => {
                ["960", "fischer", "frc"].iter().any(|part| name.contains(part)).then_some(Variant::Chess960)
            }
        }
    }

    pub(crate) fn moves(&self) -> impl ExactSizeIterator<Item = PgnMove<'_>> {
        self.moves.iter().map(|stored| PgnMove {
            word: &self.text[stored.word.clone()],
            comment: &self.text[stored.word.end..stored.comment_end],
            line: stored.line,
        })
    }

    /// How many of the first moves are marked as the book's.
    pub(crate) fn book_plies(&self) -> usize {
        self.moves().take_while(|played| is_book(played.comment)).count()
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.tags.clear();
        self.moves.clear();
        self.result = None;
        self.first_line = 0;
    }

    pub(super) fn push_tag(&mut self, name: &str, escaped_value: &str, line: u64) {
        let name = self.push_text(name);
        let mut rest = escaped_value;
        while let Some((before, after)) = rest.split_once('\\') {
            self.text.push_str(before);
            // Any other backslash is itself, as in a Windows path.
            let escaped = usize::from(after.starts_with(['\\', '"']));
            self.text.push_str(if escaped == 1 { &after[..1] } else { "\\" });
            rest = &after[escaped..];
        }
        let value = name.end..self.push_text(rest).end;
        self.tags.push(StoredTag { name, value, line });
    }

    #[inline]
    pub(super) fn push_move(&mut self, word: &str, line: u64) {
        let word = self.push_text(word);
        self.moves.push(StoredMove { comment_end: word.end, word, line });
    }

    /// Adds to the last move's comment. A comment before the first move is dropped.
    #[inline]
    pub(super) fn push_comment(&mut self, comment: &str) {
        let comment = comment.trim_ascii();
        if let Some(last) = self.moves.last_mut()
            && !comment.is_empty()
        {
            if last.comment_end > last.word.end {
                self.text.push(' ');
            }
            self.text.push_str(comment);
            last.comment_end = self.text.len();
        }
    }

    #[inline]
    fn push_text(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.push_str(text);
        start..self.text.len()
    }
}
