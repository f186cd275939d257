//! The bitboard core.

mod against_cozy_chess;
mod bitboard;
mod notation;
mod perft;
mod rules;
