//! Node, depth and move time limits, and whether searches under the first two repeat.

use std::time::Duration;

use super::engine::{CheckError, SEARCH_TIMEOUT, TestedEngine};
use super::{Grade, Outcome, opening};
use crate::base::Notice;
use crate::chess::Variant;
use crate::engines::Limits;

pub(super) const INSTEAD_OF_NODES: &str = "use depth= or tc= instead of nodes=";
pub(super) const INSTEAD_OF_DEPTH: &str = "use nodes= or tc= instead of depth=";
pub(super) const INSTEAD_OF_MOVE_TIME: &str = "use tc= instead of st=";

const NODES: u64 = 10_000;
const DEPTH: u32 = 5;

fn node_limit() -> Limits {
    Limits { nodes: Some(NODES), ..Limits::default() }
}

fn depth_limit() -> Limits {
    Limits { depth: Some(DEPTH), ..Limits::default() }
}

/// A limit that does not depend on time, if the engine has obeyed one.
pub(super) fn fixed_limit(engine: &TestedEngine<'_>) -> Option<Limits> {
    let observations = &engine.observations;
    observations.obeys_nodes.then(node_limit).or_else(|| observations.obeys_depth.then(depth_limit))
}

pub(super) fn nodes(engine: &mut TestedEngine<'_>) -> Outcome {
    let answer = engine.search_afresh(&opening(), &node_limit(), SEARCH_TIMEOUT / 2)?;
    let cause = match (answer.info.nodes, answer.stopped) {
        (Some(..NODES), true) => {
            return Grade::Skip.because(format!("too slow to reach {NODES} nodes in a second"));
        }
        (_, true) => "ignores go nodes, and searches until stop".to_owned(),
        (None, false) => "reports no node count".to_owned(),
        // Counts are often those of the last whole iteration, and limits are often soft.
        (Some(nodes), false) if (NODES / 10..=NODES * 4).contains(&nodes) => {
            engine.observations.obeys_nodes = true;
            return Grade::Pass.because(format!("reported {nodes} for go nodes {NODES}"));
        }
        (Some(nodes), false) => format!("reported {nodes} for go nodes {NODES}"),
    };
    Grade::Warn.because(format!("{cause}; {INSTEAD_OF_NODES}"))
}

pub(super) fn depth(engine: &mut TestedEngine<'_>) -> Outcome {
    let answer = engine.search_afresh(&opening(), &depth_limit(), SEARCH_TIMEOUT / 2)?;
    let cause = match (answer.info.depth, answer.stopped) {
        (Some(..=DEPTH), true) => {
            return Grade::Skip.because(format!("too slow to finish depth {DEPTH} in a second"));
        }
        (_, true) => "ignores go depth, and searches until stop".to_owned(),
        (None, false) => "reports no depth".to_owned(),
        (Some(DEPTH), false) => {
            engine.observations.obeys_depth = true;
            return Grade::Pass.because(format!("stopped at depth {DEPTH}"));
        }
        (Some(depth), false) => format!("reported {depth} for go depth {DEPTH}"),
    };
    Grade::Warn.because(format!("{cause}; {INSTEAD_OF_DEPTH}"))
}

pub(super) fn move_time(engine: &mut TestedEngine<'_>) -> Outcome {
    const TIME: Duration = Duration::from_millis(100);
    /// What a match allows by default.
    const MARGIN: Duration = Duration::from_millis(100);
    let limits = Limits { move_time: Some(TIME), ..Limits::default() };
    let mut answer = engine.search_afresh(&opening(), &limits, SEARCH_TIMEOUT / 2)?;
    // A busy machine can delay any engine once.
    if answer.elapsed > TIME + MARGIN && !answer.stopped {
        answer = engine.search_afresh(&opening(), &limits, SEARCH_TIMEOUT / 2)?;
    }
    let took = format!("took {} ms for go movetime {}", answer.elapsed.as_millis(), TIME.as_millis());
    if answer.stopped {
        Grade::Warn.because(format!("ignores go movetime, and searches until stop; {INSTEAD_OF_MOVE_TIME}"))
    } else if answer.elapsed > TIME + MARGIN {
        Grade::Warn.because(format!("{took}; raise timemargin=, or {INSTEAD_OF_MOVE_TIME}"))
    } else {
        Grade::Pass.because(took)
    }
}

/// Tells a leak between games from a search that varies by itself, as the gate does.
pub(super) fn repeatability(engine: &mut TestedEngine<'_>) -> Outcome {
    let Some(limits) = fixed_limit(engine) else {
        return Grade::Skip.because("it needs a node or depth limit that works");
    };
    let Some(repeats_as_set) = repeats(engine, &limits, engine.restarts)? else {
        return Grade::Skip.because("a search took too long");
    };
    if repeats_as_set {
        let after = if engine.restarts { "a restart" } else { "ucinewgame" };
        return Grade::Pass.because(format!("the same moves, scores and nodes after {after}"));
    }
    if !engine.restarts && repeats(engine, &limits, true)? == Some(true) {
        return Grade::Warn.because(format!(
            "state leaks between games, so runs will not repeat; {}, or give restart=on",
            Notice::CURE_FOR_LEAK
        ));
    }
    let has_other_limit = limits.nodes.is_some() && engine.observations.obeys_depth;
    let cure = match engine.option("Threads").and_then(|threads| threads.parse::<u32>().ok()) {
        Some(2..) => "set option.Threads=1".to_owned(),
        _ if has_other_limit && repeats(engine, &depth_limit(), true)? == Some(true) => {
            format!("{}, or give depth=, under which it repeats", Notice::CURE_FOR_VARYING)
        }
        _ => Notice::CURE_FOR_VARYING.to_owned(),
    };
    Grade::Warn.because(format!("the same search gives different results, even after a restart; {cure}"))
}

/// Whether three games have the same few plies. `None` if a search took too long.
fn repeats(
    engine: &mut TestedEngine<'_>,
    limits: &Limits,
    restarts: bool,
) -> Result<Option<bool>, CheckError> {
    let mut games = Vec::new();
    for _ in 0..3 {
        if restarts {
            engine.quit()?;
        }
        engine.new_game(Variant::Standard)?;
        let (mut game, mut searches) = (opening(), Vec::new());
        while searches.len() < 4 && game.ending().is_none() {
            let answer = engine.search(&game, limits, SEARCH_TIMEOUT)?;
            if answer.stopped {
                return Ok(None);
            }
            game.play(answer.best).expect("an answer is legal");
            searches.push((answer.best, answer.info));
        }
        games.push(searches);
    }
    Ok(Some(games.iter().all(|game| *game == games[0])))
}
