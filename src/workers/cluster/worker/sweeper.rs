//! Removing the streams of runs whose coordinator died. A live one would simply make them again.

use std::collections::HashSet;

use async_nats::jetstream::Context;
use futures_util::TryStreamExt;

use crate::workers::cluster::names::{RunId, Streams};

/// Deletes the streams that belong to no `live` run and were `suspects` last time too.
/// Returns the new suspects.
pub(super) async fn sweep(
    jetstream: Context,
    live: HashSet<RunId>,
    suspects: HashSet<String>,
) -> HashSet<String> {
    let mut orphans: HashSet<String> = jetstream.stream_names().try_collect().await.unwrap_or_default();
    orphans.retain(|stream| {
        Streams::of(stream).is_some_and(|streams| !live.iter().any(|run| run.owns(streams)))
    });
    for stream in orphans.intersection(&suspects) {
        let _ = jetstream.delete_stream(stream).await;
    }
    orphans
}
