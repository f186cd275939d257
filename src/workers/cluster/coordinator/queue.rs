//! One run's streams on the server.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::context::{CreateStreamErrorKind, PublishErrorKind};
use async_nats::jetstream::stream::{
    Config, ConsumerErrorKind, DiscardPolicy, RetentionPolicy, StorageType, Stream,
};
use async_nats::jetstream::{self, Context, ErrorCode};
use futures_util::TryStreamExt;
use futures_util::future::{join, join_all};
use tokio::time::timeout;

use crate::workers::cluster::names::{self, RunId, Streams};
use crate::workers::cluster::wire::RunSpec;

/// After this, an abandoned run's jobs and files are gone. A live run sends them again if need be.
const EXPIRY: Duration = Duration::from_secs(600);
const ANSWER_TIME: Duration = Duration::from_secs(3);
/// A chunk takes longer, on a slow link.
const CHUNK_TIME: Duration = Duration::from_secs(20);
const REMOVAL_TIME: Duration = Duration::from_secs(1);
/// The room that a queue reserves: enough for 20,000 cores, or failing that for 1,000.
const QUEUE_BYTES: [i64; 2] = [16 << 20, 1 << 20];
/// What a stream stores besides a chunk, generously.
const CHUNK_OVERHEAD: u64 = 512;

#[derive(Debug, thiserror::Error)]
pub(super) enum Trouble {
    /// A failure that will not pass by itself.
    #[error("{0}")]
    Refused(String),
    /// As while a cluster of servers elects a leader.
    #[error("{0}")]
    Unavailable(String),
}

impl Trouble {
    fn of(error: &jetstream::Error) -> Self {
        match error.error_code() {
            ErrorCode::JETSTREAM_NOT_ENABLED_FOR_ACCOUNT => {
                Self::Refused(format!("{error}; give the account JetStream in the server's configuration"))
            }
            ErrorCode::ACCOUNT_RESOURCES_EXCEEDED
            | ErrorCode::CLUSTER_NO_PEERS
            | ErrorCode::INSUFFICIENT_RESOURCES
            | ErrorCode::MAXIMUM_CONSUMERS_LIMIT
            | ErrorCode::MAXIMUM_STREAMS_LIMIT
            | ErrorCode::MEMORY_RESOURCES_EXCEEDED
            | ErrorCode::STORAGE_RESOURCES_EXCEEDED
            | ErrorCode::STREAM_MAX_STREAM_BYTES_EXCEEDED
            | ErrorCode::STREAM_STORE_FAILED => Self::Refused(format!(
                "the server's store is full or too small: {error}; free some of it, or raise max_file_store, \
                 max_memory_store or the account's limits"
            )),
            _ => Self::unavailable(error),
        }
    }

    fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable(cause.to_string())
    }
}

#[derive(Clone)]
pub(super) struct Queue {
    jetstream: Context,
    run: RunId,
    lease: Duration,
    chunk_bytes: u64,
    /// The room that all the run's files take in a stream.
    file_bytes: u64,
}

impl Queue {
    pub(super) fn new(client: Client, run: RunId, spec: &RunSpec) -> Self {
        let mut jetstream = jetstream::new(client);
        jetstream.set_timeout(ANSWER_TIME);
        let stored = |size: &u64| size + size.div_ceil(spec.chunk_bytes) * CHUNK_OVERHEAD;
        // A chunk that is sent again is there twice for a moment.
        let file_bytes = spec.setup.sizes.values().map(stored).reduce(u64::saturating_add);
        let file_bytes = file_bytes.map_or(0, |bytes| bytes + 2 * spec.chunk_bytes);
        Self { jetstream, run, lease: spec.lease.get(), chunk_bytes: spec.chunk_bytes, file_bytes }
    }

    /// Makes an empty queue in place of the earlier ones. Returns the generation that holds the files:
    /// `files`, if that still answers.
    pub(super) async fn build(&self, generation: u64, files: Option<u64>) -> Result<u64, Trouble> {
        let kept = match files {
            Some(old) if self.has_files(old).await => Some(self.run.streams(old).file_stream()),
            _ => None,
        };
        if generation > 0 {
            self.remove(self.run, generation - 1, kept.as_deref()).await;
        }
        let streams = self.run.streams(generation);
        // Before any worker asks: a read from a stream that is being made can crash nats-server 2.9.
        if self.file_bytes > 0 && kept.is_none() {
            let files = Config {
                name: streams.file_stream(),
                subjects: vec![streams.all_chunks()],
                max_messages_per_subject: 1,
                max_age: EXPIRY,
                ..Config::default()
            };
            self.create(files, [StorageType::File, StorageType::Memory], &[self.file_bytes as i64]).await?;
        }
        let jobs = Config {
            name: streams.job_stream(),
            subjects: vec![streams.jobs()],
            retention: RetentionPolicy::WorkQueue,
            max_age: EXPIRY.max(4 * self.lease),
            ..Config::default()
        };
        // It is rebuilt after any outage, so a disk would only slow it.
        let jobs = self.create(jobs, [StorageType::Memory, StorageType::File], &QUEUE_BYTES).await?;
        let workers = pull::Config {
            durable_name: Some(names::consumer(generation)),
            ack_policy: AckPolicy::Explicit,
            ack_wait: self.lease,
            max_deliver: -1,
            max_ack_pending: -1,
            max_waiting: 1_000_000,
            ..pull::Config::default()
        };
        jobs.create_consumer(workers).await.map_err(|cause| match cause.kind() {
            ConsumerErrorKind::JetStream(error) => Trouble::of(&error),
            _ => Trouble::unavailable(cause),
        })?;
        Ok(files.filter(|_| kept.is_some()).unwrap_or(generation))
    }

    /// In the first store, and at the first size, that the server has room for.
    async fn create(
        &self,
        config: Config,
        stores: [StorageType; 2],
        sizes: &[i64],
    ) -> Result<Stream, Trouble> {
        let mut refusal = String::new();
        for (max_bytes, storage) in sizes.iter().flat_map(|&size| stores.map(|store| (size, store))) {
            let config = Config { storage, max_bytes, discard: DiscardPolicy::New, ..config.clone() };
            let created = self.jetstream.create_stream(config).await.map_err(|cause| match cause.kind() {
                CreateStreamErrorKind::JetStream(error) => Trouble::of(&error),
                _ => Trouble::unavailable(cause),
            });
            match created {
                // Of the two, a file store is the easier to enlarge.
                Err(Trouble::Refused(why)) if storage == StorageType::File => {
                    refusal =
                        format!("cannot reserve {} MB: {why}", max_bytes.cast_unsigned().div_ceil(1 << 20));
                }
                Err(Trouble::Refused(_)) => {}
                created => return created,
            }
        }
        Err(Trouble::Refused(refusal))
    }

    /// Whether both the jobs and the files can be had. They may be on different nodes.
    pub(super) async fn answers(&self, generation: u64, file_generation: u64) -> bool {
        let (consumer, stream) = (names::consumer(generation), self.run.streams(generation).job_stream());
        let jobs = self.jetstream.get_consumer_from_stream::<pull::Config, _, _>(consumer, stream);
        let (jobs, has_files) = join(jobs, self.has_files(file_generation)).await;
        jobs.is_ok() && (has_files || self.file_bytes == 0)
    }

    async fn has_files(&self, generation: u64) -> bool {
        let stream = self.run.streams(generation).file_stream();
        self.file_bytes > 0 && self.jetstream.get_stream(stream).await.is_ok()
    }

    pub(super) async fn publish(&self, generation: u64, batch: Vec<u8>) -> Result<(), Trouble> {
        store(&self.jetstream, self.run.streams(generation).jobs(), batch).await
    }

    /// Empty past the file's end.
    pub(super) fn read_chunk(&self, mut file: &File, number: u64) -> io::Result<Vec<u8>> {
        let mut chunk = Vec::new();
        file.seek(SeekFrom::Start(number.saturating_mul(self.chunk_bytes)))?;
        file.take(self.chunk_bytes).read_to_end(&mut chunk).map(|_| chunk)
    }

    /// Sends a file a chunk at a time, so that it does not flood a slow link.
    pub(super) async fn upload(&self, generation: u64, sha256: &str, path: &Path) -> Result<(), Trouble> {
        let unreadable = |cause| Trouble::Refused(format!("cannot read {}: {cause}", path.display()));
        let (file, mut jetstream) = (File::open(path).map_err(unreadable)?, self.jetstream.clone());
        jetstream.set_timeout(CHUNK_TIME);
        for number in 0.. {
            let chunk = self.read_chunk(&file, number).map_err(unreadable)?;
            if chunk.is_empty() {
                break;
            }
            store(&jetstream, self.run.streams(generation).chunk(sha256, number), chunk).await?;
        }
        Ok(())
    }

    /// Removes a run's streams, but for `kept`. Those of `generation` go even if the server gives no list.
    pub(super) async fn remove(&self, run: RunId, generation: u64, kept: Option<&str>) {
        let listed = timeout(REMOVAL_TIME / 2, self.jetstream.stream_names().try_collect()).await;
        let known = run.streams(generation);
        let mut names =
            listed.ok().and_then(Result::ok).unwrap_or_else(|| vec![known.job_stream(), known.file_stream()]);
        names.retain(|name| {
            Streams::of(name).is_some_and(|streams| run.owns(streams)) && Some(&**name) != kept
        });
        // One on a lost node never answers.
        let _ = timeout(REMOVAL_TIME, join_all(names.iter().map(|name| self.jetstream.delete_stream(name))))
            .await;
    }
}

async fn store(jetstream: &Context, subject: String, payload: Vec<u8>) -> Result<(), Trouble> {
    let size = payload.len();
    let stored = async { jetstream.publish(subject, payload.into()).await?.await }.await;
    stored.map(drop).map_err(|cause| {
        match std::error::Error::source(&cause).and_then(|error| error.downcast_ref()) {
            Some(error) => Trouble::of(error),
            None if cause.kind() == PublishErrorKind::MaxPayloadExceeded => too_large(size),
            None => Trouble::unavailable(cause),
        }
    })
}

pub(super) fn too_large(bytes: usize) -> Trouble {
    Trouble::Refused(format!("one message takes {bytes} bytes; raise the server's max_payload"))
}
