//! A streaming reader of PGN's syntax. It knows no chess: moves stay words.

pub(crate) mod comment;
mod game;
mod reader;
mod syntax;
#[cfg(test)]
mod tests;

pub(crate) use game::PgnGame;
pub(crate) use reader::{PgnError, PgnReader};
pub(crate) use syntax::{Word, classify};
