//! The report's charts: the LLR and the Elo over the run, and the lengths of the games.

use minijinja::{Value, context};

use super::chart::{Chart, padded_range};
use super::summary_data::test_settings;
use crate::base::{count, grouped};
use crate::model::diagnosis::Lengths;
use crate::stats::{Counts, Sprt, StopRule};

fn games(counts: &Counts) -> f64 {
    counts.game_count() as f64
}

pub(super) fn llr(test: Sprt, history: &[Counts]) -> Option<Value> {
    let last = history.last()?;
    let rule = StopRule::new(test);
    let decisions: Vec<_> = history.iter().map(|counts| (games(counts), rule.decide(counts))).collect();
    let points: Vec<(f64, f64)> = decisions.iter().map(|(games, decision)| (*games, decision.llr)).collect();
    let bounds = || decisions.iter().map(|(games, decision)| (*games, decision.bounds));
    let (lower, upper) =
        bounds().fold((0.0, 0.0), |(low, high), (_, (lower, upper))| (lower.min(low), upper.max(high)));
    let (end, is_bounded) = (points[points.len() - 1], !test.stopping().is_classic());
    let (bottom, top) = padded_range(points.iter().map(|point| point.1).chain([lower, upper]), 0.13);
    let mut chart = Chart::new(end.0, bottom, top);
    if is_bounded {
        let from_zero = || [(0.0, decisions[0].1.bounds)].into_iter().chain(bounds());
        chart.line("level", from_zero().map(|(games, (_, upper))| (games, upper)));
        chart.line("level", from_zero().map(|(games, (lower, _))| (games, lower)));
    } else {
        chart.horizontal_line(upper);
        chart.horizontal_line(lower);
    }
    chart.values(&points, |&(games, llr)| (games, format!("{}: LLR {llr:.2}", count(games as u64, "game"))));
    chart.line("path", [(0.0, 0.0)].into_iter().chain(points));
    chart.dot(end);
    Some(context! {
        chart => chart.data(),
        upper => context! { value => upper, y => chart.y_percent(upper) },
        lower => context! { value => lower, y => chart.y_percent(lower) },
        last_bounds => bounds().next_back().filter(|_| is_bounded).map(|(_, (lower, upper))| context! { lower, upper }),
        value => end.1,
        games => last.game_count(),
        test => test_settings(test),
    })
}

pub(super) fn elo(history: &[Counts]) -> Option<Value> {
    let point = |counts: &Counts| Some((games(counts), counts.elo()?, counts.elo_interval()?));
    // The chart starts after the last point at which the interval was undefined.
    let mut points: Vec<_> = history.iter().rev().map_while(point).collect();
    points.reverse();
    let &[_, .., (right, elo, (low, high))] = &points[..] else { return None };
    // The first intervals are so wide that they would flatten the rest.
    let later_points = points.iter().filter(|point| point.0 >= right / 6.0);
    let (bottom, top) = padded_range(later_points.flat_map(|&(.., (low, high))| [low, high]), 0.08);
    let mut chart = Chart::new(right, bottom, top);
    let lows = points.iter().map(|&(games, _, (low, _))| (games, low));
    chart.line("band", lows.chain(points.iter().rev().map(|&(games, _, (_, high))| (games, high))));
    chart.line("path", points.iter().map(|&(games, elo, _)| (games, elo)));
    chart.values(&points, |&(games, elo, (low, high))| {
        (games, format!("{}: {elo:+.1} ({low:+.1} to {high:+.1})", count(games as u64, "game")))
    });
    chart.dot((right, elo));
    Some(context! { chart => chart.data(), value => elo, low, high })
}

pub(super) fn lengths(lengths: &Lengths) -> Option<Value> {
    let mean_moves = lengths.mean_moves()?;
    let used = lengths.bins.iter().rposition(|&bin| bin != [0, 0])? + 1;
    let tallest = lengths.bins.iter().map(|[decisive, drawn]| decisive + drawn).max()?;
    let width = Lengths::MOVES_A_BIN as f64;
    // An axis lower than four games would show fractions of a game.
    let mut chart = Chart::new(used as f64 * width, 0.0, tallest.max(4) as f64 * 1.05);
    for (index, bin) in lengths.bins.iter().enumerate() {
        let span = ((index as f64 + 0.08) * width, (index as f64 + 0.92) * width);
        let [decisive, drawn] = bin.map(|games| games as f64);
        chart.column("decisive", span, (0.0, decisive));
        chart.column("drawn", span, (decisive, decisive + drawn));
    }
    chart.values(&Vec::from_iter(lengths.bins[..used].iter().enumerate()), |&(index, &[decisive, drawn])| {
        let first = index as f64 * width;
        (
            first + width / 2.0,
            format!("From {first} moves: {} decisive, {} drawn", grouped(decisive), grouped(drawn)),
        )
    });
    Some(context! { chart => chart.data(), mean_moves, uses_last_bin => used == lengths.bins.len() })
}
