//! One run's page.

use std::fs;
use std::path::Path;

use axum::extract::Path as Route;
use axum::response::{Html, Redirect};
use axum::{Extension, Form};
use minijinja::{Value, context};
use serde::Deserialize;

use super::access::User;
use super::cards::card;
use super::downloads::{FAULTS, files_in};
use super::pages::render;
use super::{Refusal, Shared, api, blocking, find_run};
use crate::base::os::shell_line;
use crate::base::{Error, end_of};
use crate::output::REPORT;
use crate::run::build_log;
use crate::run::request::Request;
use crate::service::live::{self, Live};
use crate::service::record::{LOG, Record, State};
use crate::service::submission::INPUTS;

const SHOWN_FAULTS: usize = 50;
const LARGEST_REPORT: u64 = 8 << 20;

pub(super) async fn show(
    service: Shared,
    Extension(user): Extension<User>,
    Route(id): Route<String>,
) -> Result<Html<String>, Refusal> {
    blocking(service, move |service| {
        let run = find_run(service, &id)?;
        let folder = service.folder_of(&run);
        let log = |name: String| Some(context! { text => end_of(&folder.join(&name))?, name });
        let logs = [LOG.into(), build_log("candidate"), build_log("base")].into_iter().filter_map(log);
        let listed = |files: Vec<(String, u64)>| {
            Value::from_iter(files.into_iter().map(|(name, bytes)| context! { name, bytes }))
        };
        let mut faults = files_in(&folder, FAULTS);
        let (fault_count, report) = (faults.len(), report_in(&folder, run.state));
        faults.truncate(SHOWN_FAULTS);
        let data = context! {
            run => card(&run),
            has_board => report.as_ref().is_some_and(|report| report.contains("id=\"replays\"")),
            report => report.map(Value::from_safe_string),
            command => repeating_command(&run),
            result => Live::read(&folder).filter(|_| run.figures.games > 0).map(|live| live.text),
            logs => Value::from_iter(logs),
            files => listed(files_in(&folder, "")),
            faults => listed(faults),
            fault_count,
        };
        Ok(render("run.html", &user, data))
    })
    .await
}

/// The figures and sections of the run's own report. The page's policy keeps any script in it from running.
fn report_in(folder: &Path, state: State) -> Option<String> {
    let names = if state.has_ended() { [REPORT, live::PAGE] } else { [live::PAGE, REPORT] };
    let is_fit = |path: &std::path::PathBuf| {
        path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_REPORT)
    };
    let page = fs::read_to_string(names.map(|name| folder.join(name)).into_iter().find(is_fit)?).ok()?;
    let part = |tag: &str| Some(page.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0);
    let mut sections = part("main")?.to_owned();
    // The page loads the board's script by its address.
    if let Some(start) = sections.find("<script>") {
        sections.replace_range(start..start + sections[start..].find("</script>")? + "</script>".len(), "");
    }
    Some(format!("<div class=\"verdict\">{}</div>{sections}", part("header")?))
}

/// As its submitter would type it.
fn repeating_command(run: &Record) -> Option<String> {
    let mut request = Request::parse(&run.command).ok()?;
    request.run.seed = request.run.seed.or(run.figures.seed);
    let words: Vec<String> = request.words().ok()?.iter().map(|word| word.replace(INPUTS, "")).collect();
    Some(format!("runner {}", shell_line(&words)))
}

#[derive(Deserialize)]
pub(super) struct Fields {
    priority: Option<String>,
}

pub(super) async fn act(
    service: Shared,
    Extension(user): Extension<User>,
    Route((id, action)): Route<(String, String)>,
    Form(Fields { priority }): Form<Fields>,
) -> Result<Redirect, Refusal> {
    let priority = move || {
        Ok(priority
            .unwrap_or_default()
            .trim()
            .parse()
            .map_err(|_| Error::input("a priority is a whole number"))?)
    };
    let run = blocking(service, move |service| api::perform(service, &user, &id, &action, priority)).await?;
    Ok(Redirect::to(&format!("/runs/{}", run.id)))
}
