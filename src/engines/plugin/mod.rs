//! Engines as shared libraries: the C interface, a player behind it, and a library in front of it.

mod abi;
pub(crate) mod export;
#[cfg(feature = "full")]
mod host_program;
#[cfg(feature = "full")]
mod library;
#[cfg(feature = "full")]
mod player;

#[cfg(feature = "full")]
pub(crate) use host_program::{host_command, host_in_this_program, own_command};
#[cfg(feature = "full")]
pub(crate) use player::LibraryPlayer;
