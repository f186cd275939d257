//! The list of runs.

use axum::extract::Query;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::access::User;
use super::cards::{card, cards};
use super::pages::render;
use super::{Page, Shared, blocking};
use crate::service::database::Search;
use crate::service::record::{Record, State};
use crate::service::shared_state::Service;
use crate::service::{forecast, now};

const MOST_WAITING: usize = 50;

pub(super) async fn show(service: Shared, user: User, Query(search): Query<Search>) -> Page {
    blocking(service, move |service| {
        let is_search =
            [&search.q, &search.state, &search.kind, &search.user].iter().any(|field| !field.is_empty());
        let (found, has_more) = service.database().search(&search, !is_search)?;
        let (count, users) = (
            is_search.then(|| service.database().count(&search)).transpose()?,
            service.database().token_names()?,
        );
        let unfinished =
            if is_search || search.page > 1 { Vec::new() } else { service.database().unfinished()? };
        let unfinished = Vec::from_iter(unfinished.into_iter().map(|run| service.current(run)));
        let (playing, waiting): (Vec<_>, Vec<_>) =
            unfinished.iter().partition(|run| matches!(run.state, State::Playing | State::Building));
        let starts = starts(service, &unfinished[..unfinished.len().min(playing.len() + MOST_WAITING)]);
        let with_start = |run: &&Record| context! { starts => starts(run.id), ..card(run) };
        let data = context! {
            playing => Value::from_iter(playing.into_iter().map(card)),
            waiting_count => waiting.len(),
            waiting => Value::from_iter(waiting.iter().take(MOST_WAITING).map(with_start)),
            found => cards(service, found),
            page => search.page.max(1),
            search => Serde(&search),
            users => if user.0.is_some() { users } else { Vec::new() },
            count,
            has_more,
        };
        Ok(render(service, "runs.html", &user, data))
    })
    .await
}

/// When each is expected to have cores, in seconds since 1970.
fn starts(service: &Service, runs: &[Record]) -> impl Fn(u64) -> Option<i64> + use<> {
    let cores = if service.hold().is_some() { 0 } else { service.cores() };
    let starts = forecast::starts(runs, service.settings.places(), cores);
    move |id| starts.get(&id).map(|&seconds| now() + seconds as i64)
}
