//! The rules of chess and Chess960, on bitboards.
//!
//! A [`Position`] is always legal, and text becomes a [`Move`] only against a position. A [`Game`]
//! adds the history that the drawing rules need.
//!
//! ```
//! use chess_runner::chess::{Ending, Game, Position};
//!
//! let mut game = Game::new(Position::startpos());
//! for san in ["f3", "e5", "g4", "Qh4#"] {
//!     game.play(game.position().parse_san(san)?)?;
//! }
//! assert_eq!(game.ending(), Some(Ending::Checkmate));
//! # Ok::<(), chess_runner::chess::MoveError>(())
//! ```

pub mod attacks;
mod bitboard;
mod castling;
mod changes;
pub mod cpu;
mod exchange;
mod fen;
mod game;
mod legality;
mod make;
mod material;
mod movegen;
mod moves;
mod packed;
mod perft;
#[cfg(target_arch = "x86_64")]
mod pext;
mod piece;
mod position;
mod ranked;
#[cfg(all(test, target_arch = "x86_64"))]
mod rays;
mod regions;
mod repetitions;
mod replies;
mod san;
mod sliders;
mod square;
#[cfg(all(test, feature = "full"))]
mod tests;
mod uci;
mod zobrist;

pub use bitboard::{Bitboard, Direction, ParseBitboardError, Squares};
pub use fen::FenError;
pub use game::{Ending, Game};
pub use moves::{Move, MoveError, MoveList};
pub(crate) use packed::PackedPosition;
pub use perft::perft;
pub use piece::{Color, Piece, PieceKind};
pub use position::{Position, Variant};
pub use repetitions::Repetitions;
pub use square::{File, ParseSquareError, Rank, Square};
