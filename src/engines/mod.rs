//! The [`Player`] trait, each way to get one, and each way to serve one.

#[cfg(feature = "full")]
pub(crate) mod builtin;
#[cfg(feature = "full")]
pub(crate) mod bundle;
mod player;
pub(crate) mod plugin;
mod server;
#[cfg(feature = "full")]
pub(crate) mod uci;

#[cfg(feature = "full")]
pub(crate) use builtin::{Builtin, Version};
pub(crate) use player::{
    Bench, CHESS960, Choice, DEFAULT_BENCH_DEPTH, ExtraInfo, Failure, Flaw, FlawKind, Host, LineCheck,
    SOFT_NODES, STOP_GRACE, panic_message, set_option,
};
pub use player::{
    Clock, GameStart, Limits, OptionValue, Player, PlayerError, PlayerOption, Reply, Score, Turn,
};
pub(crate) use server::serve;
pub use server::serve_uci;
