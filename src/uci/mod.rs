//! The Universal Chess Interface: playing other programs.

mod client;
mod connection;
mod handshake;
mod info;
mod options;
mod program;
mod request;
mod stderr;
mod thoughts;
mod transcript;

pub(crate) use client::UciPlayer;
pub(crate) use handshake::Launch;
pub(crate) use program::Program;
pub(crate) use thoughts::LineUse;
