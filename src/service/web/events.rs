//! Telling open pages that something has changed. Each then fetches itself again.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use tokio::time::{sleep, timeout};

use super::{Refusal, Shared, access};

const MOST_STREAMS: usize = 200;
/// The least time between two events, and what each open page adds to it.
const PAUSE: Duration = Duration::from_secs(1);
const PAUSE_A_PAGE: Duration = Duration::from_millis(60);
/// After this, a quiet stream says so. That shows a page that its connection is alive.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub(super) async fn stream(State(service): Shared, headers: HeaderMap) -> Result<impl IntoResponse, Refusal> {
    if service.changes.receiver_count() >= MOST_STREAMS {
        return Err(Refusal(
            StatusCode::TOO_MANY_REQUESTS,
            format!("{MOST_STREAMS} pages are open already; close some"),
        ));
    }
    let start = (service.changes.subscribe(), service, headers, true);
    let events = futures_util::stream::unfold(start, async |(mut changes, service, headers, is_first)| {
        let mut has_changed = is_first;
        if !is_first {
            sleep(PAUSE + PAUSE_A_PAGE * service.changes.receiver_count() as u32).await;
            has_changed = timeout(HEARTBEAT, changes.changed()).await.is_ok();
        }
        // A revoked token ends its streams.
        access::identify(&service, &headers).ok()?;
        let event = Event::default().retry(2 * PAUSE).data(if has_changed { "changed" } else { "alive" });
        Some((Ok::<_, Infallible>(event), (changes, service, headers, false)))
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(events)))
}
