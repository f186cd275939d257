//! Each way to get a player: in process, over UCI, or built from git.

mod custom_players;
mod git_builds;
mod real_engines;
mod uci_client;
mod uci_faults;
mod uci_server;
