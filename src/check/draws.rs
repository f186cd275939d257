//! Whether the engine gives a won game away to a rule that it does not know.

use std::time::Duration;

use super::clock::clocks;
use super::engine::{CheckError, SEARCH_TIMEOUT, TestedEngine};
use super::legality::both_colours;
use super::limits::fixed_limit;
use super::{Grade, Outcome};
use crate::chess::{Ending, Game, Move, Position, Variant};

/// Easy wins without pawns, so that any move can be taken back.
const WON: [&str; 2] = ["8/8/8/4k3/8/8/1K6/6R1 w - -", "8/8/3k4/8/8/8/8/K6Q w - -"];

/// The mate in two comes a move too late; a pawn move keeps the win.
const LAST_CHANCE: &str = "7k/8/5K2/8/8/8/P7/1R6 w - - 99 90";

/// Learns the engine's favourite move, then gives it a history in which that move draws.
pub(super) fn repetition(engine: &mut TestedEngine<'_>) -> Outcome {
    let mut tried = 0;
    for won in WON.iter().flat_map(|fen| both_colours(fen, "", Variant::Standard)) {
        let favourite = choose(engine, &won)?;
        let Some(game) = history_against(won.position(), favourite) else { continue };
        tried += 1;
        if let Some(blunder) = draws_by(engine, game, Ending::Threefold)? {
            return Grade::Warn.because(format!(
                "repeats for the third time with {blunder}; score as a draw a position seen before, in `position ... moves` too"
            ));
        }
    }
    match tried {
        0 => Grade::Skip.because("its moves could not be made to repeat"),
        _ => Grade::Pass.because(format!("avoided a threefold repetition in {tried} won positions")),
    }
}

pub(super) fn fifty_moves(engine: &mut TestedEngine<'_>) -> Outcome {
    for game in both_colours(LAST_CHANCE, "", Variant::Standard) {
        if let Some(blunder) = draws_by(engine, game, Ending::FiftyMove)? {
            return Grade::Warn
                .because(format!("draws with {blunder}; score as a draw a halfmove clock of 100"));
        }
    }
    Grade::Pass.because("moved a pawn in time to keep the win")
}

fn choose(engine: &mut TestedEngine<'_>, game: &Game) -> Result<Move, CheckError> {
    let limits = fixed_limit(engine).unwrap_or(clocks([Duration::from_secs(1); 2], Duration::ZERO));
    Ok(engine.search_afresh(game, &limits, SEARCH_TIMEOUT)?.best)
}

/// The engine's move and where it played it, if that move ends the game so.
fn draws_by(
    engine: &mut TestedEngine<'_>,
    mut game: Game,
    ending: Ending,
) -> Result<Option<String>, CheckError> {
    let (position, best) = (*game.position(), choose(engine, &game)?);
    game.play(best).expect("an answer is legal");
    Ok((game.ending() == Some(ending))
        .then(|| format!("{} in the won {}", position.uci(best), position.fen())))
}

/// A game that has come to `position`, and in which `favourite` would make a threefold repetition.
fn history_against(position: &Position, favourite: Move) -> Option<Game> {
    let start = position.after(favourite)?;
    start.legal_moves().iter().find_map(|&reply| {
        let back = |mv: Move| format!("{}{}", mv.to(), mv.from());
        let cycle = [start.uci(reply), back(favourite), back(reply), position.uci(favourite)];
        let mut game = Game::new(start);
        for word in cycle.iter().cycle().take(7) {
            game.position().parse_uci(word).and_then(|mv| game.play(mv)).ok()?;
        }
        (game.position().key() == position.key()).then_some(game)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_favourite_and_no_other_move_repeats() {
        for won in WON.iter().flat_map(|fen| both_colours(fen, "", Variant::Standard)) {
            let moves = won.position().legal_moves();
            for &favourite in moves.iter() {
                let game = history_against(won.position(), favourite).unwrap();
                assert_eq!(game.ending(), None);
                for &mv in moves.iter() {
                    let mut game = game.clone();
                    game.play(mv).unwrap();
                    assert_eq!(game.ending() == Some(Ending::Threefold), mv == favourite);
                }
            }
        }
    }
}
