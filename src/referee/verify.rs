//! Checking a game that was refereed on another machine.

use std::time::Duration;

use super::adjudication::Adjudicator;
use super::{GameRecord, Outcome, Rules, Termination, ending_after};
use crate::chess::Position;
use crate::formats::Opening;

/// No sum of such times overflows.
const LONGEST_TIME: Duration = Duration::from_secs(1 << 40);

/// Replays a game, and says what in it this referee would not have allowed.
pub(crate) fn verify(opening: &Opening, record: &GameRecord, rules: &Rules) -> Result<(), &'static str> {
    let (mut game, mut adjudicator, mut ended) =
        (opening.game(), Adjudicator::new(&rules.adjudication), None);
    for ply in &record.plies {
        if ended.is_some() {
            return Err("a game goes on past its end");
        }
        if ply.time.max(ply.time_left.unwrap_or_default()) > LONGEST_TIME {
            return Err("a move took an impossible time");
        }
        if ply.pv.iter().try_fold(*game.position(), |position, &next| position.after(next)).is_none() {
            return Err("an expected line is illegal");
        }
        game.play(ply.played).map_err(|_| "a move is illegal")?;
        ended = ending_after(&game, ply.score, &mut adjudicator);
    }
    let expected = ended.or_else(|| unfinished(record, game.position()));
    if expected.as_ref() == Some(&record.outcome) {
        Ok(())
    } else {
        Err("a game's ending does not follow from its moves")
    }
}

/// The outcome that goes with the reason given for leaving a game unfinished, if it is a possible one.
fn unfinished(GameRecord { plies, outcome, .. }: &GameRecord, position: &Position) -> Option<Outcome> {
    let mover = position.side_to_move();
    let Some(fault) = &outcome.fault else { return Some(Outcome::loss(mover, Termination::Resignation)) };
    let before_play =
        plies.is_empty() && matches!(outcome.termination, Termination::Crash | Termination::Stall);
    (outcome.termination.is_fault() && (fault.side == mover || before_play))
        .then(|| Outcome::forfeit(outcome.termination, fault.clone(), position))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Color;
    use crate::referee::{Fault, Ply};

    #[test]
    fn only_a_game_that_could_have_been_played_passes() {
        let opening = Opening { number: 1, start: Position::startpos(), moves: Vec::new() };
        let mut position = opening.start;
        let plies = ["f2f3", "e7e5", "g2g4", "d8h4"].map(|text| {
            let played = position.parse_uci(text).unwrap();
            position = position.after_legal(played);
            Ply {
                played,
                score: None,
                depth: None,
                seldepth: None,
                nodes: None,
                time: Duration::ZERO,
                time_left: None,
                pv: Vec::new(),
                extra_info: None,
            }
        });
        let passes = |plies: &[Ply], outcome| {
            verify(
                &opening,
                &GameRecord { plies: plies.to_vec(), line_flaws: [None, None], outcome },
                &Rules::default(),
            )
            .is_ok()
        };
        let crash =
            |side| Outcome::forfeit(Termination::Crash, Fault::new(side, String::new()), &opening.start);
        let mated = |side| Outcome::loss(side, Termination::Checkmate);
        assert!(
            passes(&plies, mated(Color::White))
                && passes(&plies[..3], crash(Color::Black))
                && passes(&[], crash(Color::Black))
        );
        assert!(!passes(&plies, mated(Color::Black)) && !passes(&plies[..2], mated(Color::White)));
        assert!(!passes(&plies[1..], mated(Color::White)) && !passes(&plies[..3], crash(Color::White)));
        assert!(!passes(&[&plies[..], &plies[..1]].concat(), mated(Color::White)));
    }
}
