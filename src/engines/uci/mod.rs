//! The Universal Chess Interface: playing other programs.

mod client;
mod connection;
mod genfens;
mod handshake;
mod info;
mod log_file;
mod options;
mod pondering;
mod request;
mod search_info;

mod stderr;
mod transcript;

pub(crate) use client::UciPlayer;
pub(crate) use connection::QUIT_GRACE;
pub(crate) use connection::{Connection, NoAnswer, Until};
pub(crate) use handshake::{Handshake, Launch};
pub(crate) use info::{Info, Words};
pub(crate) use options::{Declared, NumericOption, says_how_it_is_run};
pub(crate) use pondering::PONDER;
pub(crate) use request::Request;
pub(crate) use search_info::InfoOptions;
