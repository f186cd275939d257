//! The [`Player`] trait, and each way to get one: built in, over UCI, or built from git.

#[cfg(feature = "full")]
pub(crate) mod builds;
#[cfg(feature = "full")]
pub(crate) mod builtin;
mod player;
#[cfg(feature = "full")]
pub(crate) mod uci;

#[cfg(feature = "full")]
pub(crate) use builtin::{Builtin, Version};
pub(crate) use player::{Choice, ExtraInfo, Failure, Flaw, FlawKind, LineCheck, STOP_GRACE};
pub use player::{Clock, GameStart, Limits, Player, PlayerError, Reply, Score, Turn};
