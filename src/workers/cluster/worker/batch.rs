//! One batch, from the queue to the coordinator's receipt.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::{AckKind, Context, Message};
use async_nats::{Client, Request};
use futures_util::StreamExt;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::{sleep, timeout};

use super::joined_run::PlayingRun;
use crate::base::os::Ending;
use crate::referee::Fault;
use crate::workers::cluster::connection::{REQUEST_TIMEOUT, is_connected};
use crate::workers::cluster::names;
use crate::workers::cluster::trial::crash;
use crate::workers::cluster::wire::{self, Batch, JobResult, Receipt, Results, printable};
use crate::workers::local::{Report, ThreadPool};

const RETRY_DELAY: Duration = Duration::from_millis(500);
const CANCEL_CHECK: Duration = Duration::from_millis(100);
/// A cross-check that only its own worker pulls is given up after this many deliveries.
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
        let Some((message, batch)) = self.pull().await else {
            release(pool, BatchOutcome::NoWork);
            return Ok(());
        };
        found();
        self.playing.shared.lock().holding.insert(batch.id);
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
            () = self.keep_lease(&message) => None,
        };
        if let Some((pool, release)) = borrowed {
            release(pool, BatchOutcome::Worked);
        }
        // The job leaves the queue only when the coordinator has it; otherwise it is handed back.
        self.acknowledge(&message, if done == Some(Ok(())) { AckKind::Ack } else { AckKind::Nak(None) })
            .await;
        self.playing.shared.lock().holding.remove(&batch.id);
        done.unwrap_or(Ok(()))
    }

    async fn acknowledge(&self, message: &Message, kind: AckKind) {
        if is_connected(&self.client) {
            let _ = timeout(RETRY_DELAY, message.ack_with(kind)).await;
        }
    }

    async fn pull(&self) -> Option<(Message, Batch)> {
        loop {
            let message = timeout(REQUEST_TIMEOUT / 2, self.next_message()).await.ok()??;
            let refusal = match postcard::from_bytes::<Batch>(&message.payload) {
                Ok(batch) if batch.not_for != Some(self.worker) => return Some((message, batch)),
                Ok(_) if message.info().is_ok_and(|info| info.delivered < MOST_DELIVERIES) => {
                    AckKind::Nak(Some(RETRY_DELAY / 2))
                }
                _ => AckKind::Term,
            };
            self.acknowledge(&message, refusal).await;
        }
    }

    async fn next_message(&self) -> Option<Message> {
        let (generation, known) = {
            let shared = self.playing.shared.lock();
            (shared.generation, shared.consumer.clone().filter(|(known, _)| *known == shared.generation))
        };
        let consumer = match known {
            Some((_, consumer)) => consumer,
            None => self
                .jetstream
                .get_consumer_from_stream(names::consumer(generation), self.playing.run.job_stream())
                .await
                .ok()?,
        };
        self.playing.shared.lock().consumer = Some((generation, consumer.clone()));
        let next = async { consumer.fetch().max_messages(1).messages().await.ok()?.next().await?.ok() };
        // A queue that is gone does not answer, so do not wait for it once there is a newer one.
        let outdated = async {
            while self.playing.shared.lock().generation == generation
                && !self.playing.active_run.is_cancelled()
            {
                sleep(CANCEL_CHECK).await;
            }
        };
        tokio::select! {
            message = next => message,
            () = outdated => None,
        }
    }

    /// Renews the lease until the run is cancelled.
    async fn keep_lease(&self, message: &Message) {
        let mut renewed_at = Instant::now();
        while !self.playing.active_run.is_cancelled() {
            sleep(CANCEL_CHECK).await;
            if renewed_at.elapsed() >= self.playing.admitted.lease / 4 {
                self.acknowledge(message, AckKind::Progress).await;
                renewed_at = Instant::now();
            }
        }
    }

    async fn play(&self, batch: &Batch, pool: &ThreadPool) -> Result<Results, String> {
        let (admitted, began) = (&self.playing.admitted, Instant::now());
        let (sender, mut reports) = unbounded_channel();
        let report: Arc<dyn Fn(Report) + Send + Sync> = Arc::new(move |report| drop(sender.send(report)));
        for job in &batch.jobs {
            pool.submit(
                &self.playing.active_run,
                job.to_job(&admitted.setup).ok_or("it sent a job that cannot be played")?,
                &report,
            );
        }
        // Nothing but the system, short of memory, or its user sends SIGKILL.
        let is_this_machines_doing = |fault: &&Fault| {
            fault.is_exit(Ending::KILLED)
                || (admitted.lacks_instructions && fault.is_exit(Ending::ILLEGAL_INSTRUCTION))
        };
        let mut jobs = Vec::new();
        while jobs.len() < batch.jobs.len() {
            match reports.recv().await.ok_or("its games were cancelled")? {
                Report::Failed(error) => return Err(error.to_string()),
                Report::Played(job, games) => {
                    if let Some(fault) = games.iter().filter_map(crash).find(is_this_machines_doing) {
                        return Err(format!("an engine {}", fault.detail));
                    }
                    jobs.push(JobResult { index: job.index, opening: job.opening.end().key(), games });
                }
            }
        }
        let seconds_per_job = began.elapsed().as_secs_f64() / jobs.len().max(1) as f64;
        let (worker, name, clock_scale) = (self.worker, self.name.clone(), admitted.clock_scale);
        Ok(Results { worker, name, batch: batch.id, clock_scale, seconds_per_job, jobs })
    }

    /// Sends the results until the coordinator answers.
    async fn deliver(&self, results: Results) -> Result<(), String> {
        let room = self.client.server_info().max_payload.saturating_sub(ENVELOPE_BYTES);
        for payload in split_to_fit(results, room)? {
            // The batch counts as held while this waits, so a lost answer must not cost more than a lease.
            let request =
                || Request::new().payload(payload.clone().into()).timeout(Some(self.playing.admitted.lease));
            let receipt = loop {
                if is_connected(&self.client)
                    && let Ok(reply) = self.client.send_request(self.playing.run.results(), request()).await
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
