//! The LLR and the Elo over the run.

use super::chart::Chart;
use super::html::section;
use crate::stats::{Counts, Sprt};
use crate::wording::count;

fn games(counts: &Counts) -> f64 {
    counts.game_count() as f64
}

/// The least and the greatest of these, with room around them.
fn padded(values: impl Iterator<Item = f64>, share: f64) -> (f64, f64) {
    let (low, high) = values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    let room = (high - low).max(1.0) * share;
    (low - room, high + room)
}

pub(super) fn llr(test: Option<Sprt>, path: &[Counts]) -> Option<String> {
    let (test, last) = (test?, path.last()?);
    let points: Vec<(f64, f64)> = path.iter().map(|counts| (games(counts), test.llr(counts))).collect();
    let (lower, upper, end) = (test.lower(), test.upper(), points[points.len() - 1]);
    let (bottom, top) = padded(points.iter().map(|point| point.1).chain([lower, upper]), 0.13);
    let mut chart = Chart::new(end.0, bottom, top);
    chart.level(upper, &format!("accept H1 at {upper:.2}"), true);
    chart.level(lower, &format!("accept H0 at −{:.2}", -lower), false);
    chart.line("path", [(0.0, 0.0)].into_iter().chain(points));
    chart.dot(end);
    let state = format!("The LLR is {:.2} after {}", end.1, count(last.game_count(), "game"));
    let note = format!(
        "{state}. H0 is a lead of {} and H1 a lead of {} {} Elo, with α = {} and β = {}.",
        test.elo0(),
        test.elo1(),
        test.model(),
        test.alpha(),
        test.beta()
    );
    Some(section("llr", "Log-likelihood ratio", &chart.finish("games", &state), &note))
}

pub(super) fn elo(path: &[Counts]) -> Option<String> {
    let point = |counts: &Counts| Some((games(counts), counts.elo()?, counts.elo_interval()?));
    // An interval that is undefined for a while is not drawn across.
    let mut points: Vec<_> = path.iter().rev().map_while(point).collect();
    points.reverse();
    let &[_, .., (right, elo, (low, high))] = &points[..] else { return None };
    // The first intervals are so wide that they would flatten the rest.
    let settled = points.iter().filter(|point| point.0 >= right / 6.0);
    let (bottom, top) = padded(settled.flat_map(|&(.., (low, high))| [low, high]), 0.08);
    let mut chart = Chart::new(right, bottom, top);
    let lows = points.iter().map(|&(games, _, (low, _))| (games, low));
    chart.line("band", lows.chain(points.iter().rev().map(|&(games, _, (_, high))| (games, high))));
    chart.line("path", points.iter().map(|&(games, elo, _)| (games, elo)));
    chart.dot((right, elo));
    let state = format!("Logistic Elo ends at {elo:+.1}, with a 95% interval from {low:+.1} to {high:+.1}");
    let note = format!("{state}. The band is that interval as the games came in.");
    Some(section("elo", "Elo over the run", &chart.finish("games", &state), &note))
}
