//! A game as the page's board takes it. The page knows no chess: it is told which squares change.

use std::collections::HashMap;

use serde::Serialize;

use super::shortened;
use crate::chess::{Color, Position, Square, Variant};
use crate::formats::PgnGame;
use crate::model::diagnosis::{MoveReport, ScoreSide};
use crate::output::pgn_text::write_tag;

/// Of a longer game, only the end is shown.
const MOST_PLIES: usize = 600;
const LONGEST_COMMENT: usize = 100;
const LONGEST_TAG: usize = 80;
const MOST_TAGS: usize = 40;

#[derive(Debug, Serialize)]
pub(crate) struct Replay {
    pub(super) game: u64,
    white: String,
    black: String,
    result: String,
    /// The first position's squares from a8 to h1, each a FEN letter or a dot.
    start: String,
    /// The rest of that position's FEN.
    start_state: String,
    /// The tags of the game as it is shown, in PGN.
    tags: String,
    /// The plies of the game that are not shown.
    skipped_plies: usize,
    /// The plies before that position, by its move number.
    first_ply: u64,
    plies: Vec<Ply>,
}

/// The move, its comment, each square that changes with what it then holds, how often the position has then stood,
/// the rest of its FEN, the mover's score from White's side, and the move's milliseconds.
#[derive(Debug, Serialize)]
struct Ply(String, String, Vec<(usize, char)>, u32, String, Option<i32>, u64);

impl Replay {
    /// `None` if the start position or a move is not legal.
    pub(crate) fn from_pgn(game_number: u64, game: &PgnGame, score_side: ScoreSide) -> Option<Self> {
        // Not every tool names the variant, but mostly only one reading makes the moves legal.
        let mut variants = [Variant::Standard, Variant::Chess960];
        if game.variant() == Some(Variant::Chess960) {
            variants.reverse();
        }
        match game.fen() {
            Some(fen) => variants.into_iter().find_map(|variant| {
                Self::play(game_number, game, Position::from_stale_fen(fen, variant).ok()?.0, score_side)
            }),
            None => Self::play(game_number, game, Position::startpos(), score_side),
        }
    }

    fn play(game_number: u64, game: &PgnGame, mut position: Position, score_side: ScoreSide) -> Option<Self> {
        let (reports, _) = MoveReport::of_pgn(game, false);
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
                // A comment that ran to the end of its line may hold what would end one in braces.
                let comment = shortened(written.comment, LONGEST_COMMENT).replace('}', ")");
                let (report, mover) = (reports[index], position.side_to_move());
                let score = report.score.and_then(|score| score_side.for_mover(score, mover));
                let score = score.map(|score| if mover == Color::White { score } else { -score });
                let (san, millis) = (position.san(played), report.micros / 1000);
                plies.push(Ply(san, comment, changes.collect(), times, state(&after), score, millis));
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
            start_state: state(&start),
            tags: tags(game, &start),
            skipped_plies: skipped,
            first_ply: u64::from(start.fullmove_number().saturating_sub(1)) * 2
                + start.side_to_move().index() as u64,
            plies,
        })
    }
}

/// A FEN without its pieces.
fn state(position: &Position) -> String {
    position.fen().split_once(' ').map(|(_, state)| state.to_owned()).unwrap_or_default()
}

fn tags(game: &PgnGame, start: &Position) -> String {
    // These may be wrong for a game of which only the end is shown.
    let is_replaced =
        |name: &str| ["FEN", "SetUp", "PlyCount"].iter().any(|tag| tag.eq_ignore_ascii_case(name));
    let mut text = Vec::new();
    for (name, value) in
        game.tags().filter(|(name, _)| !is_replaced(name) && name.len() <= LONGEST_TAG).take(MOST_TAGS)
    {
        write_tag(name, &shortened(value, LONGEST_TAG), &mut text);
    }
    if *start != Position::startpos() {
        write_tag("SetUp", "1", &mut text);
        write_tag("FEN", &start.fen(), &mut text);
    }
    String::from_utf8_lossy(&text).into_owned()
}

/// From a8 to h1.
fn squares(position: &Position) -> [char; 64] {
    Square::ALL.map(|square| position.piece_at(square.flip_rank()).map_or('.', |piece| piece.letter().into()))
}
