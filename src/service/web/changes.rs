//! Open pages ask here whether anything has changed. None holds a connection, of which a browser has only six.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};

use super::Shared;
use super::access::User;
use crate::base::lock;

/// Pages fetch themselves at least this far apart, so that many cannot slow the games.
const SPACING: Duration = Duration::from_millis(80);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

static NEXT_TURN: Mutex<Option<Instant>> = Mutex::new(None);

#[derive(Deserialize)]
pub(super) struct Known {
    version: Option<String>,
}

#[derive(Serialize)]
pub(super) struct News {
    version: String,
    user: Option<String>,
    /// If the page is behind, the milliseconds until its turn.
    wait: Option<u128>,
}

pub(super) async fn poll(State(service): Shared, User(user): User, Query(known): Query<Known>) -> Json<News> {
    let version = service.version().to_string();
    let take_turn = || {
        let (now, mut next) = (Instant::now(), lock(&NEXT_TURN));
        let turn = next.unwrap_or(now).clamp(now, now + LONGEST_WAIT);
        *next = Some(turn + SPACING);
        (turn - now).as_millis()
    };
    Json(News { wait: known.version.is_some_and(|known| known != version).then(take_turn), version, user })
}
