//! Each way to get a player: in process, over UCI, or built from git.

mod build_bench;
mod build_detection;
mod build_inputs;
mod custom_players;
mod git_builds;
mod libraries;
mod pondering;
mod real_engines;
mod revision_commands;
mod revision_engines;
mod short_history;
mod starter;
mod uci_client;
mod uci_faults;
mod uci_options;
mod uci_server;
