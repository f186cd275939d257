//! Whether the line that a player expects fits what else it says.

use super::Score;
use crate::chess::{Move, Position};

/// What is wrong with `line`, if anything. `played` is the move that it should begin with.
pub(crate) fn line_flaw(
    start: &Position,
    line: &[Move],
    score: Option<Score>,
    played: Option<Move>,
) -> Option<String> {
    let first = *line.first()?;
    let mut position = *start;
    for &next in line {
        let Some(after) = position.after(next) else { return Some(illegal_in_line(&position.uci(next))) };
        position = after;
    }
    if let Some(played) = played.filter(|&played| played != first) {
        return Some(format!("its pv begins with {}, but it played {}", start.uci(first), start.uci(played)));
    }
    let Some(Score::Mate(moves)) = score else { return None };
    let plies = 2 * u64::from(moves.unsigned_abs()) - u64::from(moves > 0);
    let mated = position.in_check() && !position.has_legal_move();
    // A line cut short by a hash hit contradicts nothing.
    let fits = if mated { line.len() as u64 == plies } else { (line.len() as u64) < plies };
    (!fits).then(|| format!("its pv of {} plies contradicts its score of mate {moves}", line.len()))
}

pub(crate) fn illegal_in_line(text: &str) -> String {
    format!("its pv has the illegal move {}", text.chars().take(20).collect::<String>().escape_debug())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_must_fit_the_move_and_a_mate_score() {
        let start = Position::startpos();
        let mut position = start;
        let fools_mate = ["f2f3", "e7e5", "g2g4", "d8h4"].map(|text| {
            let next = position.parse_uci(text).unwrap();
            position = position.after_legal(next);
            next
        });
        let flaw = |plies: usize, moves, played| {
            line_flaw(&start, &fools_mate[..plies], Some(Score::Mate(moves)), played)
        };
        assert_eq!(flaw(4, -2, Some(fools_mate[0])), None);
        assert_eq!(flaw(2, -2, None), None);
        for (plies, moves) in [(4, 2), (4, -3), (3, 2)] {
            assert!(flaw(plies, moves, None).unwrap().contains("contradicts"));
        }
        assert!(flaw(4, -2, start.parse_uci("e2e4").ok()).unwrap().contains("played e2e4"));
        assert!(line_flaw(&start, &fools_mate[1..], None, None).unwrap().contains("illegal move e7e5"));
    }
}
