//! Opening books: EPD or PGN files, checked in full and held compactly.

mod embedded;
mod epd;

mod format;
mod loader;
mod pgn_line;
mod store;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::base::{InputError, Notice};
use crate::chess::{Game, Move, Position, Variant};
use crate::formats::Lines;
use store::Store;

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// With these, the largest book takes under 500 MB of memory. Skipped openings count, to bound the time too.
pub(crate) const MAX_OPENINGS: u32 = 8_000_000;
const MAX_TOTAL_PLIES: usize = 64_000_000;

/// How to read a book.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BookOptions {
    pub(crate) variant: Variant,
    /// Use at most this many moves of each PGN line. The rest are still checked.
    pub(crate) plies: Option<u32>,
    /// Drop malformed and illegal openings instead of refusing the book.
    pub(crate) skip_bad: bool,
    /// Mend a position that has a right which it cannot have, instead of taking it for malformed.
    pub(crate) drops_stale_rights: bool,
}

/// A start position and the legal moves played from it, after which the game is not over.
#[derive(Clone, Debug)]
pub(crate) struct Opening {
    /// The opening's place in the file, from 1, counting skipped openings.
    pub(crate) number: u64,
    pub(crate) start: Position,
    pub(crate) moves: Vec<Move>,
}

impl Opening {
    /// The position in which the engines take over.
    pub(crate) fn end(&self) -> Position {
        self.moves.iter().fold(self.start, |position, &played| position.after_legal(played))
    }

    /// The game as it stands when the engines take over.
    pub(crate) fn game(&self) -> Game {
        let mut game = Game::new(self.start);
        for &played in &self.moves {
            game.play(played).expect("an opening's moves are legal");
        }
        game
    }
}

/// At least one usable opening.
#[derive(Debug)]
pub(crate) struct Book {
    source: Source,
    /// The hex SHA-256 of the file as stored, packed or not.
    pub(crate) sha256: String,
    /// How many openings were dropped, as bad or as already over.
    pub(crate) skipped: u64,
    pub(crate) warnings: Vec<Notice>,
}

#[derive(Debug)]
enum Source {
    File(Store),
    Embedded(embedded::Fens),
}

impl Book {
    pub(crate) fn load(path: &Path, options: &BookOptions) -> Result<Self, InputError> {
        loader::load(Lines::open_hashed(path, MAX_UNPACKED_BYTES)?, options)
    }

    /// The default suite.
    pub(crate) fn embedded(options: &BookOptions) -> Self {
        embedded::load(options.variant).expect("a test reads the default suite")
    }

    /// How many openings are usable.
    pub(crate) fn len(&self) -> usize {
        match &self.source {
            Source::File(store) => store.len(),
            Source::Embedded(fens) => fens.len(),
        }
    }

    /// The usable opening at `index`, which must be below [`Self::len`].
    pub(crate) fn get(&self, index: usize) -> Opening {
        match &self.source {
            Source::File(store) => store.get(index),
            Source::Embedded(fens) => fens.get(index),
        }
    }

    /// How many openings reach the position of an earlier one. Each call goes through the book.
    pub(crate) fn duplicates(&self) -> u64 {
        let final_key = |index| self.get(index).end().key();
        let mut keys: Vec<u64> = (0..self.len()).map(final_key).collect();
        keys.sort_unstable();
        keys.dedup();
        (self.len() - keys.len()) as u64
    }
}

/// Where an opening starts.
struct Start {
    position: Position,
    /// The line of its FEN, if a right had to be dropped from that.
    mended_at: Option<u64>,
}

/// Why one opening cannot be used.
enum Unusable {
    Bad(InputError),
    AlreadyOver { line: u64 },
}
