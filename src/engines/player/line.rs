//! Whether the line that a player expects fits what else it says.

use serde::{Deserialize, Serialize};

use super::Score;
use crate::chess::{Ending, Game, Move};

/// How closely expected lines are checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LineCheck {
    /// A line may not go on once a rule has drawn the game.
    pub(crate) ends_at_draws: bool,
    /// A mate score's line must reach the mate, though a hash hit often cuts it short.
    pub(crate) whole_mates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FlawKind {
    Illegal,
    PastThreefold,
    PastFiftyMoves,
    OtherMove,
    ShortOfMate,
    WrongMate,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Flaw {
    pub(crate) kind: FlawKind,
    pub(crate) detail: String,
}

impl Flaw {
    pub(crate) fn illegal(text: &str) -> Self {
        let shown: String = text.chars().take(20).collect();
        Self {
            kind: FlawKind::Illegal,
            detail: format!("its pv has the illegal move {}", shown.escape_debug()),
        }
    }
}

impl LineCheck {
    /// What is wrong with `line`, if anything. `played` is the move that it should begin with.
    pub(crate) fn flaw(
        self,
        game: &Game,
        line: &[Move],
        score: Option<Score>,
        played: Option<Move>,
    ) -> Option<Flaw> {
        let (first, start) = (*line.first()?, game.position());
        let flaw = |kind, detail: &str| Some(Flaw { kind, detail: format!("its pv {detail}") });
        let mut game = game.clone();
        for &next in line {
            match self.ends_at_draws.then(|| game.ending()).flatten() {
                Some(Ending::Threefold) => {
                    return flaw(FlawKind::PastThreefold, "goes on after a threefold repetition");
                }
                Some(Ending::FiftyMove) => {
                    return flaw(FlawKind::PastFiftyMoves, "goes on after fifty moves");
                }
                _ if game.play(next).is_err() => return Some(Flaw::illegal(&start.uci(next))),
                _ => {}
            }
        }
        if let Some(played) = played.filter(|&played| played != first) {
            return flaw(
                FlawKind::OtherMove,
                &format!("begins with {}, but it played {}", start.uci(first), start.uci(played)),
            );
        }
        let Some(Score::Mate(moves)) = score else { return None };
        let (plies, length) = (2 * u64::from(moves.unsigned_abs()) - u64::from(moves > 0), line.len() as u64);
        match game.ending() == Some(Ending::Checkmate) {
            true if length == plies => None,
            false if length < plies && !self.whole_mates => None,
            false if length < plies => {
                flaw(FlawKind::ShortOfMate, &format!("of {length} plies stops short of mate {moves}"))
            }
            _ => {
                flaw(FlawKind::WrongMate, &format!("of {length} plies contradicts its score of mate {moves}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Position;

    fn kind(check: LineCheck, moves: &str, mate: Option<i32>, played: Option<&str>) -> Option<FlawKind> {
        let start = Position::startpos();
        let mut game = Game::new(start);
        moves.split(' ').for_each(|text| game.play(game.position().parse_uci(text).unwrap()).unwrap());
        let played = played.map(|text| start.parse_uci(text).unwrap());
        Some(check.flaw(&Game::new(start), game.moves(), mate.map(Score::Mate), played)?.kind)
    }

    #[test]
    fn a_line_must_fit_the_move_and_a_mate_score() {
        let (usual, fools_mate) = (LineCheck::default(), "f2f3 e7e5 g2g4 d8h4");
        assert_eq!(kind(usual, fools_mate, Some(-2), Some("f2f3")), None);
        assert_eq!(kind(usual, fools_mate, Some(-2), Some("e2e4")), Some(FlawKind::OtherMove));
        for (moves, mate) in [(fools_mate, 2), (fools_mate, -3), ("f2f3 e7e5 g2g4", 2)] {
            assert_eq!(kind(usual, moves, Some(mate), None), Some(FlawKind::WrongMate));
        }
        let game = Game::new(Position::startpos());
        let twice = [game.position().parse_uci("e2e4").unwrap(); 2];
        assert_eq!(usual.flaw(&game, &twice, None, None), Some(Flaw::illegal("e2e4")));
    }

    #[test]
    fn a_strict_check_wants_whole_mates_and_no_play_after_a_draw() {
        let strict = LineCheck { ends_at_draws: true, whole_mates: true };
        let shuffle = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8 e2e4";
        for (moves, mate, flaw) in
            [("f2f3 e7e5", Some(-2), FlawKind::ShortOfMate), (shuffle, None, FlawKind::PastThreefold)]
        {
            assert_eq!(
                (kind(strict, moves, mate, None), kind(LineCheck::default(), moves, mate, None)),
                (Some(flaw), None)
            );
        }
    }
}
