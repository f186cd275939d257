//! Reading users' files: text, TOML, PGN, opening books, parameters and tablebases.

pub(crate) mod input;
mod openings;
pub(crate) mod parameters;
pub(crate) mod pgn;
pub(crate) mod spreadsheet;
pub(crate) mod tablebase;
mod toml_file;

pub(crate) use input::{Lines, excerpt};
pub(crate) use openings::{Book, BookOptions, MAX_OPENINGS, Opening};
pub(crate) use pgn::{PgnError, PgnGame, PgnReader, Word, classify};
pub(crate) use tablebase::{Tables, Wdl};
pub(crate) use toml_file::TomlFile;
