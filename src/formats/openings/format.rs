//! Tells EPD from PGN by content, and a title from either.

use crate::base::InputError;
use crate::formats::{Lines, Word, classify};

const MAX_TITLE_LINES: usize = 3;

pub(super) enum Format {
    Epd,
    /// `numbered` is false for a file that begins with bare moves.
    Pgn {
        numbered: bool,
    },
}

/// Stops with the book's first real line as the current one. `None` if there is no such line.
pub(super) fn detect(lines: &mut Lines) -> Result<Option<Format>, InputError> {
    let mut titles = 0;
    while let Some(line) = lines.next_line()? {
        let line = line.trim();
        if is_blank_or_comment(line) {
            continue;
        }
        if matches!(line.split_whitespace().next(), Some("startpos" | "position")) {
            return Err(lines.error("this is a UCI command", "give one FEN a line, or PGN"));
        }
        if resembles_pgn(line) {
            return Ok(Some(Format::Pgn { numbered: !line.starts_with(char::is_alphabetic) }));
        }
        if resembles_fen(line) || titles == MAX_TITLE_LINES {
            return Ok(Some(Format::Epd));
        }
        titles += 1;
    }
    Ok(None)
}

/// `line` is trimmed. A row of commas is a spreadsheet's blank line.
#[inline]
pub(super) fn is_blank_or_comment(line: &str) -> bool {
    line.starts_with(['#', '%', ';']) || line.bytes().all(|byte| byte == b',')
}

// Both tests below are generous: a damaged first opening must be reported, not dropped as a title.

fn resembles_pgn(line: &str) -> bool {
    if line.starts_with('[') {
        return line.contains(['"', '/']);
    }
    let moves_part = line.split(['{', ';', '(']).next().unwrap_or(line);
    let (mut moves, mut others, mut has_result) = (0, 0, false);
    for word in moves_part.split_whitespace() {
        match classify(word) {
            Word::Move(word) if resembles_move(word) => moves += 1,
            Word::Move(_) => others += 1,
            Word::Result(_) => has_result = true,
            Word::Other => {}
        }
    }
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = after_number.len() < line.len() && after_number.starts_with('.');
    line.starts_with('{')
        || (numbered && (moves > 0 || has_result || others < 2))
        || (moves > others && !resembles_fen(line))
}

fn resembles_move(word: &str) -> bool {
    let has_square = |pair: &[u8]| matches!(pair, [b'a'..=b'h', b'0'..=b'9']);
    word.starts_with("O-O")
        || word.starts_with("0-0")
        || (word.len() <= 7 && word.as_bytes().windows(2).any(has_square))
}

fn resembles_fen(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().take(64).collect();
    let is_side_and_rights = |pair: &[&str]| {
        let is_right = |c| matches!(c, 'K' | 'Q' | 'k' | 'q' | '-');
        matches!(pair[0], "w" | "b") && pair[1].chars().all(is_right)
    };
    let is_board = |word: &&str| {
        let full_ranks = word.split(['/', '\\', '"']).filter(|rank| is_rank(rank));
        // A date may have an 8 in it, and a web address many slashes.
        full_ranks.map(str::len).sum::<usize>() > 2 || (word.matches('/').count() >= 5 && !word.contains('.'))
    };
    words.iter().any(is_board) || words.windows(2).any(is_side_and_rights)
}

/// Whether `text` describes eight squares as FEN does.
pub(super) fn is_rank(text: &str) -> bool {
    let (mut squares, mut after_digit) = (0, false);
    for byte in text.bytes() {
        squares += match byte.to_ascii_lowercase() {
            b'1'..=b'8' if !after_digit => usize::from(byte - b'0'),
            b'p' | b'n' | b'b' | b'r' | b'q' | b'k' => 1,
            _ => return false,
        };
        after_digit = byte.is_ascii_digit();
    }
    squares == 8
}
