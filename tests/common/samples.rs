//! What a self-play run's data should hold, from its PGN and cozy-chess alone.

use std::path::Path;

use cozy_chess::util::parse_san_move;
use cozy_chess::{Board, Color, Move, Piece};

use super::START;
use super::audit::read_pgn;

pub const PLAY: &str = "selfplay --engine v3 --nodes 150 --seed 1";
/// Each format, and the file that it writes.
pub const FILES: [(&str, &str); 4] =
    [("viriformat", "data.vf"), ("bulletformat", "data.bullet"), ("text", "data.txt"), ("csv", "data.csv")];

/// A position in which the engine moved.
pub struct Sample {
    pub game: usize,
    pub board: Board,
    /// The king castles by taking its rook.
    pub played: Move,
    /// From White's side, like `half_points`.
    pub score: i16,
    pub half_points: usize,
    chess960: bool,
}

pub fn samples(pgn: &Path) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (record, game) in read_pgn(pgn).iter().zip(1..) {
        let chess960 = record.tags.contains_key("Variant");
        let mut board =
            Board::from_fen(record.tags.get("FEN").map_or(START, String::as_str), chess960).unwrap();
        let half_points =
            ["0-1", "1/2-1/2", "1-0"].iter().position(|text| *text == record.tags["Result"]).unwrap();
        for (san, comment) in record.moves.iter().zip(&record.comments) {
            let played = parse_san_move(&board, san).unwrap();
            if comment != "book" {
                let score = centipawns(comment) * if board.side_to_move() == Color::White { 1 } else { -1 };
                samples.push(Sample { game, board: board.clone(), played, score, half_points, chess960 });
            }
            board.play(played);
        }
    }
    samples
}

fn centipawns(comment: &str) -> i16 {
    let text = comment.split_once('/').unwrap().0;
    match text.split_once('M') {
        Some((sign, plies)) => {
            (32_000 - (plies.parse::<i16>().unwrap() + 1) / 2) * if sign == "-" { -1 } else { 1 }
        }
        None => (text.parse::<f64>().unwrap() * 100.0).round() as i16,
    }
}

impl Sample {
    fn takes_en_passant(&self, Move { from, to, .. }: Move) -> bool {
        self.board.piece_on(from) == Some(Piece::Pawn)
            && from.file() != to.file()
            && self.board.piece_on(to).is_none()
    }

    pub fn is_en_passant(&self) -> bool {
        self.takes_en_passant(self.played)
    }

    pub fn is_castling(&self) -> bool {
        self.board.color_on(self.played.to) == Some(self.board.side_to_move())
    }

    pub fn is_check(&self) -> bool {
        !self.board.checkers().is_empty()
    }

    pub fn is_tactical(&self) -> bool {
        let captures = self.board.color_on(self.played.to) == Some(!self.board.side_to_move());
        captures || self.is_en_passant() || self.played.promotion.is_some()
    }

    pub fn is_mate(&self) -> bool {
        self.score.abs() > 30_000
    }

    /// With an en passant square only if the capture is legal.
    pub fn fen(&self) -> String {
        let text = if self.chess960 { format!("{:#}", self.board) } else { self.board.to_string() };
        let mut fields: Vec<&str> = text.split(' ').collect();
        if !self.board.generate_moves(|moves| moves.into_iter().any(|next| self.takes_en_passant(next))) {
            fields[3] = "-";
        }
        fields.join(" ")
    }

    pub fn line(&self) -> String {
        format!("{} | {} | {:.1}", self.fen(), self.score, self.half_points as f64 / 2.0)
    }
}
