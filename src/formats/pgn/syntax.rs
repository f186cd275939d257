//! The pieces of a PGN line: tag pairs and words.

use memchr::{memchr_iter, memchr2};

/// A tag pair at the start of some text.
pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    pub(super) escaped_value: &'a str,
    /// Bytes taken, brackets included.
    pub(super) length: usize,
}

/// Reads `[Name "value"]`. Many programs do not escape values, so a quote ends one only before `]`.
pub(super) fn tag(text: &str) -> Option<Tag<'_>> {
    let inner = text.strip_prefix('[')?.trim_ascii_start();
    let name_length = inner
        .bytes()
        .position(|byte| matches!(byte, b' ' | b'\t' | b'"' | b']'))
        .filter(|&length| length > 0)?;
    let (name, rest) = inner.split_at(name_length);
    let value = rest.trim_start().strip_prefix('"')?;
    let closed_at = |quote: usize| {
        let after = value[quote + 1..].trim_ascii_start().strip_prefix(']')?;
        Some(Tag { name, escaped_value: &value[..quote], length: text.len() - after.len() })
    };
    let bytes = value.as_bytes();
    let mut from = 0;
    while let Some(found) = bytes.get(from..).and_then(|b| memchr2(b'"', b'\\', b)) {
        let at = from + found;
        if bytes[at] == b'\\' {
            from = at + 2;
        } else if let Some(tag) = closed_at(at) {
            return Some(tag);
        } else {
            from = at + 1;
        }
    }
    // The value ends in a backslash that was not escaped.
    closed_at(value.rfind('"')?)
}

/// Whether `text` starts with an `Event` tag that another tag follows, there or on the next line. One that is
/// only quoted in a comment has none.
pub(super) fn starts_game(text: &str, next_line_start: Option<u8>) -> bool {
    const LONGEST_TAG: usize = 1000;
    text.starts_with("[Event \"")
        && tag(&text[..text.floor_char_boundary(LONGEST_TAG)]).is_some_and(|tag| {
            matches!(
                text[tag.length..].trim_ascii_start().bytes().next().or(next_line_start),
                None | Some(b'[')
            )
        })
}

/// Where a game begins that follows other text on its line.
pub(super) fn glued_game(line: &str, next_line_start: Option<u8>) -> Option<usize> {
    memchr_iter(b'[', line.as_bytes())
        .find(|&at| at > 0 && !line.starts_with(['%', ';']) && starts_game(&line[at..], next_line_start))
}

/// A no-break space in UTF-8, common in moves copied from web pages.
pub(super) const NO_BREAK_SPACE: [u8; 2] = [0xc2, 0xa0];

/// The length of the word that `text` starts with: at least one byte.
#[inline]
pub(super) fn word_length(text: &[u8]) -> usize {
    const ENDS_WORD: [bool; 256] = {
        let mut table = [false; 256];
        let enders = b" \t\x0b\x0c{}()[;$*";
        let mut index = 0;
        while index < enders.len() {
            table[enders[index] as usize] = true;
            index += 1;
        }
        table
    };
    if text[0] == b'*' {
        return 1;
    }
    (1..text.len())
        .find(|&at| {
            ENDS_WORD[usize::from(text[at])]
                || (!text[at].is_ascii() && text[at..].starts_with(&NO_BREAK_SPACE))
        })
        .unwrap_or(text.len())
}

/// What a word among the moves is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Word<'a> {
    /// Anything not known to be something else, without its move number, `!` and `?`.
    Move(&'a str),
    Result(&'static str),
    /// A move number, a glyph or another remark.
    Other,
}

#[inline]
pub(crate) fn classify(word: &str) -> Word<'_> {
    let mut word = word;
    if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
        if matches!(unnumbered, "" | "." | "...") {
            return Word::Other;
        }
        match word {
            "1-0" | "1–0" => return Word::Result("1-0"),
            "0-1" | "0–1" => return Word::Result("0-1"),
            "1/2-1/2" | "1/2–1/2" | "1/2" | "½-½" | "½–½" => return Word::Result("1/2-1/2"),
            "*" => return Word::Result("*"),
            _ => {}
        }
        if unnumbered.starts_with(['.', '…']) {
            word = unnumbered.trim_start_matches(['.', '…']);
        }
        if is_glyph(word) {
            return Word::Other;
        }
    }
    match word.trim_end_matches(['!', '?']) {
        "e.p." | "ep" => Word::Other,
        word => Word::Move(word),
    }
}

fn is_glyph(word: &str) -> bool {
    match word.strip_prefix('$') {
        Some(number) => !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()),
        // `--` is a null move, which must not vanish.
        None => !word.starts_with("--") && word.chars().all(|c| "!?+-=/#±∓∞⩲⩱".contains(c)),
    }
}

/// Whether `text` starts with the number of White's first move: `1.` but not `1...` or `1. ...`.
pub(super) fn starts_first_move(text: &str) -> bool {
    text.strip_prefix("1.").is_some_and(|rest| !rest.trim_start().starts_with(['.', '…']))
}

pub(super) fn ends_with_result(line: &str) -> bool {
    let last = line.split_ascii_whitespace().next_back();
    last.is_some_and(|word| matches!(classify(word), Word::Result(_)))
}
