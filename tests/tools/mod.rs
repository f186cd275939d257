//! The commands that hold no run.

mod analyze_csv;
mod analyze_pgn;
mod book;
mod check;
