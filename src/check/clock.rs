//! Play under a clock.

use std::time::Duration;

use super::engine::TestedEngine;
use super::{Grade, Outcome, opening};
use crate::chess::Variant;
use crate::engines::{Clock, Limits};

const PLIES: usize = 20;

pub(super) fn clocks(remaining: [Duration; 2], increment: Duration) -> Limits {
    let clocks = remaining.map(|remaining| Some(Clock { remaining, increment, moves_to_go: None }));
    Limits { clocks, ..Limits::default() }
}

/// The engine plays both sides of one game, which shows the faults that need a few moves.
pub(super) fn game(engine: &mut TestedEngine<'_>) -> Outcome {
    let (mut remaining, increment) = ([Duration::from_secs(1); 2], Duration::from_millis(20));
    let (mut game, mut plies) = (opening(), 0);
    engine.new_game(Variant::Standard)?;
    while plies < PLIES && game.ending().is_none() {
        let side = game.position().side_to_move().index();
        let answer = engine.search(&game, &clocks(remaining, increment), remaining[side])?;
        let Some(left) = remaining[side].checked_sub(answer.elapsed) else {
            let (took, had) = (answer.elapsed.as_millis(), remaining[side].as_millis());
            return Grade::Fail.because(format!(
                "lost on time: took {took} ms of {had} in {}{}",
                game.position().fen(),
                cure(engine)
            ));
        };
        remaining[side] = left + increment;
        game.play(answer.best).expect("an answer is legal");
        plies += 1;
    }
    Grade::Pass.because(format!("played {plies} plies at 1+0.02"))
}

/// The end of a long game at 8+0.08, for each side while the other has plenty.
pub(super) fn low_clock(engine: &mut TestedEngine<'_>) -> Outcome {
    const LEFT: Duration = Duration::from_millis(200);
    let (mut game, mut slowest) = (opening(), Duration::ZERO);
    for _ in 0..2 {
        let mut remaining = [Duration::from_secs(30); 2];
        remaining[game.position().side_to_move().index()] = LEFT;
        let limits = clocks(remaining, Duration::from_millis(80));
        let mut answer = engine.search_afresh(&game, &limits, LEFT)?;
        // A busy machine can delay any engine once.
        for _ in 0..2 {
            if answer.elapsed > LEFT {
                answer = engine.search_afresh(&game, &limits, LEFT)?;
            }
        }
        if answer.elapsed > LEFT {
            let side = game.position().side_to_move();
            return Grade::Fail.because(format!(
                "lost on time three times as {side}, with {} ms left{}",
                LEFT.as_millis(),
                cure(engine)
            ));
        }
        slowest = slowest.max(answer.elapsed);
        game.play(answer.best).expect("an answer is legal");
    }
    Grade::Pass.because(format!("took {} ms of its last {}", slowest.as_millis(), LEFT.as_millis()))
}

/// Threads that wait for a core are a common cause of losing on time.
fn cure(engine: &TestedEngine<'_>) -> &'static str {
    if engine.option("Threads").is_some_and(|threads| threads != "1") { "; try option.Threads=1" } else { "" }
}
