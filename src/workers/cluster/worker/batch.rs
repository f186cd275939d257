//! One batch, from the queue to the coordinator's receipt.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::{AckKind, Context, Message};
use async_nats::{Client, Request};
use futures_util::StreamExt;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::{sleep, timeout};

use super::joined_run::{LOOK_INTERVAL, PlayingRun, unless_rerouted};
use crate::base::lock;
use crate::model::Job;
use crate::workers::cluster::connection::is_connected;
use crate::workers::cluster::names;
use crate::workers::cluster::wire::{self, Batch, JobResult, Receipt, Results};
use crate::workers::local::{Reporter, ThreadPool};
use crate::workers::remote::printable;

const RETRY_DELAY: Duration = Duration::from_millis(500);
/// A message is lost if its server dies, so this bounds the pause that follows.
const ANSWER_TIME: Duration = Duration::from_secs(4);
/// A replay that only its earlier workers pull is given up after this many deliveries.
const MOST_DELIVERIES: i64 = 40;
/// Room in a message for all but the games.
const ENVELOPE_BYTES: usize = 1024;

pub(super) struct BatchTask {
    pub(super) client: Client,
    pub(super) jetstream: Context,
    pub(super) playing: Arc<PlayingRun>,
    pub(super) worker: u64,
    pub(super) name: String,
}

/// How a batch's use of its cores ended.
pub(super) enum BatchOutcome {
    NoWork,
    Worked,
}

impl BatchTask {
    /// `found` is called once there is a batch, and `release` as soon as the pool is free.
    /// `Err` says why this run cannot be played here.
    pub(super) async fn work(
        self,
        pool: ThreadPool,
        found: impl FnOnce(),
        release: impl FnOnce(ThreadPool, BatchOutcome),
    ) -> Result<(), String> {
        let pulled = tokio::select! {
            pulled = unless_rerouted(&self.client, &self.playing.shared, self.pull()) => pulled,
            () = self.keep_lease(None) => None,
        };
        let Some((message, batch)) = pulled else {
            release(pool, BatchOutcome::NoWork);
            return Ok(());
        };
        found();
        lock(&self.playing.shared).holding.insert(batch.id);
        let mut borrowed = Some((pool, release));
        let work = async {
            let played = self.play(&batch, &borrowed.as_ref().expect("not yet released").0).await;
            if let Some((pool, release)) = borrowed.take() {
                release(pool, BatchOutcome::Worked);
            }
            self.deliver(played?).await
        };
        let done = tokio::select! {
            done = work => Some(done),
            () = self.keep_lease(message.as_ref()) => None,
        };
        if let Some((pool, release)) = borrowed {
            release(pool, BatchOutcome::Worked);
        }
        // The job leaves the queue only when the coordinator has it; otherwise it is handed back.
        self.acknowledge(
            message.as_ref(),
            if done == Some(Ok(())) { AckKind::Ack } else { AckKind::Nak(None) },
        )
        .await;
        lock(&self.playing.shared).holding.remove(&batch.id);
        done.unwrap_or(Ok(()))
    }

    async fn acknowledge(&self, message: Option<&Message>, kind: AckKind) {
        if let Some(message) = message.filter(|_| is_connected(&self.client)) {
            let _ = timeout(RETRY_DELAY, message.ack_with(kind)).await;
        }
    }

    /// A batch has no message if the coordinator handed it out itself.
    async fn pull(&self) -> Option<(Option<Message>, Batch)> {
        let queue = lock(&self.playing.shared).queue;
        if queue.is_down {
            let request =
                self.client.request(self.playing.run.batch_requests(), wire::to_bytes(&self.worker).into());
            let reply = timeout(ANSWER_TIME, request).await.ok()?.ok()?;
            return Some((None, postcard::from_bytes::<Option<Batch>>(&reply.payload).ok()??));
        }
        loop {
            let message = timeout(ANSWER_TIME, self.next_message(queue.generation)).await.ok()??;
            let refusal = match postcard::from_bytes::<Batch>(&message.payload) {
                Ok(batch) if !batch.not_for.contains(&self.worker) => return Some((Some(message), batch)),
                Ok(_) if message.info().is_ok_and(|info| info.delivered < MOST_DELIVERIES) => {
                    AckKind::Nak(Some(RETRY_DELAY / 2))
                }
                _ => AckKind::Term,
            };
            self.acknowledge(Some(&message), refusal).await;
        }
    }

    async fn next_message(&self, generation: u64) -> Option<Message> {
        let known = lock(&self.playing.shared).consumer.clone().filter(|(known, _)| *known == generation);
        let consumer = match known {
            Some((_, consumer)) => consumer,
            None => {
                let stream = self.playing.run.streams(generation).job_stream();
                self.jetstream.get_consumer_from_stream(names::consumer(generation), stream).await.ok()?
            }
        };
        lock(&self.playing.shared).consumer = Some((generation, consumer.clone()));
        consumer.fetch().max_messages(1).messages().await.ok()?.next().await?.ok()
    }

    /// Returns when the run is cancelled, and until then renews the lease of `message`.
    async fn keep_lease(&self, message: Option<&Message>) {
        let mut renewed_at = Instant::now();
        while !self.playing.active_run.is_cancelled() {
            sleep(LOOK_INTERVAL).await;
            if renewed_at.elapsed() >= self.playing.admitted.lease / 4 {
                self.acknowledge(message, AckKind::Progress).await;
                renewed_at = Instant::now();
            }
        }
    }

    async fn play(&self, batch: &Batch, pool: &ThreadPool) -> Result<Results, String> {
        let (installed, began) = (&self.playing.admitted.installed, Instant::now());
        let (sender, mut reports) = unbounded_channel();
        let report: Reporter = Arc::new(move |report| drop(sender.send(report)));
        let clock_scale = installed.clock_scale();
        for job in &batch.jobs {
            let job = job.to_job(&installed.setup).ok_or("it sent a job that cannot be played")?;
            pool.submit(&self.playing.active_run, Job { clock_scale, ..job }, &report);
        }
        let mut jobs = Vec::new();
        while jobs.len() < batch.jobs.len() {
            let finished = reports.recv().await.ok_or("its games were cancelled")?;
            let (job, games) = finished.map_err(|error| error.to_string())?;
            installed.learn_from(&job, &games)?;
            jobs.push(JobResult { index: job.index, opening: job.opening.end().key(), games });
        }
        let seconds_per_job = began.elapsed().as_secs_f64() / jobs.len().max(1) as f64;
        let (worker, name) = (self.worker, self.name.clone());
        Ok(Results { worker, name, batch: batch.id, clock_scale, seconds_per_job, jobs })
    }

    /// Sends the results until the coordinator answers.
    async fn deliver(&self, results: Results) -> Result<(), String> {
        let room = self.client.server_info().max_payload.saturating_sub(ENVELOPE_BYTES);
        for payload in split_to_fit(results, room)? {
            // The batch counts as held while this waits, so a lost answer must not cost more than a lease.
            let mut waits =
                (0..).map(|tries: u32| (ANSWER_TIME * (tries + 1)).min(self.playing.admitted.lease));
            let mut request = || Request::new().payload(payload.clone().into()).timeout(waits.next());
            let send =
                async |request| self.client.send_request(self.playing.run.results(), request).await.ok();
            let receipt = loop {
                if is_connected(&self.client)
                    && let Some(reply) =
                        unless_rerouted(&self.client, &self.playing.shared, send(request())).await
                    && let Ok(receipt) = serde_json::from_slice::<Receipt>(&reply.payload)
                {
                    break receipt;
                }
                sleep(RETRY_DELAY).await;
            };
            receipt
                .map_err(|why| format!("the coordinator dropped a result from here: {}", printable(&why)))?;
        }
        Ok(())
    }
}

fn split_to_fit(mut results: Results, room: usize) -> Result<Vec<Vec<u8>>, String> {
    let payload = wire::to_bytes(&results);
    if payload.len() <= room {
        return Ok(vec![payload]);
    }
    if results.jobs.len() < 2 {
        return Err(format!("one result takes {} bytes; raise the server's max_payload", payload.len()));
    }
    let jobs = results.jobs.split_off(results.jobs.len() / 2);
    let rest = Results { jobs, name: results.name.clone(), ..results };
    Ok([split_to_fit(results, room)?, split_to_fit(rest, room)?].concat())
}
