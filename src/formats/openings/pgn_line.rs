//! Turns a PGN game into an opening line.

use super::{BookOptions, Start, Unusable, epd};
use crate::base::{Cure, InputError};
use crate::chess::{Game, Move, Position, Variant};
use crate::formats::{PgnGame, excerpt};

/// Checks every move, leaves those to be played in `moves`, and returns the start position.
pub(super) fn read(
    pgn: &PgnGame,
    file: &str,
    options: &BookOptions,
    moves: &mut Vec<Move>,
) -> Result<Start, Unusable> {
    let start = start_position(pgn, file, options).map_err(Unusable::Bad)?;
    let wanted = options.plies.map_or(usize::MAX, |plies| plies as usize);
    let mut game = Game::new(start.position);
    let mut is_over = game.ending().is_some();
    moves.clear();
    for written in pgn.moves() {
        let position = game.position();
        let mv = position.parse_san(written.word).map_err(|error| {
            let cause = format!("`{}` is {error} ({})", excerpt(written.word), position.fen());
            Unusable::Bad(InputError::new(file, cause, "correct the move").at_line(written.line))
        })?;
        game.play(mv).expect("SAN names only legal moves");
        if moves.len() < wanted {
            moves.push(mv);
            is_over = is_over || game.ending().is_some();
        }
    }
    if is_over {
        let line = pgn.first_line;
        return Err(Unusable::AlreadyOver { line });
    }
    Ok(start)
}

/// With no tags, numbers or results, nothing says whether the next line goes on or starts anew.
pub(super) fn check_one_line(pgn: &PgnGame, file: &str) -> Result<(), InputError> {
    let unmarked = pgn.tags().next().is_none() && pgn.result.is_none();
    match pgn.moves().find(|written| unmarked && written.line != pgn.first_line) {
        Some(written) => {
            let cause = "it is not clear whether this line begins a new opening";
            Err(InputError::new(file, cause, "end each opening with ` *`").at_line(written.line))
        }
        None => Ok(()),
    }
}

fn start_position(pgn: &PgnGame, file: &str, options: &BookOptions) -> Result<Start, InputError> {
    check_variant(pgn, file, options.variant)?;
    match pgn.fen() {
        Some(fen) => epd::read(fen, file, pgn.tag_line("FEN"), options),
        None if pgn.tag("SetUp") == Some("1") => {
            let error = InputError::new(file, "the SetUp tag has no FEN tag", "add the position");
            Err(error.at_line(pgn.tag_line("SetUp")))
        }
        None => Ok(Start { position: Position::usual_start(options.variant), mended_at: None }),
    }
}

fn check_variant(pgn: &PgnGame, file: &str, variant: Variant) -> Result<(), InputError> {
    let cure = match pgn.variant() {
        Some(named) if named == Variant::Standard || named == variant => return Ok(()),
        Some(_) => Cure::ChooseChess960,
        None => "use a book of standard chess or Chess960".into(),
    };
    let tag = pgn.tag("Variant").unwrap_or_default();
    let cause = format!("the game is of another variant, `{}`", excerpt(tag));
    Err(InputError::new(file, cause, cure).at_line(pgn.tag_line("Variant")))
}
