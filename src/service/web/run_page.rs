//! One run's page.

use axum::extract::{Path as Route, Query};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::access::User;
use super::cards::card;
use super::downloads::{FAULTS, files_in, is_public};
use super::games::{self, Filter};
use super::pages::render;
use super::{Page, Shared, actions, blocking, find_run};
use crate::base::end_of;
use crate::model::Status;
use crate::output::report::Report;
use crate::run::request::Request;
use crate::service::record::{LOG, Record};
use crate::service::results::report_in;
use crate::service::shared_state::Service;
use crate::service::submission::INPUTS;

const SHOWN_FAULTS: usize = 50;
const SHOWN_BUILDS: usize = 4;

/// An action that could not be taken, with what was typed for it.
#[derive(Serialize)]
pub(super) struct Refused {
    pub(super) action: String,
    pub(super) message: String,
    pub(super) fields: actions::Fields,
}

pub(super) async fn show(
    service: Shared,
    user: User,
    Route(id): Route<String>,
    Query(filter): Query<Filter>,
    Query(fields): Query<actions::Fields>,
) -> Page {
    let message = "this was typed before you signed in, and is not saved yet".into();
    let unsaved = fields.is_typed().then(|| Refused { action: "sign-in".into(), message, fields });
    blocking(service, move |service| page(service, &user, &find_run(service, &id)?, &filter, unsaved)).await
}

pub(super) fn page(
    service: &Service,
    user: &User,
    run: &Record,
    filter: &Filter,
    refused: Option<Refused>,
) -> Page {
    let folder = service.folder_of(run);
    let readable = |prefix| {
        files_in(&folder, prefix).into_iter().filter(|(name, _)| user.0.is_some() || is_public(name))
    };
    let listed = |(name, bytes): (String, u64)| context! { name, bytes };
    let mut logs = Vec::from_iter(readable("").map(|(name, _)| name).filter(|name| name.ends_with(".log")));
    // The run's own comes first, and then the latest build's.
    logs.sort_by_cached_key(|name| {
        (name != LOG, std::cmp::Reverse(folder.join(name).metadata().and_then(|log| log.modified()).ok()))
    });
    let logs = Vec::from_iter(
        logs.into_iter().take(1 + SHOWN_BUILDS).filter_map(|name| Some((end_of(&folder.join(&name))?, name))),
    );
    let own_log = logs.first().filter(|(_, name)| name == LOG && run.has_error());
    // The others are with their games.
    let uncounted = readable(FAULTS).filter(|(name, _)| name.contains("uncounted")).take(SHOWN_FAULTS);
    let report = report_in(&folder).map(|report| as_it_stands(report, run));
    let has_games = report.as_ref().is_some_and(|report| report.summary.games > 0);
    let report = report.filter(|report| {
        has_games || run.state.has_ended() && report.summary.status == Some(Status::Finished)
    });
    let data = context! {
        run => card(run),
        // Until then, the report has nothing to show.
        asked_for => report.is_none().then(|| asked_for(run)).flatten(),
        every_game => has_games.then(|| games::list(&folder, &run.figures.engines, filter)).flatten(),
        report => report.map(|report| report.template_data(&[], Some(format!("/runs/{}/games/", run.id)))),
        error => own_log.map(|(text, _)| last_error(text)),
        logs => Value::from_iter(logs.iter().map(|(text, name)| context! { text, name })),
        files => Value::from_iter(readable("").map(listed).chain(uncounted.map(listed))),
        refused => Serde(refused),
    };
    Ok(render(service, "run.html", user, data))
}

/// A run that has stopped words its summary for a terminal, and as if it had ended.
fn as_it_stands(mut report: Report, run: &Record) -> Report {
    let summary = &mut report.summary;
    if !run.state.has_ended() || run.cancelled {
        summary.gate = None;
    }
    summary.status.take_if(|status| matches!(status, Status::Interrupted | Status::OutOfTime));
    if let Some(record) = &mut summary.record {
        record.note = Some(run.note.clone()).filter(|note| !note.is_empty());
        record.ended.take_if(|_| !run.state.has_ended());
    }
    report
}

/// The log may quote a compiler, whose own errors may begin in the same way.
fn last_error(log: &str) -> &str {
    let starts =
        log.match_indices("error: ").map(|(at, _)| at).filter(|&at| at == 0 || log[..at].ends_with('\n'));
    let starts: Vec<_> = starts.collect();
    let of_build = starts
        .iter()
        .rfind(|&&at| log[at..].lines().next().is_some_and(|line| line.contains("did not build")));
    let is_last = |at: &&usize| {
        log[**at..].split_once("All its output is in").is_some_and(|(_, rest)| !rest.contains("\nerror: "))
    };
    of_build.filter(is_last).or(starts.last()).map_or(log, |&at| &log[at + "error: ".len()..])
}

/// As its submitter would type it.
fn asked_for(run: &Record) -> Option<String> {
    Some(Request::parse(&run.command).ok()?.line()?.replace(INPUTS, ""))
}
