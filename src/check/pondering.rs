//! Thinking on the opponent's time.

use std::time::Duration;

use super::clock::clocks;
use super::engine::{CheckError, SEARCH_TIMEOUT, TestedEngine};
use super::{Grade, Outcome, opening};
use crate::chess::Variant;
use crate::engines::uci::{PONDER, Request};

/// The engine's time for a whole game. It ponders for longer than it could think.
const CLOCK: Duration = Duration::from_millis(300);

pub(super) fn examine(engine: &mut TestedEngine<'_>) -> Outcome {
    let Some(before) = engine.option(PONDER).map(str::to_owned) else {
        return Grade::Skip.because(format!("it has no option {PONDER}"));
    };
    engine.send(format!("setoption name {PONDER} value true\n").as_bytes())?;
    let outcome = ["ponderhit", "stop"].into_iter().try_for_each(|command| ponder_until(engine, command));
    if engine.is_running() {
        engine.send(format!("setoption name {PONDER} value {before}\n").as_bytes())?;
    }
    outcome.and(Grade::Pass.because("holds bestmove until ponderhit or stop, and then moves in time"))
}

fn ponder_until(engine: &mut TestedEngine<'_>, command: &str) -> Result<(), CheckError> {
    let (game, mut request) = (opening(), Request::default());
    engine.new_game(Variant::Standard)?;
    request.begin(game.start());
    request.update(&game, &clocks([CLOCK; 2], Duration::ZERO));
    let asked_at = engine.ask(&game, &[b"isready\n", &request.to_ponder()[..]].concat(), SEARCH_TIMEOUT)?;
    if engine.await_best(asked_at + CLOCK)?.is_some_and(|word| game.position().parse_uci(&word).is_ok()) {
        return Err(CheckError::Fault("it ends go ponder by itself, before ponderhit or stop".into()));
    }
    let told_at = engine.send(format!("{command}\n").as_bytes())?;
    match engine.await_best(told_at + CLOCK)? {
        None => Err(engine.kill(&format!("no bestmove within its {} ms of {command}", CLOCK.as_millis()))),
        Some(word) if command == "ponderhit" && game.position().parse_uci(&word).is_err() => {
            Err(CheckError::Fault("its move after ponderhit is illegal".into()))
        }
        Some(_) => Ok(()),
    }
}
