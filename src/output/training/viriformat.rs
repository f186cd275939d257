//! Viriformat, which holds whole games: 32 bytes for the start, 4 for each move and its score, and 4 zeros.
//!
//! The format's own crate brings 25 others with it, so only the tests use it.

use super::{NO_SCORE, Sample};
use crate::chess::{Color, Move, PieceKind, Position};
use crate::referee::GameResult;

/// The kind of a rook that may still castle.
const CASTLING_ROOK: usize = 6;
const NO_SQUARE: usize = 64;
/// The format has 16 bits for the move number, which a reader counts on from.
const LAST_MOVE_NUMBER: u32 = 50_000;

/// `samples` is a whole game, and not empty.
pub(super) fn write_game(samples: &[Sample], result: GameResult, out: &mut Vec<u8>) {
    write_start(&samples[0].position, result, out);
    for sample in samples {
        out.extend(move_bits(sample.played).to_le_bytes());
        out.extend(sample.white_score().unwrap_or(NO_SCORE).to_le_bytes());
    }
    out.extend([0; 4]);
}

fn write_start(start: &Position, result: GameResult, out: &mut Vec<u8>) {
    let pieces = start.occupied().into_iter().filter_map(|square| {
        let piece = start.piece_at(square)?;
        let kind = if start.castling_rooks().contains(square) { CASTLING_ROOK } else { piece.kind().index() };
        Some((piece.color().index() << 3 | kind) as u128)
    });
    let nibbles = pieces.zip(0..32).fold(0, |nibbles, (piece, place)| nibbles | piece << (4 * place));
    let en_passant = start.en_passant().map_or(NO_SQUARE, |square| square.index());
    out.extend(start.occupied().bits().to_le_bytes());
    out.extend(nibbles.to_le_bytes());
    out.push((start.side_to_move().index() << 7 | en_passant) as u8);
    out.push(start.halfmove_clock().try_into().unwrap_or(u8::MAX));
    out.extend((start.fullmove_number().min(LAST_MOVE_NUMBER) as u16).to_le_bytes());
    // The start has no score, and the last byte is spare.
    out.extend([0, 0, result.half_points(Color::White) as u8, 0]);
}

fn move_bits(played: Move) -> u16 {
    let kind = match played.promotion() {
        Some(piece) => 0b1100 | (piece.index() - PieceKind::Knight.index()),
        None if played.is_castling() => 0b1000,
        None if played.is_en_passant() => 0b0100,
        None => 0,
    };
    (kind << 12 | played.to().index() << 6 | played.from().index()) as u16
}

#[cfg(test)]
mod tests {
    use viriformat::chess::board::Board;

    use super::*;
    use crate::base::Rng;

    #[test]
    fn a_start_has_the_bytes_that_the_formats_own_crate_gives_it() {
        let (mut rng, mut en_passants) = (Rng::new(1), 0);
        for game in 0..200 {
            let shuffled = Position::chess960(rng.below(960) as u16, rng.below(960) as u16).unwrap();
            let mut position = if game % 2 == 0 { shuffled } else { Position::startpos() };
            while position.has_legal_move() && position.fullmove_number() < 40 {
                let (mut board, mut ours, result) = (Board::new(), Vec::new(), GameResult::ALL[game % 3]);
                board.set_from_fen(&position.fen(), game % 2 == 0).unwrap();
                write_start(&position, result, &mut ours);
                assert_eq!(
                    ours,
                    board.to_marlinformat(0, [2, 1, 0][game % 3], 0).as_bytes(),
                    "{}",
                    position.fen()
                );
                en_passants += usize::from(position.en_passant().is_some());
                let moves = position.legal_moves();
                position = position.after_legal(moves[rng.below(moves.len() as u64) as usize]);
            }
        }
        assert!(en_passants > 10);
    }
}
