//! The four formats. The binary ones are laid out by their own crates.

use bulletformat::{BulletFormat, ChessBoard};
use viriformat::chess::board::{Board, DrawType, GameOutcome, WinType};
use viriformat::chess::chessmove::{Move as ViriMove, MoveFlags};
use viriformat::chess::piece::PieceType;
use viriformat::chess::types::Square;
use viriformat::dataformat::Game;

use super::Sample;
use crate::chess::{Color, Move, PieceKind, Variant};
use crate::referee::GameResult;

pub(super) const CSV_HEADER: &str = "fen,score,result,move,game\n";
/// Stands for a missing score where every move must have one. Trainers' score filters drop it.
const NO_SCORE: i16 = i16::MAX;

/// `samples` is a whole game, and not empty.
pub(super) fn viriformat(samples: &[Sample], result: GameResult, out: &mut Vec<u8>) -> Result<(), String> {
    let start = samples[0].position;
    // The format has 16 bits for the move number.
    let start = start.with_clocks(start.halfmove_clock(), start.fullmove_number().clamp(1, 50_000));
    let mut board = Board::new();
    board
        .set_from_fen(&start.fen(), start.variant() == Variant::Chess960)
        .map_err(|cause| cause.to_string())?;
    let mut game = Game::new(&board);
    for sample in samples {
        game.add_move(
            viri_move(sample.played).ok_or("a move has no encoding")?,
            sample.white_score().unwrap_or(NO_SCORE),
        );
    }
    // Only the winner is stored, not the manner.
    game.set_outcome(match result {
        GameResult::WhiteWins => GameOutcome::WhiteWin(WinType::Adjudication),
        GameResult::Draw => GameOutcome::Draw(DrawType::Adjudication),
        GameResult::BlackWins => GameOutcome::BlackWin(WinType::Adjudication),
    });
    game.serialise_into(out).map_err(|cause| cause.to_string())
}

fn viri_move(played: Move) -> Option<ViriMove> {
    let (from, to) = (Square::new(played.from().index() as u8)?, Square::new(played.to().index() as u8)?);
    Some(match played.promotion() {
        Some(kind) => ViriMove::new_with_promo(from, to, PieceType::new(kind.index() as u8)?),
        None if played.is_castling() => ViriMove::new_with_flags(from, to, MoveFlags::Castle),
        None if played.is_en_passant() => ViriMove::new_with_flags(from, to, MoveFlags::EnPassant),
        None => ViriMove::new(from, to),
    })
}

/// The crate takes White's side, and stores the mover's.
pub(super) fn bulletformat(sample: &Sample, result: GameResult, out: &mut Vec<u8>) -> Result<(), String> {
    let position = &sample.position;
    let boards = std::array::from_fn(|place| match place {
        0 | 1 => position.by_color(Color::ALL[place]).bits(),
        _ => position.by_kind(PieceKind::ALL[place - 2]).bits(),
    });
    let (score, points) =
        (sample.white_score().unwrap_or(NO_SCORE), result.half_points(Color::White) as f32 / 2.0);
    let board = ChessBoard::from_raw(boards, position.side_to_move().index(), score, points)?;
    out.extend_from_slice(ChessBoard::as_bytes_slice(&[board]));
    Ok(())
}

pub(super) fn text(sample: &Sample, result: GameResult, out: &mut Vec<u8>) {
    labelled(sample, result, " | ", out);
    out.push(b'\n');
}

/// No cell can hold a comma or a quotation mark.
pub(super) fn csv(sample: &Sample, result: GameResult, game: u64, out: &mut Vec<u8>) {
    labelled(sample, result, ",", out);
    out.push(b',');
    sample.position.write_uci(sample.played, out);
    for part in [",", itoa::Buffer::new().format(game), "\n"] {
        out.extend_from_slice(part.as_bytes());
    }
}

fn labelled(sample: &Sample, result: GameResult, separator: &str, out: &mut Vec<u8>) {
    sample.position.write_fen(out);
    let points = ["0.0", "0.5", "1.0"][result.half_points(Color::White)];
    for part in
        [separator, itoa::Buffer::new().format(sample.white_score().unwrap_or(NO_SCORE)), separator, points]
    {
        out.extend_from_slice(part.as_bytes());
    }
}
