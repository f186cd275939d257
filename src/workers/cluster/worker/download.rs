//! Brings a run's engine files into the worker's store.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::Context;
use tokio::task::spawn_blocking;

use super::joined_run::{Shared, unless_rerouted};
use crate::base::lock;
use crate::engines::bundle::Store;
use crate::workers::cluster::names::RunId;
use crate::workers::cluster::wire::{self, RunSpec};

const LARGEST_FILE: u64 = 16 << 30;
const RETRY_DELAY: Duration = Duration::from_millis(200);

/// Where a run's files come from.
pub(super) struct FileSource {
    pub(super) client: Client,
    pub(super) jetstream: Context,
    pub(super) worker: u64,
    pub(super) run: RunId,
    pub(super) shared: Arc<Mutex<Shared>>,
}

impl FileSource {
    /// Asks the coordinator for the file for as long as the server lacks it.
    async fn chunk(&self, sha256: &str, number: u64) -> Vec<u8> {
        loop {
            let chunk = unless_rerouted(&self.client, &self.shared, self.fetch(sha256, number)).await;
            lock(&self.shared).wants = chunk.is_none().then(|| sha256.to_owned());
            match chunk {
                Some(chunk) => return chunk,
                None => tokio::time::sleep(RETRY_DELAY).await,
            }
        }
    }

    async fn fetch(&self, sha256: &str, number: u64) -> Option<Vec<u8>> {
        let queue = lock(&self.shared).queue;
        let chunk = if queue.is_down {
            let request = wire::to_bytes(&(self.worker, sha256, number));
            self.client.request(self.run.chunk_requests(), request.into()).await.ok()?.payload
        } else {
            let streams = self.run.streams(queue.file_generation);
            let stream = self.jetstream.get_stream_no_info(streams.file_stream()).await.ok()?;
            stream.get_last_raw_message_by_subject(&streams.chunk(sha256, number)).await.ok()?.payload
        };
        (!chunk.is_empty()).then(|| chunk.into())
    }

    /// Has the file with this hash in the store.
    pub(super) async fn obtain(&self, store: &Store, spec: &RunSpec, sha256: &str) -> Result<(), String> {
        let size = *spec.setup.sizes.get(sha256).ok_or("its offer lacks the size of a file")?;
        if !Store::is_hash(sha256) || size > LARGEST_FILE {
            return Err("the run names a file that is malformed or over 16 GiB".into());
        }
        let unwritable = |cause: io::Error| format!("cannot write to {}: {cause}", store.folder().display());
        let (cache, hash) = (store.clone(), sha256.to_owned());
        if let Ok(Some(_)) = spawn_blocking(move || cache.find(&hash)).await {
            return Ok(());
        }
        let mut draft = store.draft().map_err(unwritable)?;
        for number in 0..size.div_ceil(spec.chunk_bytes) {
            draft.write_all(&self.chunk(sha256, number).await).map_err(unwritable)?;
        }
        let (cache, hash) = (store.clone(), sha256.to_owned());
        let added =
            spawn_blocking(move || cache.add(draft, &hash)).await.map_err(|cause| cause.to_string())?;
        added
            .map_err(unwritable)?
            .then_some(())
            .ok_or_else(|| format!("the file that arrived does not have the SHA-256 {sha256}"))
    }
}
