//! An engine's progress: its matches against old revisions, and the changes that passed.

use std::collections::{BTreeMap, HashMap};

use axum::extract::Query;
use minijinja::{Value, context};
use serde::Deserialize;

use super::access::User;
use super::cards::card;
use super::pages::{render, utc};
use super::{Page, Shared, blocking};
use crate::output::report::chart::{Chart, padded_range};
use crate::service::now;
use crate::service::record::Record;

const SECONDS_A_DAY: i64 = 86_400;
const MOST_TICKS: usize = 4;
const MOST_CHANGES: usize = 200;

#[derive(Deserialize)]
pub(super) struct Chosen {
    engine: Option<String>,
    /// The period, up to now. 0 is all time.
    #[serde(default)]
    days: u16,
}

/// A match of a fixed length.
struct Point<'a> {
    run: &'a Record,
    elo: f64,
    error: f64,
}

/// The place of the run's commit in the history. Uncommitted work, and an engine that is no revision, go by the run's time.
fn place(run: &Record) -> (i64, u64) {
    let committed = run.revisions.first().filter(|candidate| candidate.commit.is_some());
    let place = committed.and_then(|candidate| candidate.place.as_ref());
    place.map_or((run.ended.unwrap_or(run.created), 0), |place| (place.time, place.depth))
}

fn tag(run: &Record) -> Option<&String> {
    run.revisions.first().filter(|candidate| candidate.commit.is_some())?.place.as_ref()?.tags.first()
}

/// Of these runs, which come oldest first, the last for each candidate, in the order of the commits.
fn last_of_each<'a>(runs: impl Iterator<Item = &'a Record>) -> Vec<&'a Record> {
    let change = |run: &Record| {
        let source =
            run.revisions.first().and_then(|candidate| candidate.commit.clone().or(candidate.source.clone()));
        // One commit may be tested with several networks or options.
        let words = run.command.iter().skip_while(|word| *word != "--engine").skip(1);
        let words = words.take_while(|word| !word.starts_with("--"));
        let own = words.filter(|word| word.starts_with("option") || word.starts_with("network="));
        (source.unwrap_or_else(|| run.id.to_string()), Vec::from_iter(own.cloned()))
    };
    let mut last =
        Vec::from_iter(runs.map(|run| (change(run), run)).collect::<HashMap<_, _>>().into_values());
    last.sort_by_key(|run| (place(run), run.id));
    last
}

fn entry(run: &Record) -> Value {
    context! { commit_time => place(run).0, tag => tag(run), ..card(run) }
}

pub(super) async fn show(service: Shared, user: User, Query(Chosen { engine, days }): Query<Chosen>) -> Page {
    blocking(service, move |service| {
        let engines = service.database().engines()?;
        let engine = engine.or_else(|| engines.first().cloned()).unwrap_or_default();
        let since = if days == 0 { i64::MIN } else { now() - i64::from(days) * SECONDS_A_DAY };
        let runs = service.database().progress(&engine)?;
        let (tests, matches): (Vec<_>, Vec<_>) =
            runs.iter().filter(|run| !run.cancelled && !run.has_error()).partition(|run| run.outcome().is_some());
        let mut passed = last_of_each(tests.into_iter());
        // One with a next preset has yet to have its last test.
        passed.retain(|run| run.outcome() == Some("passed") && run.next.is_none() && place(run).0 >= since);
        let mut series: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
        for run in matches.into_iter().filter(|run| run.figures.elo_error.is_some()) {
            let base = run.revisions.get(1).and_then(|base| base.commit.as_ref()).or(run.figures.engines.get(1));
            series.entry((base, &run.figures.limit)).or_default().push(run);
        }
        let data = context! {
            engines,
            engine,
            days,
            passed_count => passed.len(),
            passed => Value::from_iter(passed.into_iter().rev().take(MOST_CHANGES).map(entry)),
            plots => Value::from_iter(series.into_values().filter_map(|runs| plot(&last_of_each(runs.into_iter()), since))),
        };
        Ok(render(service, "engine_progress.html", &user, data))
    })
    .await
}

/// The matches against one base. The gain is from the last commit before the period, or else from the first in it.
fn plot(runs: &[&Record], since: i64) -> Option<Value> {
    let first = runs.iter().position(|run| place(run).0 >= since)?.saturating_sub(1);
    let points = runs[first..]
        .iter()
        .filter_map(|run| Some(Point { run, elo: run.figures.elo?, error: run.figures.elo_error? }));
    let points: Vec<_> = points.collect();
    let (from, to) = (points.first()?, points.last()?);
    let (figures, gain) =
        (&to.run.figures, context! { elo => to.elo - from.elo, error => to.error.hypot(from.error) });
    Some(context! {
        base => figures.labels.get(1).or(figures.engines.get(1)),
        limit => &figures.limit,
        gain => (points.len() > 1).then_some(gain),
        chart => (points.len() > 1).then(|| chart(&points)),
        runs => Value::from_iter(points.iter().rev().map(|point| entry(point.run))),
    })
}

fn chart(points: &[Point<'_>]) -> Value {
    let edges = points.iter().flat_map(|point| [point.elo - point.error, point.elo + point.error]);
    let (bottom, top) = padded_range(edges, 1.0 / 12.0);
    let mut chart = Chart::new(points.len() as f64, bottom, top);
    let placed = Vec::from_iter((0..).map(|place| f64::from(place) + 0.5).zip(points));
    for &(x, Point { elo, error, .. }) in &placed {
        chart.line("interval", [(x, elo - error), (x, elo + error)]);
    }
    chart.line("path", placed.iter().map(|&(x, point)| (x, point.elo)));
    let date = |run, format| utc(place(run).0, format);
    chart.values(&placed, |&(x, Point { run, elo, error })| {
        (x, format!("{} {}: {elo:+.1} ± {error:.1}", tag(run).map_or("", |tag| tag), date(run, "%Y-%m-%d")))
    });
    let ticks = placed.iter().step_by(placed.len().div_ceil(MOST_TICKS));
    let ticks =
        ticks.map(|&(x, point)| context! { x => chart.x_percent(x), label => date(point.run, "%-d %b") });
    let tags = placed.iter().filter_map(|&(x, point)| {
        Some(context! { x => chart.x_percent(x), y => chart.y_percent(point.elo + point.error), name => tag(point.run)? })
    });
    context! { x_ticks => Value::from_iter(ticks), tags => Value::from_iter(tags), ..chart.data() }
}
