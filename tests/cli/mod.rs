//! Flags, config files and the fastchess dialect.

mod book;
mod book_generation;
mod config_files;
mod dialect;
mod github_action;
mod init;
mod presets;
mod repository_file;
mod stopping;
mod usage;
