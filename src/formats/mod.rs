//! Reading users' files: text, PGN, opening books and tablebases.

pub(crate) mod input;
mod openings;
mod pgn;
pub(crate) mod tablebase;

pub(crate) use input::{Lines, excerpt};
pub(crate) use openings::{Book, BookOptions, MAX_OPENINGS, Opening};
pub(crate) use pgn::{PgnError, PgnGame, PgnReader, Word, classify};
pub(crate) use tablebase::{Tables, Wdl};
