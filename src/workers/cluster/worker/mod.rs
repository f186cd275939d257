//! The worker's side: playing whichever runs are on offer on this machine's cores.

mod admission;
mod batch;
mod download;
mod joined_run;
mod sweeper;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::jetstream::{self, Context};
use futures_util::StreamExt;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::connection::{Denials, is_connected, publish_if_connected};
use super::names::{GREETINGS, OFFERS, RunId};
use super::wire::{Offer, Presence};
use super::{Greeting, connection, wire};
use crate::base::{Cause, Error, lock, os};
use crate::engines::bundle::Store;
use crate::formats::Tables;
use crate::model::{Factory, MOST_CONCURRENCY, check_name};
use crate::workers::allow_pipes;
use crate::workers::local::ThreadPool;
use crate::workers::remote::{printable, printable_lines};
use crate::workers::signature::{self, Comparison};
use admission::{Admitted, admit};
use batch::{BatchOutcome, BatchTask};
use download::FileSource;
use joined_run::{Admission, JoinedRun, Shared};

const TICK: Duration = Duration::from_millis(100);
const PRESENCE_TICKS: u64 = 10;
const GREETING_TICKS: u64 = 20;
const SWEEP_TICKS: u64 = 100;
/// A run that has made no offer for this long has lost its coordinator.
const ABANDONED_TICKS: u32 = 300;
const CLOSING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub(crate) struct WorkerSettings {
    pub(crate) address: String,
    pub(crate) name: String,
    /// The cores to use. By default all, but timed games then get physical cores of their own.
    pub(crate) concurrency: Option<usize>,
    pub(crate) allow_engines: bool,
    pub(crate) cache: PathBuf,
    pub(crate) trials: Arc<tokio::sync::Mutex<()>>,
    pub(crate) tables: Option<Arc<Tables>>,
    /// A library user's players, by id.
    pub(crate) players: HashMap<String, Factory>,
}

impl WorkerSettings {
    pub(crate) fn new(address: &str) -> Self {
        Self {
            address: address.to_owned(),
            name: format!("{}-{}", os::host_name(), std::process::id()),
            concurrency: None,
            allow_engines: false,
            cache: Store::downloads_folder(),
            trials: Arc::default(),
            tables: None,
            players: HashMap::new(),
        }
    }

    fn cores(&self) -> usize {
        self.concurrency.unwrap_or_else(os::cores)
    }
}

/// Plays for the cluster until `stop` is set, and then hands back what it holds.
pub(crate) fn serve(settings: WorkerSettings, stop: &AtomicBool, tell: &dyn Fn(String)) -> Result<(), Error> {
    check_name(&settings.name).map_err(Error::input)?;
    if !(1..=MOST_CONCURRENCY).contains(&settings.cores()) {
        return Err(Error::input(format!("the concurrency must be from 1 to {MOST_CONCURRENCY}")));
    }
    let store =
        settings.allow_engines.then(|| Store::open(&settings.cache)).transpose().map_err(|cause| {
            Cause::UnusableCache { path: settings.cache.clone(), problem: cause.to_string() }.input()
        })?;
    settings.allow_engines.then(|| allow_pipes(2 * settings.cores())).transpose()?;
    let runtime = super::runtime()?;
    let served = runtime.block_on(async {
        let (client, denials) = connection::connect(&settings.address).await?;
        tell(format!(
            "Worker {} is waiting for runs at {}, with concurrency {}",
            settings.name,
            settings.address,
            settings.cores()
        ));
        Worker::run((client, denials), settings, store, stop, tell).await
    });
    runtime.shutdown_timeout(CLOSING_TIME);
    served
}

/// By chance, or idle workers fall into step. The same one would then always look first, and a replay that is
/// not for it would never reach another.
fn empty_queue_pause() -> Duration {
    Duration::from_millis(20 + os::entropy() % 260)
}

/// What the main loop hears from its tasks.
enum Event {
    Admitted(RunId, Result<Box<Admitted>, String>),
    Note(String),
    FoundWork(RunId),
    Released { run: RunId, pool: ThreadPool, cores: usize, took: Duration, outcome: BatchOutcome },
    Failed(RunId, String),
    Checked(RunId, u64, Comparison),
    Swept(HashSet<String>),
}

struct Worker<'a> {
    id: u64,
    processor: Option<String>,
    settings: Arc<WorkerSettings>,
    client: Client,
    jetstream: Context,
    store: Option<Store>,
    tell: &'a dyn Fn(String),
    runs: BTreeMap<RunId, JoinedRun>,
    free_cores: usize,
    /// One-thread pools, each with the run whose engines it has alive.
    idle_pools: Vec<(RunId, ThreadPool)>,
    tasks: JoinSet<()>,
    events: UnboundedSender<Event>,
    suspect_streams: HashSet<String>,
    was_connected: bool,
}

impl<'a> Worker<'a> {
    async fn run(
        (client, mut denials): (Client, Denials),
        settings: WorkerSettings,
        store: Option<Store>,
        stop: &AtomicBool,
        tell: &'a dyn Fn(String),
    ) -> Result<(), Error> {
        let mut offers = client.subscribe(OFFERS).await.map_err(Error::aborted)?;
        let (events, mut inbox) = unbounded_channel();
        let mut worker = Self {
            id: os::entropy(),
            processor: os::processor_name(),
            free_cores: settings.cores(),
            settings: Arc::new(settings),
            jetstream: jetstream::new(client.clone()),
            client,
            store,
            tell,
            runs: BTreeMap::new(),
            idle_pools: Vec::new(),
            tasks: JoinSet::new(),
            events,
            suspect_streams: HashSet::new(),
            was_connected: true,
        };
        let (mut ticks, mut tick) = (interval(TICK), 0);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !stop.load(Ordering::Relaxed) {
            tokio::select! {
                message = offers.next() => {
                    let message = message.ok_or_else(|| Error::aborted("the connection to the cluster has closed"))?;
                    serde_json::from_slice(&message.payload).into_iter().for_each(|offer| worker.consider(offer));
                }
                Some(event) = inbox.recv() => worker.handle(event).await,
                Some(_) = worker.tasks.join_next() => {}
                denial = denials.next() => {
                    for run in worker.runs.keys().copied().collect::<Vec<_>>() {
                        worker.handle(Event::Failed(run, denial.to_string())).await;
                    }
                    worker.leave().await;
                    return Err(denial);
                }
                _ = ticks.tick() => {
                    tick += 1;
                    worker.tick(tick).await;
                }
            }
            worker.start_batches()?;
        }
        worker.leave().await;
        Ok(())
    }

    fn consider(&mut self, offer: Offer) {
        let run = offer.run;
        if offer.spec.is_null() {
            return self.forget(run, "is over");
        }
        if let Some(known) = self.runs.get_mut(&run) {
            (known.silent_ticks, lock(&known.shared).queue) = (0, offer.queue);
            let is_due = offer.check_round > known.check_round
                && lock(&known.shared).check.as_ref().map_or(0, |(round, _)| *round) == known.check_round;
            if let (Admission::Playing(playing), true) = (&known.status, is_due) {
                let (playing, events, round) = (Arc::clone(playing), self.events.clone(), offer.check_round);
                known.check_round = round;
                tokio::task::spawn_blocking(move || {
                    let _ = events.send(Event::Checked(
                        run,
                        round,
                        signature::check_while_playing(&playing.admitted.installed.setup.engines),
                    ));
                });
            }
            return;
        }
        let shared = Arc::new(Mutex::new(Shared { queue: offer.queue, ..Shared::default() }));
        let files = (
            FileSource {
                worker: self.id,
                client: self.client.clone(),
                jetstream: self.jetstream.clone(),
                run,
                shared: shared.clone(),
            },
            self.store.clone(),
        );
        let (settings, events, free_cores) =
            (Arc::clone(&self.settings), self.events.clone(), self.free_cores);
        let task = self.tasks.spawn(async move {
            let notes = events.clone();
            let admitted =
                admit(offer, &settings, files, free_cores, move |note| drop(notes.send(Event::Note(note))))
                    .await;
            let _ = events.send(Event::Admitted(run, admitted.map(Box::new)));
        });
        let status = Admission::Admitting(task);
        self.runs.insert(
            run,
            JoinedRun {
                status,
                shared,
                silent_ticks: 0,
                check_round: 0,
                cores_in_use: 0,
                served: Duration::ZERO,
                starved_at: None,
                next_look: None,
            },
        );
    }

    fn forget(&mut self, run: RunId, why: &str) {
        if self.runs.remove(&run).is_some() {
            (self.tell)(format!("Run {run} {why}"));
        }
    }

    async fn handle(&mut self, event: Event) {
        match event {
            Event::Admitted(run, Ok(admitted)) => {
                // A newcomer takes turns from now on; it is not owed the others' past.
                let served = self.runs.values().map(|run| run.served).max().unwrap_or_default();
                let Some(joined_run) = self.runs.get_mut(&run) else { return };
                let scale = admitted
                    .installed
                    .clock_scale()
                    .map(|scale| format!(", with clocks scaled by {scale}"))
                    .unwrap_or_default();
                (self.tell)(format!(
                    "Playing run {run}: {}{scale}",
                    printable(&admitted.installed.setup.names().join(" vs "))
                ));
                (joined_run.status, joined_run.served) =
                    (Admission::playing(run, *admitted, joined_run.shared.clone()), served);
                self.announce(run, false).await;
            }
            Event::Admitted(run, Err(why)) | Event::Failed(run, why) => {
                let Some(joined_run) =
                    self.runs.get_mut(&run).filter(|run| !matches!(run.status, Admission::Refused(_)))
                else {
                    return;
                };
                let why = printable_lines(&why);
                (self.tell)(format!("warning: cannot play run {run}: {why}"));
                joined_run.status = Admission::Refused(why);
                self.announce(run, false).await;
            }
            Event::Checked(run, round, comparison) => {
                let Some(joined_run) = self.runs.get_mut(&run) else { return };
                if let Comparison::Differs(engine) = &comparison {
                    let _ = self.events.send(Event::Failed(
                        run,
                        format!("{engine} no longer gives its search signature here"),
                    ));
                }
                lock(&joined_run.shared).check = Some((round, comparison));
                self.announce(run, false).await;
            }
            Event::Note(note) => (self.tell)(printable(&note)),
            Event::FoundWork(run) => {
                if let Some(joined_run) = self.runs.get_mut(&run) {
                    joined_run.next_look = None;
                }
            }
            Event::Released { run, pool, cores, took, outcome } => {
                self.free_cores += cores;
                self.idle_pools.push((run, pool));
                let Some(joined_run) = self.runs.get_mut(&run) else { return };
                joined_run.cores_in_use = joined_run.cores_in_use.saturating_sub(cores);
                match outcome {
                    BatchOutcome::NoWork => {
                        let now = Instant::now();
                        (joined_run.starved_at, joined_run.next_look) =
                            (Some(now), Some(now + empty_queue_pause()));
                    }
                    BatchOutcome::Worked => joined_run.served += took * cores as u32,
                }
            }
            Event::Swept(suspects) => self.suspect_streams = suspects,
        }
    }

    async fn tick(&mut self, tick: u64) {
        let connected = is_connected(&self.client);
        if std::mem::replace(&mut self.was_connected, connected) != connected {
            (self.tell)(
                if connected { "The server is back" } else { "The server is gone; waiting for it" }.into(),
            );
        }
        for run in self.runs.keys().copied().collect::<Vec<_>>() {
            let Some(joined_run) = self.runs.get_mut(&run) else { continue };
            joined_run.silent_ticks += u32::from(connected);
            let is_asking = lock(&joined_run.shared).wants.is_some();
            if joined_run.silent_ticks > ABANDONED_TICKS {
                self.forget(run, "has been abandoned");
            } else if tick.is_multiple_of(PRESENCE_TICKS) || (is_asking && tick.is_multiple_of(2)) {
                self.announce(run, false).await;
            }
        }
        if tick % GREETING_TICKS == 1 {
            self.greet(false).await;
        }
        if connected && tick.is_multiple_of(SWEEP_TICKS) {
            let swept = sweeper::sweep(
                self.jetstream.clone(),
                self.runs.keys().copied().collect(),
                std::mem::take(&mut self.suspect_streams),
            );
            let events = self.events.clone();
            self.tasks.spawn(async move { drop(events.send(Event::Swept(swept.await))) });
        }
    }

    async fn greet(&self, is_leaving: bool) {
        let greeting = Greeting {
            name: self.settings.name.clone(),
            processor: self.processor.clone(),
            cores: self.settings.cores(),
            is_preparing: self.runs.values().any(|run| matches!(run.status, Admission::Admitting(_))),
            is_leaving,
        };
        publish_if_connected(&self.client, GREETINGS, wire::to_json(&greeting)).await;
    }

    async fn announce(&self, run: RunId, leaving: bool) {
        let Some(JoinedRun { status, shared, starved_at, .. }) = self.runs.get(&run) else { return };
        let mut presence =
            Presence { worker: self.id, name: self.settings.name.clone(), leaving, ..Presence::default() };
        presence.check.clone_from(&lock(shared).check);
        match status {
            Admission::Admitting(_) => presence.wants = lock(shared).wants.clone(),
            Admission::Refused(why) => presence.refusal = Some(why.clone()),
            Admission::Playing(playing) => {
                presence.slots = self.settings.cores() / playing.admitted.threads;
                presence.holding = lock(shared).holding.iter().copied().collect();
                presence.starving =
                    starved_at.is_some_and(|time| time.elapsed() < TICK * PRESENCE_TICKS as u32);
            }
        }
        publish_if_connected(&self.client, run.presence(), wire::to_json(&presence)).await;
    }

    /// Gives the free cores to the runs that have the fewest now, and among those, have had the least.
    fn start_batches(&mut self) -> Result<(), Error> {
        while is_connected(&self.client) {
            let has_work = |run: &&mut JoinedRun| {
                matches!(run.status, Admission::Playing(_))
                    && run.next_look.is_none_or(|time| time <= Instant::now())
            };
            let next =
                self.runs.values_mut().filter(has_work).min_by_key(|run| (run.cores_in_use, run.served));
            let Some(JoinedRun { status: Admission::Playing(playing), cores_in_use, next_look, .. }) = next
            else {
                break;
            };
            let (run, cores) = (playing.run, playing.admitted.threads);
            if cores > self.free_cores {
                break;
            }
            self.free_cores -= cores;
            *cores_in_use += cores;
            *next_look = next_look.map(|_| Instant::now() + empty_queue_pause());
            let warm = self
                .idle_pools
                .iter()
                .position(|(last, _)| *last == run)
                .or(self.idle_pools.len().checked_sub(1));
            let pool = warm.map_or_else(
                || ThreadPool::start(1, Default::default()),
                |place| Ok(self.idle_pools.swap_remove(place).1),
            )?;
            let (client, jetstream, playing) =
                (self.client.clone(), self.jetstream.clone(), Arc::clone(playing));
            let batch =
                BatchTask { client, jetstream, playing, worker: self.id, name: self.settings.name.clone() };
            let (events, began) = (self.events.clone(), Instant::now());
            self.tasks.spawn(async move {
                let release = |pool, outcome| {
                    drop(events.send(Event::Released { run, pool, cores, took: began.elapsed(), outcome }))
                };
                let found = || drop(events.send(Event::FoundWork(run)));
                if let Err(why) = batch.work(pool, found, release).await {
                    let _ = events.send(Event::Failed(run, why));
                }
            });
        }
        Ok(())
    }

    async fn leave(mut self) {
        self.greet(true).await;
        for &run in self.runs.keys() {
            self.announce(run, true).await;
        }
        // This cancels the batches, which go back to the queue.
        self.runs.clear();
        let handed_back = async {
            while self.tasks.join_next().await.is_some() {}
            let _ = self.client.flush().await;
        };
        let _ = timeout(CLOSING_TIME, handed_back).await;
    }
}
