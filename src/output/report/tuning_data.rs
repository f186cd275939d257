//! What the templates take from a tuning.

use minijinja::{Value, context};

use super::chart::Chart;
use super::short_name;
use crate::model::{CHANCE, TunedParameter, TuningFigures, TuningPath};

/// Keeps the page small. The rest are counted.
const MOST_PLOTS: usize = 200;
const MOST_POINTS: usize = 100;

pub(super) fn all(figures: &TuningFigures, path: &TuningPath) -> Value {
    let plots = figures.by_strength().into_iter().take(if figures.rejected { 0 } else { MOST_PLOTS });
    context! {
        games => figures.games,
        rejected => figures.rejected,
        count => figures.parameters.len(),
        moved => figures.moved(),
        moved_by_chance => (CHANCE * figures.parameters.len() as f64).round() as u64,
        plots => Value::from_iter(plots.map(|(place, parameter)| plot(path, place, parameter))),
    }
}

fn plot(path: &TuningPath, place: usize, parameter: &TunedParameter) -> Value {
    let &TunedParameter { start, value, chance, min, max, .. } = parameter;
    let thinned = path.iter().rev().step_by(path.len().div_ceil(MOST_POINTS).max(1));
    let mut points: Vec<_> =
        thinned.filter_map(|(games, thetas)| Some((*games as f64, *thetas.get(place)?))).collect();
    points.push((0.0, start));
    let (right, band) = (points[0].0.max(1.0), ((start - chance).max(min), (start + chance).min(max)));
    let (low, high) = points.iter().fold(band, |(low, high), &(_, y)| (low.min(y), high.max(y)));
    let margin = if high > low { (high - low) / 12.0 } else { 1.0 };
    let mut chart = Chart::new(right, low - margin, high + margin);
    chart.column("drawn", (0.0, right), band);
    chart.horizontal_line(start);
    chart.line("path", points);
    chart.dot((right, value));
    context! {
        name => short_name(&parameter.name),
        start => parameter.shown(start),
        value => parameter.shown(value),
        min => min.to_string(),
        max => max.to_string(),
        chance => parameter.shown(chance),
        moved => parameter.moved,
        at_bound => parameter.at_bound,
        chart => chart.shapes(),
    }
}
