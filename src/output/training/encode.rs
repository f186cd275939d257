//! The formats that hold one position at a time.

use bulletformat::{BulletFormat, ChessBoard};

use super::{NO_SCORE, Sample};
use crate::chess::{Color, PieceKind};
use crate::referee::GameResult;

pub(super) const CSV_HEADER: &str = "fen,score,result,move,game\n";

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
