//! Keeping a run's queue and files on the server, whatever the server loses.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use async_nats::Client;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::queue::{Queue, Trouble};
use crate::base::Error;
use crate::engines::bundle::HashedFile;
use crate::workers::cluster::connection::connections;
use crate::workers::cluster::wire::{self, Batch, QueueState};

/// Long enough for a cluster of servers to elect a leader, and to place a stream on a live one.
const ELECTION_TIME: Duration = Duration::from_secs(20);
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// Workers go on asking for a file for a moment after it has been sent.
const UPLOAD_PAUSE: Duration = Duration::from_secs(3);
/// A worker that has asked for no chunk for this long has all that it wants.
const TURN_PAUSE: Duration = Duration::from_secs(1);

pub(super) enum QueueEvent {
    /// Whatever was in it is lost.
    Down,
    Rebuilt,
    NotRebuilt(String),
    Failed(Error),
}

/// A file's hash, and the generation that it is sent to.
type Upload = (String, u64);

/// The end of something that had to wait for the server.
enum TaskResult {
    Inspected {
        answers: bool,
    },
    Built(Result<u64, Trouble>),
    /// With the generation that it was sent to.
    Published(u64, Result<(), Trouble>),
    Uploaded(Upload, Result<(), Trouble>),
}

pub(super) struct QueueKeeper {
    client: Client,
    pub(super) queue: Queue,
    pub(super) state: QueueState,
    tasks: JoinSet<TaskResult>,
    /// By hash.
    files: HashMap<String, PathBuf>,
    uploads: HashSet<Upload>,
    last_served: Option<(u64, Instant)>,
    /// The queue is being inspected or built.
    is_busy: bool,
    /// How many times the client had connected when that last began.
    connections: u64,
    down_since: Option<Instant>,
}

impl QueueKeeper {
    pub(super) async fn open(
        client: Client,
        queue: Queue,
        files: HashMap<String, PathBuf>,
    ) -> Result<Self, Trouble> {
        let (began, mut state) = (Instant::now(), QueueState::default());
        state.file_generation = loop {
            match queue.build(state.generation, None).await {
                Err(Trouble::Unavailable(_)) if began.elapsed() < ELECTION_TIME => sleep(RETRY_DELAY).await,
                built => break built?,
            }
            state.generation += 1;
        };
        let (connections, tasks, uploads) = (connections(&client), JoinSet::new(), HashSet::new());
        Ok(Self {
            client,
            queue,
            state,
            tasks,
            files,
            uploads,
            last_served: None,
            is_busy: false,
            connections,
            down_since: None,
        })
    }

    pub(super) fn publish(&mut self, batch: Batch) {
        let (queue, generation) = (self.queue.clone(), self.state.generation);
        self.tasks.spawn(async move {
            TaskResult::Published(generation, queue.publish(generation, wire::to_bytes(&batch)).await)
        });
    }

    pub(super) fn upload(&mut self, sha256: &str) {
        let Some(path) = self.files.get(sha256).cloned() else { return };
        let (queue, sha256, generation) = (self.queue.clone(), sha256.to_owned(), self.state.file_generation);
        if !self.uploads.insert((sha256.clone(), generation)) {
            return;
        }
        self.tasks.spawn(async move {
            let source = path.clone();
            let read = tokio::task::spawn_blocking(move || HashedFile::read(&source)).await;
            let sent = if matches!(read, Ok(Ok(file)) if file.sha256 == sha256) {
                queue.upload(generation, &sha256, &path).await
            } else {
                let path = path.display();
                Err(Trouble::Refused(format!(
                    "{path} has changed since the run began; put the old file back, and resume"
                )))
            };
            sleep(if sent.is_ok() { UPLOAD_PAUSE } else { RETRY_DELAY }).await;
            TaskResult::Uploaded((sha256, generation), sent)
        });
    }

    /// For a worker that asks while there is no queue. Only one is served at a time, or their chunks could fill
    /// the link over which the queue is being rebuilt.
    pub(super) fn chunk(&mut self, worker: u64, sha256: &str, number: u64) -> Option<Vec<u8>> {
        if self.last_served.is_some_and(|(last, time)| last != worker && time.elapsed() < TURN_PAUSE) {
            return None;
        }
        self.last_served = Some((worker, Instant::now()));
        self.queue.read_chunk(&File::open(self.files.get(sha256)?).ok()?, number).ok()
    }

    /// Inspects the queue, or builds it if it is down. Call it now and then, while connected.
    pub(super) fn review(&mut self) {
        if std::mem::replace(&mut self.is_busy, true) {
            return;
        }
        // A server that was away may have lost anything.
        let was_away =
            std::mem::replace(&mut self.connections, connections(&self.client)) != self.connections;
        self.state.generation += u64::from(self.state.is_down);
        let (queue, QueueState { generation, file_generation, is_down }) = (self.queue.clone(), self.state);
        self.tasks.spawn(async move {
            if is_down {
                TaskResult::Built(queue.build(generation, Some(file_generation)).await)
            } else {
                TaskResult::Inspected {
                    answers: !was_away && queue.answers(generation, file_generation).await,
                }
            }
        });
    }

    /// Can be cancelled with no loss.
    pub(super) async fn next_event(&mut self) -> QueueEvent {
        while let Some(result) = self.tasks.join_next().await {
            if let Some(event) = result.ok().and_then(|result| self.finish(result)) {
                return event;
            }
        }
        std::future::pending().await
    }

    fn finish(&mut self, result: TaskResult) -> Option<QueueEvent> {
        let sent = match result {
            TaskResult::Inspected { answers } => {
                self.is_busy = false;
                return if answers { None } else { self.give_up() };
            }
            TaskResult::Built(built) => {
                self.is_busy = false;
                return self.take_built(built);
            }
            TaskResult::Published(generation, _) if generation != self.state.generation => return None,
            TaskResult::Published(_, sent) => sent,
            TaskResult::Uploaded(upload, sent) => {
                self.uploads.remove(&upload);
                (upload.1 == self.state.file_generation).then_some(sent)?
            }
        };
        match sent.err()? {
            Trouble::Refused(why) => {
                Some(QueueEvent::Failed(Error::aborted(format!("cannot send to the cluster: {why}"))))
            }
            Trouble::Unavailable(_) => self.give_up(),
        }
    }

    fn give_up(&mut self) -> Option<QueueEvent> {
        (!std::mem::replace(&mut self.state.is_down, true)).then(|| {
            self.down_since = Some(Instant::now());
            QueueEvent::Down
        })
    }

    fn take_built(&mut self, built: Result<u64, Trouble>) -> Option<QueueEvent> {
        match built {
            Ok(file_generation) => {
                (self.state.file_generation, self.state.is_down) = (file_generation, false);
                Some(QueueEvent::Rebuilt)
            }
            Err(trouble) => {
                self.down_since.take_if(|since| since.elapsed() > 2 * ELECTION_TIME)?;
                Some(QueueEvent::NotRebuilt(trouble.to_string()))
            }
        }
    }

    pub(super) async fn stop(&mut self) {
        self.tasks.shutdown().await;
    }
}
