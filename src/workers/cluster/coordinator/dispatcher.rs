//! The loop that keeps one run on the server: offers and jobs out, results and presence in.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use async_nats::{Client, Message, Subscriber};
use crossbeam_channel::Sender;
use futures_util::StreamExt;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use super::backlog::{Backlog, Dropped};
use super::cross_check::CrossChecks;
use super::fault_check;
use super::fault_check::FaultChecks;
use super::known_workers::KnownWorkers;
use super::queue::Queue;
use crate::base::{ClusterNotice, Error};
use crate::engines::uci::HashedFile;
use crate::model::{Job, Played, Setup, check_name};
use crate::workers::ClusterUpdate;
use crate::workers::cluster::connection::{is_connected, publish_if_connected};
use crate::workers::cluster::names::{OFFERS, RunId};
use crate::workers::cluster::wire::{self, Offer, PROTOCOL, Presence, Receipt, Results, Terms, printable};

const FLUSH_INTERVAL: Duration = Duration::from_millis(20);
const OFFER_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// Workers go on asking for a file for a moment after it has been sent.
const UPLOAD_PAUSE: Duration = Duration::from_secs(3);
const CLOSING_TIME: Duration = Duration::from_secs(2);
const MOST_WARNINGS_OF_A_KIND: u32 = 5;

/// Where the dispatcher's findings go.
pub(super) struct Channels {
    pub(super) played: Sender<Result<Played, Error>>,
    pub(super) updates: Sender<ClusterUpdate>,
    pub(super) demand: Arc<AtomicUsize>,
}

/// The end of something that had to wait for the server.
enum TaskResult {
    Published,
    NotPublished(u64),
    /// With the new generation, if the queue had to be built again.
    Inspected(Result<Option<u64>, String>),
    FileChanged(PathBuf),
    Uploaded(String, Result<(), String>),
}

pub(super) struct Dispatcher {
    client: Client,
    queue: Queue,
    offer: Offer,
    setup: Setup,
    lease: Duration,
    results: Subscriber,
    presence: Subscriber,
    channels: Channels,
    backlog: Backlog,
    known_workers: KnownWorkers,
    cross_checks: CrossChecks,
    fault_checks: FaultChecks,
    tasks: JoinSet<TaskResult>,
    /// By hash; a file is taken out while it is being sent.
    files: HashMap<String, PathBuf>,
    uploading: HashMap<String, PathBuf>,
    inspecting: bool,
    was_connected: bool,
    /// How many times the client had connected when the queue was last built; `None` if it must be again.
    built_on: Option<u64>,
    warnings: HashMap<Discriminant<ClusterNotice>, u32>,
}

impl Dispatcher {
    pub(super) async fn open(
        client: Client,
        run: RunId,
        previous: Option<RunId>,
        terms: Terms,
        files: HashMap<String, PathBuf>,
        channels: Channels,
    ) -> Result<Self, async_nats::Error> {
        let queue = Queue::new(client.clone(), run, terms.lease.get(), !files.is_empty());
        if let Some(previous) = previous {
            withdraw(&client, &queue, previous).await;
        }
        queue.build(0).await?;
        Ok(Self {
            results: client.subscribe(run.results()).await?,
            presence: client.subscribe(run.presence()).await?,
            offer: Offer { protocol: PROTOCOL, run, generation: 0, terms: serde_json::to_value(&terms)? },
            setup: terms.setup.setup,
            lease: terms.lease.get(),
            built_on: Some(connections(&client)),
            client,
            queue,
            channels,
            backlog: Backlog::default(),
            known_workers: KnownWorkers::new(),
            cross_checks: CrossChecks::default(),
            fault_checks: FaultChecks::default(),
            tasks: JoinSet::new(),
            files,
            uploading: HashMap::new(),
            inspecting: false,
            was_connected: true,
            warnings: HashMap::new(),
        })
    }

    /// Serves until `jobs` closes, and then takes the run off the server.
    pub(super) async fn run(mut self, mut jobs: UnboundedReceiver<Job>) {
        let [mut flushes, mut offers] = [FLUSH_INTERVAL, OFFER_INTERVAL].map(interval);
        for ticks in [&mut flushes, &mut offers] {
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        }
        loop {
            let mut flush = false;
            tokio::select! {
                job = jobs.recv() => match job {
                    Some(job) => self.backlog.add(job),
                    None => break,
                },
                Some(message) = self.results.next() => self.receive(message).await,
                Some(message) = self.presence.next() => self.note_presence(&message),
                Some(Ok(result)) = self.tasks.join_next() => self.finish(result),
                _ = flushes.tick() => flush = true,
                _ = offers.tick() => self.offer_and_review().await,
            }
            self.send_jobs(flush);
        }
        self.tasks.shutdown().await;
        if is_connected(&self.client) {
            let _ = timeout(CLOSING_TIME, withdraw(&self.client, &self.queue, self.offer.run)).await;
        }
    }

    fn tell(&self, update: ClusterUpdate) {
        let _ = self.channels.updates.send(update);
    }

    /// Gives only a few warnings of each kind, or a broken worker could fill the summary.
    fn notify(&mut self, notice: ClusterNotice) {
        let count = self.warnings.entry(discriminant(&notice)).or_default();
        *count = count.saturating_add(notice.is_warning().into());
        match *count {
            ..MOST_WARNINGS_OF_A_KIND => self.tell(ClusterUpdate::Notice(notice)),
            MOST_WARNINGS_OF_A_KIND => {
                self.tell(ClusterUpdate::Notice(ClusterNotice::LastOfItsKind(notice.into())))
            }
            _ => {}
        }
    }

    fn send_jobs(&mut self, flush: bool) {
        let size = self.backlog.batch_size(self.known_workers.slots);
        // A batch in play and one in the queue for each slot, and a few for workers yet to come.
        self.channels.demand.store((2 * self.known_workers.slots + 2) * size, Ordering::Relaxed);
        if self.built_on.is_none() || !is_connected(&self.client) {
            return;
        }
        for batch in self.backlog.due(size, flush, Instant::now()) {
            let queue = self.queue.clone();
            self.tasks.spawn(async move {
                if queue.publish(wire::to_bytes(&batch)).await.is_ok() {
                    return TaskResult::Published;
                }
                sleep(RETRY_DELAY).await;
                TaskResult::NotPublished(batch.id)
            });
        }
    }

    async fn offer_and_review(&mut self) {
        let (now, connected) = (Instant::now(), is_connected(&self.client));
        if std::mem::replace(&mut self.was_connected, connected) && !connected {
            self.notify(ClusterNotice::ServerGone);
        }
        if !connected {
            return;
        }
        publish_if_connected(&self.client, OFFERS, wire::to_json(&self.offer)).await;
        self.known_workers.review(now).into_iter().for_each(|update| self.tell(update));
        self.backlog.recover_lost(self.lease, now);
        for played in self.fault_checks.unanswered(self.known_workers.has_two_workers(), &mut self.backlog) {
            self.count(played);
        }
        if !std::mem::replace(&mut self.inspecting, true) {
            // A server that was away may have lost anything.
            self.built_on.take_if(|built_on| *built_on != connections(&self.client));
            let (queue, generation, stale) =
                (self.queue.clone(), self.offer.generation, self.built_on.is_none());
            self.tasks.spawn(async move {
                if !stale && !queue.is_gone(generation).await {
                    return TaskResult::Inspected(Ok(None));
                }
                TaskResult::Inspected(
                    queue
                        .build(generation + 1)
                        .await
                        .map(|()| Some(generation + 1))
                        .map_err(|cause| cause.to_string()),
                )
            });
        }
    }

    fn finish(&mut self, result: TaskResult) {
        match result {
            TaskResult::Published => {}
            TaskResult::NotPublished(batch) => self.backlog.send_again(batch),
            TaskResult::Inspected(found) => {
                self.inspecting = false;
                match found {
                    Ok(None) => {}
                    Ok(Some(generation)) => {
                        (self.offer.generation, self.built_on) =
                            (generation, Some(connections(&self.client)));
                        self.backlog.queue_was_rebuilt(Instant::now());
                        self.notify(ClusterNotice::QueueRebuilt);
                    }
                    Err(problem) => {
                        self.built_on = None;
                        self.notify(ClusterNotice::QueueNotRebuilt(problem));
                    }
                }
            }
            TaskResult::FileChanged(path) => {
                let why = format!(
                    "{} has changed since the run began; put the old file back, and resume",
                    path.display()
                );
                let _ = self.channels.played.send(Err(Error::aborted(why)));
            }
            TaskResult::Uploaded(sha256, sent) => {
                let Some(path) = self.uploading.remove(&sha256) else { return };
                if let Err(problem) = sent {
                    self.notify(ClusterNotice::UploadFailed(path.clone(), problem));
                }
                self.files.insert(sha256, path);
            }
        }
    }

    fn note_presence(&mut self, message: &Message) {
        let Ok(presence) = serde_json::from_slice::<Presence>(&message.payload) else { return };
        let now = Instant::now();
        self.backlog.note_presence(&presence, now);
        if let Some(notice) = self.known_workers.note_presence(&presence, now) {
            self.notify(notice);
        }
        if let Some((sha256, path)) = presence.wants.and_then(|sha256| self.files.remove_entry(&sha256)) {
            self.uploading.insert(sha256.clone(), path.clone());
            let queue = self.queue.clone();
            self.tasks.spawn(async move {
                let source = path.clone();
                let read = tokio::task::spawn_blocking(move || HashedFile::read(&source)).await;
                if !matches!(read, Ok(Ok(file)) if file.sha256 == sha256) {
                    return TaskResult::FileChanged(path);
                }
                let sent = queue.upload(&sha256, &path).await.map_err(|cause| cause.to_string());
                sleep(UPLOAD_PAUSE).await;
                TaskResult::Uploaded(sha256, sent)
            });
        }
    }

    async fn receive(&mut self, message: Message) {
        let results = postcard::from_bytes::<Results>(&message.payload)
            .ok()
            .filter(|results| check_name(&results.name).is_ok());
        let receipt: Receipt = match results {
            Some(results) => self.take(results),
            None => {
                self.notify(ClusterNotice::MalformedResult);
                Err("it is malformed".into())
            }
        };
        if let Some(reply) = message.reply {
            publish_if_connected(&self.client, reply, wire::to_json(&receipt)).await;
        }
    }

    fn count(&self, played: Played) {
        let _ = self.channels.played.send(Ok(played));
    }

    fn take(&mut self, results: Results) -> Receipt {
        let Results { worker: id, batch, clock_scale, .. } = results;
        let worker: Arc<str> = printable(&results.name).into();
        if self.fault_checks.is_barred(id) {
            return Err("engines fail on this worker that play soundly on others".into());
        }
        let taken = match self.backlog.accept(results, &self.setup.rules) {
            Ok(taken) => taken,
            Err(Dropped::Repeated) => {
                self.notify(ClusterNotice::RepeatedResult(worker.to_string()));
                return Ok(());
            }
            Err(Dropped::Invalid(why)) => {
                self.notify(ClusterNotice::InvalidResult(worker.to_string(), why.clone()));
                return Err(why);
            }
        };
        let can_compare = !self.setup.is_timed() && self.known_workers.has_two_workers();
        for (job, mut result) in taken {
            result.make_printable();
            if let Some(difference) = self.cross_checks.settle(batch, &result, &worker) {
                difference.into_iter().for_each(|warning| self.notify(warning));
                continue;
            }
            match self.fault_checks.settle(batch, &result.games) {
                Some((first, true)) => {
                    self.count(first);
                    continue;
                }
                Some((first, false)) => self.notify(ClusterNotice::FaultNotRepeated(
                    first.worker.to_string(),
                    worker.to_string(),
                    job.index + 1,
                )),
                None => {}
            }
            let needs_check = can_compare && fault_check::is_needed(&result.games);
            if can_compare && !needs_check {
                self.cross_checks.sample(&job, &result, (id, &worker), &mut self.backlog);
            }
            let played = Played { job, games: result.games, worker: Arc::clone(&worker), clock_scale };
            self.known_workers.count_games(id, &played);
            if needs_check {
                self.fault_checks.ask(id, played, &mut self.backlog)
            } else {
                self.count(played)
            }
        }
        Ok(())
    }
}

fn connections(client: &Client) -> u64 {
    client.statistics().connects.load(Ordering::Relaxed)
}

/// Tells the workers that a run is over, and removes all that it has on the server.
async fn withdraw(client: &Client, queue: &Queue, run: RunId) {
    let over = Offer { protocol: PROTOCOL, run, generation: 0, terms: serde_json::Value::Null };
    publish_if_connected(client, OFFERS, wire::to_json(&over)).await;
    queue.remove(run).await;
}
