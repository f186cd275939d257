//! One run's page.

use axum::Form;
use axum::extract::Path as Route;
use axum::response::Redirect;
use minijinja::{Value, context};
use serde::Deserialize;

use super::access::User;
use super::cards::card;
use super::downloads::{FAULTS, files_in, is_public};
use super::pages::render;
use super::{Page, Refusal, Shared, api, blocking, find_run, parse_priority};
use crate::base::end_of;
use crate::output::GAMES_PGN;
use crate::output::report::replays_from_run;
use crate::run::build_log;
use crate::run::request::Request;
use crate::service::live::Live;
use crate::service::record::{LOG, Record};
use crate::service::results::report_in;
use crate::service::submission::INPUTS;

const SHOWN_FAULTS: usize = 50;

pub(super) async fn show(service: Shared, user: User, Route(id): Route<String>) -> Page {
    blocking(service, move |service| {
        let run = find_run(service, &id)?;
        let folder = service.folder_of(&run);
        let log = |name: String| Some(context! { text => end_of(&folder.join(&name))?, name });
        let may_read = |name: &String| user.0.is_some() || is_public(name);
        let logs = [LOG.into(), build_log("candidate"), build_log("base")]
            .into_iter()
            .filter(may_read)
            .filter_map(log);
        let files_in =
            |prefix| Vec::from_iter(files_in(&folder, prefix).into_iter().filter(|(name, _)| may_read(name)));
        let listed = |files: Vec<(String, u64)>| {
            Value::from_iter(files.into_iter().map(|(name, bytes)| context! { name, bytes }))
        };
        let mut faults = files_in(FAULTS);
        let fault_count = faults.len();
        faults.truncate(SHOWN_FAULTS);
        let report = report_in(&folder).filter(|report| report.summary.games > 0);
        // An update would stop the board, so a run that may play on here has none yet.
        let is_still = run.state.has_ended() || Live::written_at(&folder).is_none();
        let notable = report.as_ref().filter(|_| is_still).map(|report| report.diagnosis.notable_games());
        let replays = replays_from_run(&folder.join(GAMES_PGN), &notable.unwrap_or_default());
        let data = context! {
            run => card(&run),
            // Until then, the report has nothing to show.
            asked_for => report.is_none().then(|| asked_for(&run)).flatten(),
            has_board => !replays.is_empty(),
            report => report.as_ref().map(|report| report.template_data(&replays)),
            can_run_again => !run.command.is_empty(),
            logs => Value::from_iter(logs),
            files => listed(files_in("")),
            faults => listed(faults),
            fault_count,
        };
        Ok(render("run.html", &user, data))
    })
    .await
}

/// As its submitter would type it.
fn asked_for(run: &Record) -> Option<String> {
    Some(Request::parse(&run.command).ok()?.line()?.replace(INPUTS, ""))
}

#[derive(Deserialize)]
pub(super) struct Fields {
    priority: Option<String>,
}

pub(super) async fn act(
    service: Shared,
    user: User,
    Route((id, action)): Route<(String, String)>,
    Form(Fields { priority }): Form<Fields>,
) -> Result<Redirect, Refusal> {
    let priority = move || Ok(parse_priority(&priority.unwrap_or_default())?);
    let run = blocking(service, move |service| api::perform(service, &user, &id, &action, priority)).await?;
    Ok(Redirect::to(&format!("/runs/{}", run.id)))
}
