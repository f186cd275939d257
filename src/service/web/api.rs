//! `/api/v1`. Programs rely on it, so a route or a field may be added but never changed.

use std::io::Write;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::access::User;
use super::{Refusal, Shared, blocking, find_run, not_found, on_own_thread};
use crate::base::{Error, end_of};
use crate::engines::bundle::Store;
use crate::service::answers::{RunAnswer, RunDetails, RunList};
use crate::service::database::Search;
use crate::service::intake::Predecessor;
use crate::service::record::{LOG, Record};
use crate::service::results::{report_in, summary_in};
use crate::service::shared_state::Service;

pub(crate) const LARGEST_FILE: u64 = 2 << 30;
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub(super) type Answer<T = RunAnswer> = Result<Json<T>, Refusal>;

pub(super) fn with_summary(service: &Service, record: Record) -> RunAnswer {
    RunAnswer { summary: summary_in(&service.folder_of(&record)), record }
}

pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    Ok(serde_json::from_slice(body)
        .map_err(|cause| Error::input(format!("the request's JSON cannot be read: {cause}")))?)
}

pub(super) async fn list(service: Shared, Query(search): Query<Search>) -> Answer<RunList> {
    blocking(service, move |service| {
        let (runs, has_more) = service.database().search(&search, false)?;
        let runs = runs.into_iter().map(|run| with_summary(service, service.current(run))).collect();
        Ok(Json(RunList { runs, page: search.page.max(1), has_more }))
    })
    .await
}

pub(super) async fn show(service: Shared, user: User, Path(id): Path<String>) -> Answer<RunDetails> {
    blocking(service, move |service| {
        let run = find_run(service, &id)?;
        let folder = service.folder_of(&run);
        let result = report_in(&folder).map(|report| report.summary.to_string());
        let log = (run.has_error() && user.0.is_some()).then(|| end_of(&folder.join(LOG))).flatten();
        Ok(Json(RunDetails { run: with_summary(service, run), result, log }))
    })
    .await
}

pub(super) async fn submit(service: Shared, user: User, body: Bytes) -> Answer {
    on_own_thread(service, move |service| {
        Ok(Json(with_summary(service, service.submit(&parse(&body)?, user.name()?, Predecessor::None)?)))
    })
    .await
}

pub(super) async fn has_file(service: Shared, user: User, Path(sha256): Path<String>) -> Answer<Value> {
    user.name()?;
    blocking(service, move |service| {
        service
            .files
            .find(&sha256)
            .map(|_| Json(json!({ "sha256": sha256 })))
            .ok_or_else(|| not_found("file"))
    })
    .await
}

pub(super) async fn upload(
    State(service): Shared,
    Path(sha256): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Value> {
    let too_large = || {
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("a file may be at most {} GiB", LARGEST_FILE >> 30))
    };
    if !Store::is_hash(&sha256) {
        return Err(Error::input("name the file by its SHA-256, in 64 hex digits").into());
    }
    if headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok())
        > Some(LARGEST_FILE)
    {
        return Err(too_large());
    }
    let files = service.files.clone();
    let unwritable = |cause| Error::cannot_write(files.folder(), cause);
    let (mut draft, mut chunks, mut size) = (files.draft().map_err(unwritable)?, body.into_data_stream(), 0);
    while let Some(chunk) =
        tokio::time::timeout(LONGEST_SILENCE, chunks.next()).await.map_err(Error::input)?
    {
        let chunk = chunk.map_err(Error::input)?;
        size += chunk.len() as u64;
        if size > LARGEST_FILE {
            return Err(too_large());
        }
        draft.write_all(&chunk).map_err(unwritable)?;
    }
    blocking(State(service), move |service| match service.files.add(draft, &sha256) {
        Ok(true) => Ok(Json(json!({ "sha256": sha256 }))),
        Ok(false) => {
            Err(Error::input("the file that arrived has another SHA-256; it may have changed as it was sent")
                .into())
        }
        Err(cause) => Err(Error::cannot_write(service.files.folder(), cause).into()),
    })
    .await
}
