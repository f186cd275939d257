//! `POST /runs/ID/ACTION`, from a page and from the API.

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Form, Json};
use serde::Deserialize;

use super::access::User;
use super::api::{Answer, parse, with_summary};
use super::{
    Refusal, Shared, double_click, find_run, local_path, not_found, on_own_thread, parse_priority, run_page,
};
use crate::base::Error;
use crate::service::intake::Predecessor;
use crate::service::record::Record;
use crate::service::shared_state::Service;
use crate::service::steering::{Change, Extension};

/// What any of them takes.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    priority: Option<i64>,
    note: Option<String>,
    #[serde(flatten)]
    extension: Extension,
}

/// An action's arguments, as they were typed.
#[derive(Default, Deserialize, serde::Serialize)]
#[serde(default)]
pub(super) struct Fields {
    priority: Option<String>,
    note: Option<String>,
    games: String,
    max_time: String,
    /// The page to go back to, if it is not the run's.
    back: String,
}

impl Fields {
    pub(super) fn is_typed(&self) -> bool {
        self.priority.is_some() || self.note.is_some() || !self.games.is_empty() || !self.max_time.is_empty()
    }

    fn arguments(&self) -> Result<Arguments, Error> {
        let max_time = Some(self.max_time.trim().to_owned()).filter(|text| !text.is_empty());
        Ok(Arguments {
            priority: self.priority.as_deref().map(parse_priority).transpose()?,
            note: self.note.as_ref().map(|note| note.trim().into()),
            extension: Extension { games: super::form::parse_games(&self.games)?, max_time },
        })
    }
}

/// Returns the run as it now is, or the new one.
fn perform(
    service: &Service,
    user: &User,
    run: &Record,
    action: &str,
    given: Arguments,
) -> Result<Record, Refusal> {
    let missing = || Error::input(format!("give the new {action} in the field `{action}`"));
    let change = match action {
        "stop" => Change::Stop,
        "resume" => Change::Resume,
        "cancel" => Change::Cancel,
        "top" => Change::Top,
        "priority" => Change::Priority(given.priority.ok_or_else(missing)?),
        "note" => Change::Note(given.note.ok_or_else(missing)?),
        "extend" => Change::Extend(given.extension),
        "again" => {
            let mut submission = service.submission_of(run)?;
            submission.note.clone_from(&run.note);
            return Ok(service.submit(&submission, user.name()?, Predecessor::Repeats(run))?);
        }
        _ => return Err(not_found("action")),
    };
    service.change(run.id, change)?.map(|run| service.current(run)).ok_or_else(|| not_found("run"))
}

pub(super) async fn from_api(
    service: Shared,
    user: User,
    Path((id, action)): Path<(String, String)>,
    body: Bytes,
) -> Answer {
    on_own_thread(service, move |service| {
        let arguments = if ["priority", "note", "extend"].contains(&&*action) {
            parse(&body)?
        } else {
            Arguments::default()
        };
        Ok(Json(with_summary(
            service,
            perform(service, &user, &find_run(service, &id)?, &action, arguments)?,
        )))
    })
    .await
}

pub(super) async fn from_page(
    service: Shared,
    user: User,
    Path((id, action)): Path<(String, String)>,
    Form(fields): Form<Fields>,
) -> Result<Response, Refusal> {
    on_own_thread(service, move |service| {
        let run = find_run(service, &id)?;
        let act = || perform(service, &user, &run, &action, fields.arguments()?).map(|run| run.id);
        match if action == "again" {
            double_click::once(format!("{:?} again {id}", user.0), act)
        } else {
            act()
        } {
            Ok(id) => {
                Ok(Redirect::to(local_path(&fields.back).unwrap_or(&format!("/runs/{id}"))).into_response())
            }
            Err(Refusal(status @ StatusCode::BAD_REQUEST, message)) => {
                let refused = run_page::Refused { action, message, fields };
                Ok((status, run_page::page(service, &user, &run, &Default::default(), Some(refused))?)
                    .into_response())
            }
            Err(refusal) => Err(refusal),
        }
    })
    .await
}
