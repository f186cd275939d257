//! The default suite. Every run loads it and most use little of it, so a line is parsed only when
//! it is asked for; a test checks them all.

use super::{Book, Opening, Source};
use crate::base::InputError;
use crate::chess::{Position, Variant};
use crate::formats::Lines;

/// `openings/README.md` has the command that makes it.
pub(super) const PACKED: &[u8] = include_bytes!("../../../openings/default.epd.gz");

/// Valid FENs, one after another.
#[derive(Debug)]
pub(super) struct Fens {
    text: String,
    /// Where each one starts, and then where the last ends.
    bounds: Vec<u32>,
    variant: Variant,
}

pub(super) fn load(variant: Variant) -> Result<Book, InputError> {
    let mut lines = Lines::from_reader("the default suite", PACKED)?;
    let mut fens = Fens { text: String::new(), bounds: vec![0], variant };
    while let Some(line) = lines.next_line()? {
        fens.text.push_str(line);
        fens.bounds.push(fens.text.len() as u32);
    }
    let sha256 = lines.sha256().expect("a reader is always hashed");
    Ok(Book { source: Source::Embedded(fens), sha256, skipped: 0, warnings: Vec::new() })
}

impl Fens {
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn get(&self, index: usize) -> Opening {
        let fen = &self.text[self.bounds[index] as usize..self.bounds[index + 1] as usize];
        let start = Position::from_fen(fen, self.variant).expect("the default suite is valid");
        Opening { number: index as u64 + 1, start, moves: Vec::new() }
    }
}
