//! The pages about many runs: the list, the machines, and an engine's progress.

use std::collections::BTreeMap;

use axum::extract::Query;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::access::User;
use super::cards::{card, cards};
use super::pages::render;
use super::{Page, Shared, blocking};
use crate::base::os;
use crate::model::Faults;
use crate::output::report::chart::Chart;
use crate::service::database::Search;
use crate::service::record::{Record, State};

const MOST_WAITING: usize = 50;
const SECONDS_A_DAY: f64 = 86_400.0;

pub(super) async fn runs(service: Shared, user: User, Query(search): Query<Search>) -> Page {
    blocking(service, move |service| {
        let is_search =
            [&search.q, &search.state, &search.kind, &search.user].iter().any(|field| !field.is_empty());
        let (found, has_more) = service.database().search(&search, !is_search)?;
        let unfinished =
            if is_search || search.page > 1 { Vec::new() } else { service.database().unfinished()? };
        let (playing, waiting): (Vec<_>, Vec<_>) =
            unfinished.into_iter().partition(|run| matches!(run.state, State::Playing | State::Building));
        let data = context! {
            playing => cards(service, playing),
            waiting_count => waiting.len(),
            waiting => cards(service, waiting.into_iter().take(MOST_WAITING)),
            found => cards(service, found),
            page => search.page.max(1),
            search => Serde(&search),
            is_search,
            has_more,
        };
        Ok(render("runs.html", &user, data))
    })
    .await
}

pub(super) async fn machines(service: Shared, user: User) -> Page {
    blocking(service, move |service| {
        let mut machines: BTreeMap<String, (usize, Vec<Value>)> = BTreeMap::new();
        let (is_local, mut playing) =
            (service.settings.cluster.is_none(), Vec::from_iter(service.playing().clone()));
        playing.sort_by_key(|(id, _)| *id);
        if is_local {
            machines.insert(os::host_name(), (service.settings.cores, Vec::new()));
        }
        for (id, (cores, live)) in playing {
            let Some(run) = service.database().run(id)?.as_ref().map(card) else { continue };
            if is_local {
                let faults: u64 = live.summary.faults.values().map(Faults::total).sum();
                let games_a_second = live.games_a_second;
                let work =
                    context! { run => run.clone(), slots => cores, games_a_second, faults, refusal => () };
                machines.entry(os::host_name()).or_default().1.push(work);
            }
            for worker in &live.workers {
                let (cores, work) = machines.entry(worker.name.clone()).or_default();
                *cores = worker.slots.max(*cores);
                work.push(context! { run => run.clone(), ..Value::from(Serde(worker)) });
            }
        }
        let machines = Value::from_iter(
            machines.into_iter().map(|(name, (cores, work))| context! { name, cores, work }),
        );
        Ok(render("machines.html", &user, context! { machines, is_local }))
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct Chosen {
    engine: Option<String>,
}

pub(super) async fn progress(service: Shared, user: User, Query(chosen): Query<Chosen>) -> Page {
    blocking(service, move |service| {
        let engines = service.database().engines()?;
        let engine = chosen.engine.or_else(|| engines.first().cloned()).unwrap_or_default();
        let (passed, matches): (Vec<_>, Vec<_>) = service.database().progress(&engine)?.into_iter().partition(|run| run.outcome().is_some());
        let mut series: BTreeMap<(String, String), Vec<Record>> = BTreeMap::new();
        for run in matches.into_iter().filter(|run| run.figures.elo_error.is_some()) {
            let commit = run.revisions.get(1).and_then(|base| base.commit.as_ref()).map(|commit| format!("{commit:.8}"));
            let base = commit.or_else(|| run.figures.engines.get(1).cloned()).unwrap_or_default();
            series.entry((base, run.figures.limit.clone())).or_default().push(run);
        }
        let plot = |((base, limit), runs): (_, Vec<Record>)| context! { base, limit, chart => elo_over_time(&runs), runs => cards(service, runs) };
        let data = context! { engines, engine, passed => cards(service, passed), plots => Value::from_iter(series.into_iter().map(plot)) };
        Ok(render("engine_progress.html", &user, data))
    })
    .await
}

/// By the days since the first, with each one's interval.
fn elo_over_time(runs: &[Record]) -> Option<Value> {
    let first = runs.first()?.ended?;
    let point = |run: &Record| {
        Some(((run.ended? - first) as f64 / SECONDS_A_DAY, run.figures.elo?, run.figures.elo_error?))
    };
    let points: Vec<_> = runs.iter().filter_map(point).collect();
    let (low, high) = points
        .iter()
        .fold((0.0, 0.0), |(low, high), (_, elo, error)| ((elo - error).min(low), (elo + error).max(high)));
    let (&(days, elo, _), margin) = (points.last()?, (high - low).max(1.0) / 12.0);
    let mut chart = Chart::new(days.max(1.0), low - margin, high + margin);
    points
        .iter()
        .for_each(|&(day, elo, error)| chart.line("interval", [(day, elo - error), (day, elo + error)]));
    chart.line("path", points.iter().map(|&(day, elo, _)| (day, elo)));
    chart.dot((days, elo));
    Some(chart.data())
}
