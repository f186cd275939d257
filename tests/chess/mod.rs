//! The bitboard core.

mod against_cozy_chess;
mod bitboard;
mod notation;
mod perft;
mod rules;
mod search_helpers;

use chess_runner::chess::{Position, Variant};

fn standard(fen: &str) -> Position {
    Position::from_fen(fen, Variant::Standard).unwrap()
}
