//! One line of an EPD or FEN book.

use std::borrow::Cow;
use std::fmt::Display;

use super::format::is_rank;
use super::{BookOptions, Start};
use crate::base::{Cure, InputError};
use crate::chess::Position;
use crate::formats::excerpt;

/// Reads a FEN of four to six fields, and any EPD operations after it.
pub(super) fn read(text: &str, file: &str, line: u64, options: &BookOptions) -> Result<Start, InputError> {
    // Most books are bare FENs, which need no splitting.
    if let Ok(position) = Position::from_fen(text, options.variant) {
        return Ok(Start { position, mended_at: None });
    }
    let unquoted = unquoted_cell(text);
    let (fen, operations) = split_fen(&unquoted);
    let error = |cause: &dyn Display, cure: Cure| {
        InputError::new(file, format!("{cause}, in `{}`", excerpt(text)), cure).at_line(line)
    };
    let parsed = if options.drops_stale_rights {
        Position::from_stale_fen(&fen, options.variant)
    } else {
        Position::from_fen(&fen, options.variant).map(|position| (position, false))
    };
    let (position, is_mended) = parsed.map_err(|cause| {
        error(&cause, if cause.needs_chess960() { Cure::ChooseChess960 } else { "correct it".into() })
    })?;
    let position =
        apply_operations(position, operations).map_err(|cause| error(&cause, "correct it".into()))?;
    Ok(Start { position, mended_at: is_mended.then_some(line) })
}

/// Undoes what a spreadsheet does to a line: quotes around it and empty cells after it.
fn unquoted_cell(line: &str) -> Cow<'_, str> {
    let line = line.trim_end_matches(',');
    match line.strip_prefix('"').and_then(|l| l.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\"").into(),
        None => line.into(),
    }
}

/// The FEN, with single spaces, and what follows it. Opcodes start with a letter; clocks do not.
fn split_fen(line: &str) -> (String, &str) {
    let mut fen = String::with_capacity(96);
    let mut rest = line.trim_start();
    for field in 0..6 {
        let end = rest.find(|c: char| c == ';' || c.is_whitespace());
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_opcode = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '#');
        if word.is_empty() || (field >= 4 && is_opcode) {
            break;
        }
        if field > 0 {
            fen.push(' ');
        }
        fen.push_str(word);
        rest = after.trim_start();
    }
    (fen, rest)
}

/// Takes the clocks from `hmvc` and `fmvn`. Other operations are ignored, but text that may be
/// part of the opening is not.
fn apply_operations(position: Position, text: &str) -> Result<Position, String> {
    let (mut half, mut full) = (position.halfmove_clock(), position.fullmove_number());
    let mut in_quotes = false;
    let ends_operation = |c| {
        in_quotes ^= c == '"';
        c == ';' && !in_quotes
    };
    for (index, operation) in text.split(ends_operation).enumerate() {
        let mut words = operation.split_whitespace();
        match words.next() {
            None => {}
            Some(word) if word.starts_with('#') => break,
            Some("hmvc") => half = clock("hmvc", words)?,
            Some("fmvn") => full = clock("fmvn", words)?,
            Some("moves") => return Err("moves after a position are read only from PGN".into()),
            Some(word) if index == 0 && !is_opcode(word, text.contains(';')) => {
                let word = excerpt(word);
                return Err(format!("`{word}` is neither a clock nor an EPD operation"));
            }
            Some(_) => {}
        }
        let unquoted = operation.split('"').next().unwrap_or(operation);
        let is_board = |word: &str| word.split('/').filter(|rank| is_rank(rank)).count() >= 7;
        if unquoted.contains('/') && unquoted.split_whitespace().any(is_board) {
            return Err("two positions on one line".into());
        }
    }
    Ok(position.with_clocks(half, full))
}

fn clock<'a>(opcode: &str, mut operands: impl Iterator<Item = &'a str>) -> Result<u32, String> {
    let number = operands.next().and_then(|text| text.parse().ok());
    match (number, operands.next()) {
        (Some(number), None) => Ok(number),
        _ => Err(format!("`{opcode}` needs one number of moves and a `;`")),
    }
}

/// Without the semicolon that should end an operation, only a standard opcode shows that it is one.
fn is_opcode(word: &str, has_semicolon: bool) -> bool {
    const STANDARD: [&str; 14] =
        ["acd", "acn", "acs", "am", "bm", "ce", "dm", "eco", "id", "nic", "pm", "pv", "rc", "sm"];
    let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (has_semicolon && is_name)
        || STANDARD.contains(&word)
        || matches!(word.as_bytes(), [b'c' | b'v', b'0'..=b'9'])
}
