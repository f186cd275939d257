//! What the templates take from the comparison of two engines: the causes, and where the points went.

use minijinja::{Value, context};

use super::chart::Chart;
use super::{Replay, short_name};
use crate::base::grouped;
use crate::model::diagnosis::{
    BookFigures, CAUSES_LOOKED_AT, Cause, Comparison, DECISIVE_SCORE, Diagnosis, MOVES_A_STRETCH, Searches,
    Setback, WINNING_SCORE,
};

/// Times are stored in whole milliseconds, so a chart of shorter moves would show mostly their rounding.
const LEAST_MILLIS_A_MOVE: f64 = 2.0;

/// `None` unless one of two engines is clearly weaker.
pub(super) fn causes(diagnosis: &Diagnosis<BookFigures>, replays: &[Replay]) -> Option<Value> {
    let ((loser, causes), comparison) = (diagnosis.causes()?, diagnosis.comparison.as_ref()?);
    let cause = |Cause { claim, evidence, examples }| {
        let games = examples.into_iter().map(|example| {
            context! { number => example.game, ply => example.ply, has_moves => replays.iter().any(|replay| replay.game == example.game) }
        });
        context! { claim, evidence, games => Value::from_iter(games) }
    };
    Some(context! {
        loser => short_name(loser),
        named => Value::from_iter(causes.into_iter().map(cause)),
        looked_at => CAUSES_LOOKED_AT,
        is_timed => comparison.conditions.is_timed,
        has_turning_points => comparison.located_losses(0) != [0, 0],
    })
}

pub(super) fn all(diagnosis: &Diagnosis<BookFigures>) -> Option<Value> {
    let comparison = diagnosis.comparison.as_ref()?;
    let names: Vec<String> = diagnosis.engines().map(|(name, _)| short_name(name)).collect();
    let has_moves = comparison.engines.iter().any(|engine| engine.searches[0].moves > 0);
    let positions = names.iter().zip(&comparison.engines).map(|(name, engine)| {
        context! { name, from_won => engine.from_won, from_lost => has_moves.then_some(engine.from_lost) }
    });
    let is_scored =
        comparison.engines.iter().any(|engine| engine.from_won != [0; 3] || engine.from_lost != [0; 3]);
    let millis = |searches: &Searches| (searches.moves > 0).then(|| searches.millis / searches.moves as f64);
    let is_measurable =
        comparison.engines.iter().any(|engine| millis(&engine.searches[0]) >= Some(LEAST_MILLIS_A_MOVE));
    Some(context! {
        points => points(comparison),
        positions => is_scored.then(|| Value::from_iter(positions)),
        depth => over_the_game(comparison, |searches| searches.depth.get()),
        time => is_measurable.then(|| over_the_game(comparison, millis)).flatten(),
        speed => is_measurable.then(|| over_the_game(comparison, |searches| searches.nodes_a_second.get())).flatten(),
        names,
        decisive_score => DECISIVE_SCORE,
        winning_score => WINNING_SCORE,
    })
}

/// The first engine's decisive games. Those by phase are all of them.
fn points(comparison: &Comparison) -> Option<Value> {
    let located = Some(comparison.located_losses(0)).filter(|&games| games != [0, 0])?;
    let rows = |setbacks: &[Setback]| {
        Vec::from_iter(setbacks.iter().map(|&setback| (setback.wording().0, comparison.count(setback, 0))))
    };
    let mut others = rows(&[Setback::OnTime, Setback::Failure]);
    let unknown = [0, 1].map(|engine| {
        let forfeits: u64 = others.iter().map(|(_, games)| games[engine]).sum();
        comparison.engines[engine].losses - located[engine] - forfeits
    });
    others.push(("Without moves or scores", unknown));
    others.retain(|&(_, games)| games != [0, 0]);
    let tables =
        [[rows(&Setback::PHASES), others].concat(), rows(&Setback::MATERIAL), rows(&[Setback::KingAttack])];
    let widest = tables.iter().flatten().map(|&(_, [lost, won])| lost.abs_diff(won)).max();
    let [phases, material, attacks] = tables.map(|table| {
        Value::from_iter(table.into_iter().map(|(label, [lost, won])| context! { label, lost, won }))
    });
    Some(context! { phases, material, attacks, widest })
}

/// A line for each engine, with a point in the middle of each stretch. `None` without two points of each.
fn over_the_game(comparison: &Comparison, figure: impl Fn(&Searches) -> Option<f64>) -> Option<Value> {
    let lines = comparison.engines.each_ref().map(|engine| {
        let middles = (0..).map(|stretch| (f64::from(stretch) + 0.5) * MOVES_A_STRETCH as f64);
        Vec::from_iter(middles.zip(&engine.searches).filter_map(|(x, searches)| Some((x, figure(searches)?))))
    });
    if lines.iter().any(|line| line.len() < 2) {
        return None;
    }
    let (right, top) =
        lines.iter().flatten().fold((0.0, 0.0), |(right, top), &(x, y)| (x.max(right), y.max(top)));
    let mut chart = Chart::new(right + MOVES_A_STRETCH as f64 / 2.0, 0.0, 1.1 * top);
    chart.values(&Vec::from_iter(lines[0].iter().zip(&lines[1])), |&(&(x, first), &(_, second))| {
        let [first, second] =
            [first, second].map(|y| if y < 1000.0 { format!("{y:.1}") } else { grouped(y as u64) });
        (x, format!("Around move {x}: {first} against {second}"))
    });
    for (class, line) in ["path", "path second"].into_iter().zip(lines) {
        chart.line(class, line);
    }
    Some(chart.data())
}
