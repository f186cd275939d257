//! A game as the page's board takes it. The page knows no chess: it is told which squares change.

use std::collections::HashMap;

use serde::Serialize;

use super::shortened;
use crate::chess::{Position, Square, Variant};
use crate::formats::PgnGame;

/// Of a longer game, only the end is shown.
const MOST_PLIES: usize = 600;
const LONGEST_COMMENT: usize = 100;
const LONGEST_TAG: usize = 80;

#[derive(Debug, Serialize)]
pub(crate) struct Replay {
    pub(super) game: u64,
    white: String,
    black: String,
    result: String,
    /// The first position's squares from a8 to h1, each a FEN letter or a dot.
    start: String,
    /// The plies before that position, by its move number.
    first_ply: u64,
    plies: Vec<Ply>,
}

/// The move, its comment, each square that changes with what it then holds, and how often the
/// position has then stood.
#[derive(Debug, Serialize)]
struct Ply(String, String, Vec<(usize, char)>, u32);

impl Replay {
    /// `None` if the start position or a move is not legal.
    pub(crate) fn from_pgn(game_number: u64, game: &PgnGame) -> Option<Self> {
        match game.tag("FEN").map(str::trim).filter(|fen| !fen.is_empty()) {
            // Not every tool names the variant, but only one reading makes the moves legal.
            Some(fen) => [Variant::Standard, Variant::Chess960].into_iter().find_map(|variant| {
                Self::play(game_number, game, Position::from_stale_fen(fen, variant).ok()?.0)
            }),
            None => Self::play(game_number, game, Position::startpos()),
        }
    }

    fn play(game_number: u64, game: &PgnGame, mut position: Position) -> Option<Self> {
        let skipped = game.moves().len().saturating_sub(MOST_PLIES);
        let mut seen = HashMap::from([(position.key(), 1)]);
        let (mut start, mut plies) = (position, Vec::new());
        for (index, written) in game.moves().enumerate() {
            let played = position.parse_san(written.word).ok()?;
            let after = position.after_legal(played);
            let times = *seen.entry(after.key()).and_modify(|times| *times += 1).or_insert(1);
            if index < skipped {
                start = after;
            } else {
                let squares = squares(&position).into_iter().zip(squares(&after)).enumerate();
                let changes = squares.filter(|(_, (old, new))| old != new).map(|(at, (_, new))| (at, new));
                let comment = shortened(written.comment, LONGEST_COMMENT);
                plies.push(Ply(position.san(played), comment, changes.collect(), times));
            }
            position = after;
        }
        let tag = |name| shortened(game.tag(name).unwrap_or("?"), LONGEST_TAG);
        Some(Self {
            game: game_number,
            white: tag("White"),
            black: tag("Black"),
            result: game.result.map_or_else(|| tag("Result"), str::to_owned),
            start: squares(&start).into_iter().collect(),
            first_ply: u64::from(start.fullmove_number().saturating_sub(1)) * 2
                + start.side_to_move().index() as u64,
            plies,
        })
    }
}

/// From a8 to h1.
fn squares(position: &Position) -> [char; 64] {
    Square::ALL.map(|square| position.piece_at(square.flip_rank()).map_or('.', |piece| piece.letter().into()))
}
