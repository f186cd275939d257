//! What one PGN game says, whichever tool wrote it. The figures and the training data both read games through this.

use super::pairing::Round;
use super::source::LineList;
use super::{ending, result_cells};
use crate::base::InputError;
use crate::chess::{Game, Position, Variant};
use crate::formats::pgn::comment::Style;
use crate::formats::{PgnGame, excerpt};
use crate::model::diagnosis::MoveReport;
use crate::output::pgn_text::FIRST_ENGINE_TAG;
use crate::referee::{GameResult, Termination};

pub(super) fn own_ending(pgn: &PgnGame) -> Option<Termination> {
    pgn.tag("Ending").and_then(Termination::named)
}

/// One for each move, with each score as it is written, and their style.
pub(super) fn move_reports(pgn: &PgnGame) -> (Vec<MoveReport>, Style) {
    // c-chess-cli, which is known by its rounds, counts a mate in moves.
    let (reports, style) =
        MoveReport::of_pgn(pgn, Round::parse(pgn.tag("Round").unwrap_or_default()).game.is_some());
    let is_own = own_ending(pgn).is_some() || pgn.tag(FIRST_ENGINE_TAG).is_some();
    (reports, if is_own { Style::Own } else { style })
}

/// The ending that its tags or its last comment name.
pub(super) fn stated_ending(pgn: &PgnGame, players: [&str; 2], result: GameResult) -> Option<Termination> {
    let closing = pgn.moves().last().map(|played| played.comment);
    let mut descriptions =
        [closing, pgn.tag("TerminationDetails"), pgn.tag("Termination")].into_iter().flatten();
    own_ending(pgn).or_else(|| descriptions.find_map(|text| ending::described(text, players, result)))
}

/// `None` for an unfinished game.
pub(super) fn result_of(pgn: &PgnGame, file: &str) -> Result<Option<GameResult>, InputError> {
    let tag = pgn.tag("Result").unwrap_or_default().trim();
    let wrong = |cause: String, cure| Err(InputError::new(file, cause, cure).at_line(pgn.tag_line("Result")));
    if pgn.tag("Termination") == Some("unterminated") {
        return Ok(None);
    }
    match (result_cells::result(tag), pgn.result.and_then(result_cells::result)) {
        (Some(tagged), Some(closing)) if tagged != closing => wrong(
            format!("the Result tag says {tag} and the moves end in {}", closing.as_str()),
            "correct one of them",
        ),
        (None, None) if !matches!(tag, "" | "*" | "?") => {
            wrong(format!("`{}` is not a result", excerpt(tag)), "write 1-0, 0-1, 1/2-1/2 or *")
        }
        (tagged, closing) => Ok(tagged.or(closing)),
    }
}

/// As `2027-01-31`, if the tag gives a whole date.
pub(super) fn date_of(game: &PgnGame) -> Option<String> {
    Some(jiff::civil::Date::strptime("%Y.%m.%d", game.tag("Date")?.trim()).ok()?.to_string())
}

/// `None` if the moves are not those of a game of chess or Chess960.
pub(super) fn replay(
    pgn: &PgnGame,
    stated: Option<Termination>,
    stale_rights: &mut LineList,
) -> Option<Game> {
    let variant = pgn.variant()?;
    let start = match pgn.fen() {
        Some(fen) => {
            let read = |variant| Position::from_stale_fen(fen, variant).ok();
            let (start, is_mended) = read(variant).or_else(|| read(Variant::Chess960))?;
            if is_mended {
                stale_rights.add(pgn.tag_line("FEN"));
            }
            start
        }
        None => Position::usual_start(variant),
    };
    let mut game = Game::new(start);
    let mut written = pgn.moves();
    while let Some(next) = written.next() {
        let position = game.position();
        match position.parse_san(next.word).or_else(|_| position.parse_uci(next.word)) {
            Ok(legal) => game.play(legal).ok()?,
            // Some tools write the move that forfeited the game.
            Err(_) if written.len() == 0 && stated == Some(Termination::IllegalMove) => {}
            Err(_) => return None,
        }
    }
    Some(game)
}
