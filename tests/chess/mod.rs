//! The bitboard core.

mod against_cozy_chess;
mod bitboard;
mod notation;
mod perft;
mod rules;

use chess_runner::chess::{Position, Variant};

fn standard(fen: &str) -> Position {
    Position::from_fen(fen, Variant::Standard).unwrap()
}
