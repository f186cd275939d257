//! The form that queues a test of a repository's revisions. It queues only the commits that it has shown.

mod fields;

use std::time::Duration;

use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
pub(super) use fields::parse_games;
use fields::{Fields, Problems, Side, preset_alone};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::access::User;
use super::pages::render;
use super::{Page, Refusal, Shared, blocking, double_click, on_own_thread};
use crate::base::Error;
use crate::builds::Repository;
use crate::run::request::Request;
use crate::service::clones::{self, Difference, Fetch};
use crate::service::config::{self, Config};
use crate::service::shared_state::Service;
use crate::service::submission::Submission;
use crate::service::{Submitter, forecast, pack};

/// A page waits this many times for a fetch, and is then updated when that ends.
const FETCH_LOOKS: u32 = 40;
const FETCH_LOOK_INTERVAL: Duration = Duration::from_millis(50);

/// The fields, and all that follows from them.
struct Draft {
    fields: Fields,
    config: Config,
    problems: Problems,
    clone: Option<Repository>,
    sides: [Option<Side>; 2],
    submission: Option<Submission>,
}

/// By default the first.
fn open_clone(config: &Config, name: &mut String) -> Result<Repository, Error> {
    if name.is_empty() {
        *name = config.repositories.keys().next().cloned().unwrap_or_default();
    }
    let folder =
        config.repositories.get(name).ok_or_else(|| Error::input("choose one of the repositories"))?;
    Repository::find(folder).map_err(|cause| {
        Error::input(format!("the service cannot use {} as a clone: {cause}", folder.display()))
    })
}

impl Draft {
    fn new(service: &Service, mut fields: Fields, is_sent: bool) -> Result<Self, Error> {
        let (config, mut problems) = (service.config()?, Problems::default());
        let clone = problems.check("repository", open_clone(&config, &mut fields.repository));
        if let Some(clone) = clone.as_ref().filter(|_| fields.base.trim().is_empty()) {
            fields.base = clone.default_branch();
        }
        let sides =
            clone.as_ref().map(|clone| fields.sides(clone, is_sent, &mut problems)).unwrap_or_default();
        if matches!(&sides, [Some(candidate), Some(base)] if candidate.plays_like(base)) {
            let same =
                "this is the base's commit, with the same options and network, so there is nothing to test";
            problems.0.insert("candidate".into(), same.into());
        }
        let submission = fields.submission(service, &mut problems);
        Ok(Self { fields, config, problems, clone, sides, submission })
    }

    fn commits(&self) -> Vec<&str> {
        self.sides.iter().flatten().map(|side| &*side.revision.commit).collect()
    }

    /// `Err` holds a reason that no field shows.
    fn queue(&self, service: &Service, user: &str) -> Result<u64, Option<Error>> {
        let (Some(clone), [Some(candidate), Some(base)], Some(submission), true) =
            (&self.clone, &self.sides, &self.submission, self.problems.0.is_empty())
        else {
            return Err(None);
        };
        let unseen =
            || Error::input("these are the commits that it would play; look at them, and then queue it");
        if self.fields.shown != self.commits().join("..") {
            return Err(Some(unseen()));
        }
        let with_sides =
            |words: &[String]| Request::parse(&[words, &Side::flags([candidate, base])].concat());
        let (whole, flags) =
            (with_sides(&submission.command)?, submission.flags.as_deref().map(with_sides).transpose()?);
        let mut package = pack(whole, flags, Submitter::Form(&clone.root), &service.settings.tell)?;
        if !package.submission.revisions.iter().map(|facts| &*facts.head).eq(self.commits()) {
            return Err(Some(unseen()));
        }
        let Submission { note, priority, presets, .. } = submission.clone();
        let repository = Some(self.fields.repository.clone());
        package.submission = Submission { note, priority, presets, repository, ..package.submission };
        Ok(service.submit_package(&package, user)?.id)
    }

    fn page(&self, service: &Service, user: &User, refusal: Option<Option<Error>>) -> Page {
        let describe = |name: String| {
            let words = preset_alone(service, &name).and_then(|request| request.words());
            context! { sets => words.ok().map(|words| words[1..].join(" ")), name }
        };
        let difference = match (&self.clone, &self.commits()[..]) {
            (Some(clone), [candidate, base]) => Difference::of(clone, candidate, base).ok(),
            _ => None,
        };
        let data = context! {
            fields => Serde(&self.fields),
            problems => Serde(&self.problems),
            refusal => refusal.map(|error| error.map_or("mend the fields that are marked".into(), |error| error.to_string())),
            config_file => service.folder.join(config::FILE).display().to_string(),
            repositories => Value::from_iter(self.config.repositories.keys()),
            branches => self.clone.as_ref().and_then(|clone| clones::branches(clone).ok()).map(Value::from_iter),
            fetch => Serde(service.last_fetch(&self.fields.repository)),
            presets => Value::from_iter(self.config.presets().names()?.into_iter().map(describe)),
            sides => Value::from_iter(self.sides.iter().map(|side| Value::from(Serde(side.as_ref().map(|side| &side.revision))))),
            shown => self.commits().join(".."),
            difference => Serde(difference),
            costs => self.submission.as_ref().map(|submission| costs(service, submission)).transpose()?,
        };
        Ok(render(service, "new.html", user, data))
    }
}

/// For each preset.
fn costs(service: &Service, submission: &Submission) -> Result<Value, Error> {
    let cost = |(place, request): (usize, &Request)| {
        let (games, limit) = (
            forecast::expected_games(request),
            request.extent.max_time.map(|limit| limit.get().as_secs_f64()),
        );
        let core_seconds = forecast::core_seconds(request, games.map(|[_, most]| most), service.cores());
        let test = request.sprt().ok().flatten().filter(|_| !request.test.is_fit());
        context! {
            preset => submission.presets.get(place),
            bounds => test.map(|test| format!("[{}, {}]", test.elo0(), test.elo1())),
            is_fitted => request.test.is_fit(),
            games => games.map(Vec::from),
            cores => service.cores(),
            core_seconds,
            limit,
        }
    };
    Ok(Value::from_iter(service.requests(submission)?.iter().enumerate().map(cost)))
}

#[derive(Deserialize)]
pub(super) struct Purpose {
    /// An open page is only bringing itself up to date.
    update: Option<String>,
}

pub(super) async fn show(
    State(service): Shared,
    user: User,
    Query(purpose): Query<Purpose>,
    Query(fields): Query<Fields>,
) -> Page {
    user.name()?;
    let (shared, mut name) = (service.clone(), fields.repository.clone());
    let start_fetch = move |service: &Service| {
        let clone = open_clone(&service.config()?, &mut name).ok();
        let clone = clone.filter(|_| purpose.update.is_none() || service.last_fetch(&name).is_none());
        Ok(clone.is_some_and(|clone| shared.start_fetch(&name, clone)).then_some(name))
    };
    if let Some(name) = blocking(State(service.clone()), start_fetch).await? {
        for _ in (0..FETCH_LOOKS).take_while(|_| service.last_fetch(&name) == Some(Fetch::Running)) {
            tokio::time::sleep(FETCH_LOOK_INTERVAL).await;
        }
    }
    blocking(State(service), move |service| Draft::new(service, fields, false)?.page(service, &user, None))
        .await
}

pub(super) async fn submit(
    service: Shared,
    user: User,
    Form(fields): Form<Fields>,
) -> Result<Response, Refusal> {
    on_own_thread(service, move |service| {
        let (name, draft) = (user.name()?, Draft::new(service, fields, true)?);
        match double_click::once(serde_json::json!([name, draft.fields]).to_string(), || {
            draft.queue(service, name)
        }) {
            Ok(id) => Ok(Redirect::to(&format!("/runs/{id}")).into_response()),
            Err(refusal) => {
                Ok((StatusCode::BAD_REQUEST, draft.page(service, &user, Some(refusal))?).into_response())
            }
        }
    })
    .await
}
