//! The form that queues a test of a repository's revisions.

use axum::Form;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::access::User;
use super::pages::render;
use super::{Page, Refusal, Shared, blocking, parse_priority};
use crate::base::Error;
use crate::builds::Repository;
use crate::referee::TimeControl;
use crate::run::request::Request;
use crate::service::record::Record;
use crate::service::shared_state::Service;
use crate::service::submission::Submission;
use crate::service::{Submitter, pack};
use crate::stats::{Forecast, Population};

const USUAL_GAMES: u64 = 1000;

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    repository: String,
    candidate: String,
    base: String,
    /// With commas between.
    presets: String,
    bounds: String,
    flags: String,
    note: String,
    priority: String,
}

impl Default for Fields {
    fn default() -> Self {
        let (repository, candidate, flags, note) = Default::default();
        Self {
            repository,
            candidate,
            flags,
            note,
            base: "HEAD".into(),
            presets: "stc".into(),
            bounds: "0,5".into(),
            priority: "0".into(),
        }
    }
}

impl Fields {
    /// Without its revisions.
    fn submission(&self) -> Result<Submission, Error> {
        let flags = crate::base::os::split_words(&self.flags)
            .ok_or_else(|| Error::input("a quotation mark in the flags is not closed"))?;
        let bounds = Some(self.bounds.trim())
            .filter(|bounds| !bounds.is_empty())
            .map(|bounds| format!("--sprt={bounds}"));
        Ok(Submission {
            command: ["match".to_owned()].into_iter().chain(bounds).chain(flags).collect(),
            note: self.note.trim().into(),
            priority: parse_priority(&self.priority)?,
            presets: self
                .presets
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(Into::into)
                .collect(),
            ..Submission::default()
        })
    }

    fn queue(&self, service: &Service, user: &str) -> Result<Record, Error> {
        let (config, submission) = (service.config()?, self.submission()?);
        let clone = config
            .repositories
            .get(&self.repository)
            .ok_or_else(|| Error::input("choose one of the repositories"))?;
        let mut request =
            service.requests(&Submission { presets: Vec::new(), ..submission.clone() })?.remove(0);
        let repository = Repository::holding(clone)?;
        repository.fetch()?;
        // The clone's own branches do not follow a fetch.
        let commit =
            |name: &str| repository.commit(&format!("origin/{name}")).or_else(|_| repository.commit(name));
        request.revisions.candidate = Some(commit(self.candidate.trim())?);
        request.revisions.base = Some(commit(self.base.trim())?);
        let mut package = pack(request, None, Submitter::Form(clone), &service.settings.tell)?;
        let Submission { note, priority, presets, .. } = submission;
        package.submission = Submission {
            note,
            priority,
            presets,
            repository: Some(self.repository.clone()),
            ..package.submission
        };
        service.submit_package(&package, user)
    }

    /// For each preset.
    fn costs(&self, service: &Service) -> Result<Value, Error> {
        let submission = self.submission()?;
        let cores = if service.settings.cluster.is_some() { None } else { Some(service.settings.cores) };
        let cost = |(place, request): (usize, &Request)| {
            let preset = submission.presets.get(place).cloned();
            if let Some(limit) = request.extent.max_time.filter(|_| request.test.is_fit()) {
                return context! { preset, fitted_to => limit.get().as_secs_f64() };
            }
            let (games, thinking) =
                (expected_games(request), request.limits.tc.and_then(TimeControl::usual_seconds));
            let core_seconds = thinking.map(|seconds| 2.0 * seconds * games[1] as f64);
            let seconds = core_seconds.zip(cores).map(|(seconds, cores)| seconds / cores as f64);
            context! { preset, games => games.to_vec(), core_seconds, seconds, cores }
        };
        Ok(Value::from_iter(service.requests(&submission)?.iter().enumerate().map(cost)))
    }
}

/// With the truth at a bound, and midway between them, which costs the most.
fn expected_games(request: &Request) -> [u64; 2] {
    let (test, most) = (request.sprt().ok().flatten(), request.extent.games);
    test.map_or([most.unwrap_or(USUAL_GAMES); 2], |test| {
        let games = |elo| Forecast::new(&test, &Population::TYPICAL, elo).expected_games as u64;
        [test.elo1(), test.elo0().midpoint(test.elo1())].map(|elo| games(elo).min(most.unwrap_or(u64::MAX)))
    })
}

fn page(service: &Service, user: &User, fields: &Fields, refusal: Option<Error>) -> Page {
    let (config, costs) = (service.config()?, fields.costs(service));
    let presets = config.presets().names()?;
    let data = context! {
        fields => Serde(fields),
        repositories => Value::from_iter(config.repositories.into_keys()),
        presets => Value::from_iter(presets),
        refusal => refusal.map(|error| error.to_string()),
        problem => costs.as_ref().err().map(ToString::to_string),
        costs => costs.ok(),
    };
    Ok(render("new.html", user, data))
}

pub(super) async fn show(service: Shared, user: User, Query(fields): Query<Fields>) -> Page {
    user.name()?;
    blocking(service, move |service| page(service, &user, &fields, None)).await
}

pub(super) async fn submit(
    service: Shared,
    user: User,
    Form(fields): Form<Fields>,
) -> Result<Response, Refusal> {
    blocking(service, move |service| match fields.queue(service, user.name()?) {
        Ok(run) => Ok(Redirect::to(&format!("/runs/{}", run.id)).into_response()),
        Err(error) => {
            Ok((StatusCode::BAD_REQUEST, page(service, &user, &fields, Some(error))?).into_response())
        }
    })
    .await
}
