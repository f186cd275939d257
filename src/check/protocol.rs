//! The protocol itself, and what the other checks' searches have shown of it.

use std::time::Duration;

use super::engine::{Heard, SEARCH_TIMEOUT, TestedEngine};
use super::{Grade, Outcome, opening};
use crate::chess::Variant;

/// How long to watch for something that should not happen.
const WATCH: Duration = Duration::from_millis(100);

pub(super) fn handshake(engine: &mut TestedEngine<'_>) -> Outcome {
    engine.new_game(Variant::Standard)?;
    Grade::Pass.because(format!("uciok and readyok after {} ms", engine.startup.as_millis()))
}

pub(super) fn own_book(engine: &mut TestedEngine<'_>) -> Outcome {
    match engine.option("OwnBook") {
        Some(value) if value.eq_ignore_ascii_case("true") => {
            Grade::Warn.because("it may play from its own book; set option.OwnBook=false")
        }
        Some(_) => Grade::Pass.because("OwnBook is off"),
        None => Grade::Pass.because("it has no option OwnBook"),
    }
}

pub(super) fn stop(engine: &mut TestedEngine<'_>) -> Outcome {
    let game = opening();
    engine.new_game(Variant::Standard)?;
    let request = format!("position fen {}\nisready\ngo infinite\n", game.position().fen());
    let asked_at = engine.ask(&game, request.as_bytes(), SEARCH_TIMEOUT)?;
    let early = "it ends go infinite by itself; hold bestmove until stop, as a GUI expects";
    if engine.await_best(asked_at + WATCH)?.is_some_and(|word| game.position().parse_uci(&word).is_ok()) {
        engine.send(b"stop\n")?;
        engine.watch_for(WATCH)?;
        return Grade::Warn.because(early);
    }
    let pinged_at = engine.send(b"isready\n")?;
    let ready = match engine.listen(pinged_at + SEARCH_TIMEOUT / 2)? {
        Heard::Ready => true,
        Heard::Nothing => false,
        Heard::Best(_) => return engine.watch_for(WATCH).and(Grade::Warn.because(early)),
    };
    if engine.stop()?.is_none() {
        return Err(engine.kill("stop does not end go infinite"));
    }
    if !ready {
        engine.watch_for(WATCH)?;
        return Grade::Warn.because("no readyok during a search; answer isready at once, as a GUI expects");
    }
    Grade::Pass.because("answers isready during go infinite, and ends it on stop")
}

pub(super) fn one_answer(engine: &mut TestedEngine<'_>) -> Outcome {
    engine.watch_for(WATCH)?;
    match (engine.observations.extra_answers, engine.observations.searches) {
        (0, 0) => Grade::Skip.because("no search gave a legal move"),
        (0, searches) => Grade::Pass.because(format!("one for each of {searches} searches")),
        (extra, _) => {
            Grade::Warn.because(format!("{extra} too many, which a match discards; send one for each go"))
        }
    }
}

/// A forced move often has no score, so only a lack of scores in most searches counts.
pub(super) fn scores(engine: &mut TestedEngine<'_>) -> Outcome {
    let (scored, searches) = (engine.observations.scored, engine.observations.searches);
    let share = format!("an exact score in {scored} of {searches} searches");
    match searches {
        0 => Grade::Skip.because("no search gave a legal move"),
        _ if scored * 2 > searches => Grade::Pass.because(share),
        _ => Grade::Warn.because(format!("{share}; adjudication needs `info score` before bestmove")),
    }
}

pub(super) fn lines(engine: &mut TestedEngine<'_>) -> Outcome {
    match (&engine.observations.illegal_line, engine.observations.lines) {
        (Some(cause), _) => Grade::Warn.because(format!("{cause}; find more with a match under --check-pv")),
        (None, 0) => Grade::Skip.because("it reports none"),
        (None, lines) => Grade::Pass.because(format!("{lines} lines, all legal")),
    }
}

pub(super) fn quit(engine: &mut TestedEngine<'_>) -> Outcome {
    if engine.quit()? {
        Grade::Pass.because("exits")
    } else {
        Grade::Warn.because("it keeps running, so a match has to kill it; exit on quit")
    }
}
