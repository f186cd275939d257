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
use tokio::time::{MissedTickBehavior, interval};

use super::backlog::{Backlog, Dropped};
use super::known_workers::KnownWorkers;
use super::queue::{Queue, too_large};
use super::queue_keeper::{QueueEvent, QueueKeeper};
use super::replays::{Replays, Ruling};
use crate::base::{ClusterNotice, Error};
use crate::model::{GameSettings, Job, Played, check_name};
use crate::workers::ClusterUpdate;
use crate::workers::cluster::connection::{Denials, is_connected, publish_if_connected};
use crate::workers::cluster::names::{OFFERS, RunId};
use crate::workers::cluster::wire::{self, Offer, Presence, Receipt, Results, RunSpec};
use crate::workers::remote::{Standing, make_printable, printable};
use crate::workers::window::LOOKAHEAD;

const FLUSH_INTERVAL: Duration = Duration::from_millis(20);
const RECOVERY_INTERVAL: Duration = Duration::from_millis(100);
const OFFER_INTERVAL: Duration = Duration::from_millis(500);
const MOST_WARNINGS_OF_A_KIND: u32 = 5;
/// For the numbers in an offer that grow.
const OFFER_MARGIN: usize = 100;
/// A worker that does not answer a check holds the run's end up for no longer than this.
const LAST_CHECKS_TIME: Duration = Duration::from_secs(90);

pub(super) enum Order {
    Play(Job),
    /// No job that is out is wanted any more. The answer says that no result of one will follow.
    StartOver(Sender<()>),
    /// To be answered by [`ClusterUpdate::Checked`].
    CheckWorkers,
}

/// Where the dispatcher's findings go.
pub(super) struct Channels {
    pub(super) played: Sender<Result<Played, Error>>,
    pub(super) updates: Sender<ClusterUpdate>,
    pub(super) demand: Arc<AtomicUsize>,
}

pub(super) struct Dispatcher {
    client: Client,
    keeper: QueueKeeper,
    offer: Offer,
    setup: GameSettings,
    lease: Duration,
    results: Subscriber,
    presence: Subscriber,
    batch_requests: Subscriber,
    chunk_requests: Subscriber,
    channels: Channels,
    backlog: Backlog,
    known_workers: KnownWorkers,
    replays: Replays,
    /// Set while the run's end waits for checks.
    checks_end: Option<Instant>,
    /// As the run was last told.
    disputed: Vec<String>,
    was_connected: bool,
    warnings: HashMap<Discriminant<ClusterNotice>, u32>,
}

impl Dispatcher {
    /// `setup` is the run's own, and `files` has the paths of what `spec` names by hash.
    pub(super) async fn open(
        client: Client,
        (run, previous): (RunId, Option<RunId>),
        (setup, is_strict): (&GameSettings, bool),
        spec: RunSpec,
        files: HashMap<String, PathBuf>,
        channels: Channels,
    ) -> Result<Self, async_nats::Error> {
        let queue = Queue::new(client.clone(), run, &spec);
        let offer = Offer {
            protocol: wire::protocol(),
            run,
            queue: Default::default(),
            check_round: 0,
            spec: serde_json::to_value(&spec)?,
        };
        let offer_bytes = wire::to_json(&offer).len() + OFFER_MARGIN;
        if offer_bytes > client.max_payload() {
            return Err(too_large(offer_bytes).into());
        }
        if let Some(previous) = previous {
            withdraw(&client, &queue, previous, 0).await;
        }
        let keeper = match QueueKeeper::open(client.clone(), queue.clone(), files).await {
            Ok(keeper) => keeper,
            Err(trouble) => {
                queue.remove(run, 0, None).await;
                return Err(trouble.into());
            }
        };
        Ok(Self {
            results: client.subscribe(run.results()).await?,
            presence: client.subscribe(run.presence()).await?,
            batch_requests: client.subscribe(run.batch_requests()).await?,
            chunk_requests: client.subscribe(run.chunk_requests()).await?,
            client,
            keeper,
            offer,
            setup: spec.setup.setup,
            lease: spec.lease.get(),
            channels,
            backlog: Backlog::default(),
            known_workers: KnownWorkers::new(),
            replays: Replays::new(setup, is_strict),
            checks_end: None,
            disputed: Vec::new(),
            was_connected: true,
            warnings: HashMap::new(),
        })
    }

    /// Serves until `orders` closes, and then takes the run off the server.
    pub(super) async fn run(mut self, mut orders: UnboundedReceiver<Order>, mut denials: Denials) {
        let [mut flushes, mut recoveries, mut offers] =
            [FLUSH_INTERVAL, RECOVERY_INTERVAL, OFFER_INTERVAL].map(interval);
        for ticks in [&mut flushes, &mut recoveries, &mut offers] {
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        }
        loop {
            let mut flush = false;
            tokio::select! {
                order = orders.recv() => match order {
                    Some(order) => self.obey(order).await,
                    None => break,
                },
                Some(message) = self.results.next() => self.receive(message).await,
                Some(message) = self.presence.next() => self.note_presence(&message),
                Some(message) = self.batch_requests.next() => self.hand_out_batch(message).await,
                Some(message) = self.chunk_requests.next() => self.hand_out_chunk(message).await,
                event = self.keeper.next_event() => self.note_queue(event).await,
                denial = denials.next() => self.fail(denial),
                _ = flushes.tick() => flush = true,
                _ = recoveries.tick() => self.recover(),
                _ = offers.tick() => self.offer_and_review().await,
            }
            self.carry_out_rulings();
            self.end_checks_if_over();
            self.send_jobs(flush);
        }
        self.keeper.stop().await;
        if is_connected(&self.client) {
            withdraw(&self.client, &self.keeper.queue, self.offer.run, self.keeper.state.generation).await;
        }
    }

    async fn obey(&mut self, order: Order) {
        match order {
            Order::Play(job) => match self.replays.ledger.find(&job) {
                Some(played) => _ = self.channels.played.send(Ok(played)),
                None => self.backlog.add(job),
            },
            Order::StartOver(done) => {
                self.replays.start_over(&mut self.backlog);
                self.checks_end = None;
                let _ = done.send(());
            }
            Order::CheckWorkers => {
                self.checks_end = Some(Instant::now() + LAST_CHECKS_TIME);
                self.replays.begin_last_checks(&mut self.backlog);
                self.tell_disputed();
                self.publish_offer().await;
            }
        }
    }

    fn end_checks_if_over(&mut self) {
        let have_signatures = || self.setup.engines.iter().any(|engine| engine.signature().is_some());
        let is_over = |end| {
            Instant::now() > end || self.replays.are_checks_over(&self.known_workers, have_signatures())
        };
        if self.checks_end.is_some_and(is_over) {
            self.checks_end = None;
            self.tell_disputed();
            self.tell(ClusterUpdate::Checked);
        }
    }

    fn tell_disputed(&mut self) {
        let disputed = self.replays.disputed();
        if disputed != self.disputed {
            self.tell(ClusterUpdate::Disputed(disputed.clone()));
            self.disputed = disputed;
        }
    }

    fn tell(&self, update: ClusterUpdate) {
        let _ = self.channels.updates.send(update);
    }

    fn carry_out_rulings(&mut self) {
        for ruling in std::mem::take(&mut self.replays.rulings) {
            match ruling {
                Ruling::Count(played) => _ = self.channels.played.send(Ok(played)),
                Ruling::SetAside(played) => self.tell(ClusterUpdate::SetAside(played.into())),
                Ruling::Warn(warning) => self.notify(warning),
                Ruling::Bar { worker, has_counted } => {
                    self.tell(ClusterUpdate::Barred { worker, has_counted })
                }
            }
        }
    }

    fn fail(&self, error: Error) {
        let _ = self.channels.played.send(Err(error));
    }

    /// Gives only a few warnings of each kind, or a broken worker could fill the summary.
    fn notify(&mut self, notice: ClusterNotice) {
        let count = self.warnings.entry(discriminant(&notice)).or_default();
        // The run drops its repeats, and each such worker must be named.
        let is_limited = notice.is_warning()
            && !matches!(notice, ClusterNotice::MachineAtFault(_) | ClusterNotice::WorkerBarred(..));
        *count = count.saturating_add(is_limited.into());
        match *count {
            ..MOST_WARNINGS_OF_A_KIND => self.tell(ClusterUpdate::Notice(notice)),
            MOST_WARNINGS_OF_A_KIND => {
                self.tell(ClusterUpdate::Notice(ClusterNotice::LastOfItsKind(notice.into())))
            }
            _ => {}
        }
    }

    fn send_jobs(&mut self, flush: bool) {
        // A batch has one clock scale, which must follow a change of speed within a few pairs.
        let size = if self.setup.is_timed() { 1 } else { self.backlog.batch_size(self.known_workers.slots) };
        // A batch in play and one in the queue for each slot, and a few for workers yet to come.
        let demand = (2 * self.known_workers.slots + 2) * size;
        self.channels.demand.store(demand + self.replays.held_jobs().min(demand), Ordering::Relaxed);
        self.backlog.make_batches(size, flush);
        if !self.keeper.state.is_down && is_connected(&self.client) {
            self.backlog.due(Instant::now()).into_iter().for_each(|batch| self.keeper.publish(batch));
        }
    }

    fn recover(&mut self) {
        if is_connected(&self.client) {
            let most_behind = self.channels.demand.load(Ordering::Relaxed) * LOOKAHEAD / 4;
            self.backlog.recover(self.lease, most_behind as u64, Instant::now());
        }
    }

    async fn publish_offer(&mut self) {
        (self.offer.queue, self.offer.check_round) = (self.keeper.state, self.replays.doubts.round);
        publish_if_connected(&self.client, OFFERS, wire::to_json(&self.offer)).await;
    }

    async fn offer_and_review(&mut self) {
        let connected = is_connected(&self.client);
        if std::mem::replace(&mut self.was_connected, connected) && !connected {
            self.notify(ClusterNotice::ServerGone);
        }
        if !connected {
            return;
        }
        self.publish_offer().await;
        self.keeper.review();
        self.known_workers.review(Instant::now()).into_iter().for_each(|update| self.tell(update));
        self.replays.review(&self.known_workers, &mut self.backlog);
        self.tell_disputed();
    }

    async fn note_queue(&mut self, event: QueueEvent) {
        match event {
            QueueEvent::Down => {
                self.backlog.queue_was_lost(Instant::now());
                self.notify(ClusterNotice::QueueLost);
            }
            QueueEvent::Rebuilt => self.notify(ClusterNotice::QueueRebuilt),
            QueueEvent::NotRebuilt(problem) => self.notify(ClusterNotice::QueueNotRebuilt(problem)),
            QueueEvent::Failed(error) => self.fail(error),
        }
        self.publish_offer().await;
    }

    /// A cluster of servers can take over 10 s to make a new queue, and play need not wait for that.
    async fn hand_out_batch(&mut self, request: Message) {
        let (Some(reply), Ok(worker)) = (request.reply, postcard::from_bytes(&request.payload)) else {
            return;
        };
        let batch = self.backlog.hand_to(worker, Instant::now());
        publish_if_connected(&self.client, reply, wire::to_bytes(&batch)).await;
    }

    /// An empty answer says that it cannot be had.
    async fn hand_out_chunk(&mut self, request: Message) {
        let (Some(reply), Ok((worker, sha256, number))) =
            (request.reply, postcard::from_bytes(&request.payload))
        else {
            return;
        };
        publish_if_connected(
            &self.client,
            reply,
            self.keeper.chunk(worker, sha256, number).unwrap_or_default(),
        )
        .await;
    }

    fn note_presence(&mut self, message: &Message) {
        let Ok(presence) = serde_json::from_slice::<Presence>(&message.payload) else { return };
        let now = Instant::now();
        self.backlog.note_presence(&presence, now);
        self.known_workers.note_presence(&presence, now).into_iter().for_each(|notice| self.notify(notice));
        if let Some((round, comparison)) = &presence.check {
            self.replays.take_answer(presence.worker, &printable(&presence.name), *round, comparison);
        }
        if let Some(sha256) = presence.wants.filter(|_| !self.keeper.state.is_down) {
            self.keeper.upload(&sha256);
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

    fn take(&mut self, results: Results) -> Receipt {
        let Results { worker: id, batch, clock_scale, .. } = results;
        let worker: Arc<str> = printable(&results.name).into();
        if let Standing::Barred(why) = self.replays.trust.standing(id) {
            return Err(why.into());
        }
        let is_sound =
            results.jobs.iter().flat_map(|job| &job.games).all(|game| game.outcome.fault.is_none());
        let taken = match self.backlog.accept(results, &self.setup.rules) {
            Ok(taken) => taken,
            Err(Dropped::Repeated) if is_sound && self.backlog.was_doubled(batch) => return Ok(()),
            Err(Dropped::Repeated) => {
                self.notify(ClusterNotice::RepeatedResult(worker.to_string()));
                return Ok(());
            }
            Err(Dropped::Invalid(why)) => {
                self.notify(ClusterNotice::InvalidResult(worker.to_string(), why.clone()));
                return Err(why);
            }
        };
        for (job, mut result) in taken {
            make_printable(&mut result.games);
            let played = Played::new(Job { clock_scale, ..job }, result.games, Arc::clone(&worker));
            self.replays.take(batch, (id, played), &mut self.known_workers, &mut self.backlog);
        }
        Ok(())
    }
}

/// Tells the workers that a run is over, and removes all that it has on the server.
async fn withdraw(client: &Client, queue: &Queue, run: RunId, generation: u64) {
    let over = Offer {
        protocol: wire::protocol(),
        run,
        queue: Default::default(),
        check_round: 0,
        spec: serde_json::Value::Null,
    };
    publish_if_connected(client, OFFERS, wire::to_json(&over)).await;
    queue.remove(run, generation, None).await;
}
