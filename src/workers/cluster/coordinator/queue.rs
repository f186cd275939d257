//! One run's streams on the server.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{Config, ConsumerErrorKind, RetentionPolicy, StorageType};
use async_nats::jetstream::{self, Context};
use async_nats::{Client, Error};

use crate::workers::cluster::connection::REQUEST_TIMEOUT;
use crate::workers::cluster::names::{self, RunId};
use crate::workers::cluster::wire::CHUNK_BYTES;

/// After this, an abandoned run's jobs and files are gone. A live run sends them again if need be.
const EXPIRY: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(super) struct Queue {
    jetstream: Context,
    run: RunId,
    lease: Duration,
    has_files: bool,
}

impl Queue {
    pub(super) fn new(client: Client, run: RunId, lease: Duration, has_files: bool) -> Self {
        let mut jetstream = jetstream::new(client);
        jetstream.set_timeout(REQUEST_TIMEOUT / 2);
        Self { jetstream, run, lease, has_files }
    }

    /// Makes an empty queue in place of whatever there is.
    pub(super) async fn build(&self, generation: u64) -> Result<(), Error> {
        let _ = self.jetstream.delete_stream(self.run.job_stream()).await;
        // Before any worker asks: a read from a stream that is being made can crash nats-server 2.9.
        if self.has_files {
            let files = Config {
                name: self.run.file_stream(),
                subjects: vec![self.run.all_chunks()],
                max_messages_per_subject: 1,
                max_age: EXPIRY,
                ..Config::default()
            };
            self.jetstream.get_or_create_stream(files).await?;
        }
        let jobs = Config {
            name: self.run.job_stream(),
            subjects: vec![self.run.jobs()],
            retention: RetentionPolicy::WorkQueue,
            // It is rebuilt after any outage, so a disk would only slow it.
            storage: StorageType::Memory,
            max_age: EXPIRY.max(4 * self.lease),
            ..Config::default()
        };
        let workers = pull::Config {
            durable_name: Some(names::consumer(generation)),
            ack_policy: AckPolicy::Explicit,
            ack_wait: self.lease,
            max_deliver: -1,
            max_ack_pending: -1,
            max_waiting: 1_000_000,
            ..pull::Config::default()
        };
        self.jetstream.create_stream(jobs).await?.create_consumer(workers).await?;
        Ok(())
    }

    /// True only if the server says that it is gone; silence proves nothing.
    pub(super) async fn is_gone(&self, generation: u64) -> bool {
        let found: Result<PullConsumer, _> =
            self.jetstream.get_consumer_from_stream(names::consumer(generation), self.run.job_stream()).await;
        found.is_err_and(|cause| matches!(cause.kind(), ConsumerErrorKind::JetStream(_)))
    }

    pub(super) async fn publish(&self, batch: Vec<u8>) -> Result<(), Error> {
        self.jetstream.publish(self.run.jobs(), batch.into()).await?.await?;
        Ok(())
    }

    /// Sends a file a chunk at a time, which no link is too slow for.
    pub(super) async fn upload(&self, sha256: &str, path: &Path) -> Result<(), Error> {
        let file = File::open(path)?;
        for number in 0.. {
            let mut chunk = Vec::new();
            if (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0 {
                break;
            }
            self.jetstream.publish(self.run.chunk(sha256, number), chunk.into()).await?.await?;
        }
        Ok(())
    }

    pub(super) async fn remove(&self, run: RunId) {
        for stream in run.streams() {
            let _ = self.jetstream.delete_stream(stream).await;
        }
    }
}
