//! A plain NATS client on a test's own server, and the messages as they are on the wire.

use std::time::Duration;

use async_nats::{Client, Message, Subscriber, jetstream};
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

pub struct Tap {
    pub client: Client,
    pub runtime: Runtime,
}

/// Ending a subscription needs its runtime.
pub struct Listener<'a>(Option<Subscriber>, &'a Runtime);

impl Tap {
    pub fn on(url: &str) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        Self {
            client: runtime.block_on(async_nats::connect(url.split(',').collect::<Vec<_>>())).unwrap(),
            runtime,
        }
    }

    pub fn listen(&self, subject: &'static str) -> Listener<'_> {
        let subscriber = self.runtime.block_on(self.client.subscribe(subject)).unwrap();
        // The server answers in order, so it has the subscription after this.
        self.streams();
        Listener(Some(subscriber), &self.runtime)
    }

    /// Waits for servers that are electing a leader.
    pub fn streams(&self) -> Vec<String> {
        let mut names = None;
        super::eventually("a list of streams", || {
            let listed = async { jetstream::new(self.client.clone()).stream_names().try_collect().await };
            names = self.runtime.block_on(listed).ok();
            names.is_some()
        });
        names.unwrap()
    }

    /// Those that workers have taken from the queue, and not yet finished.
    pub fn batches_held(&self) -> usize {
        let held = async |name: String| {
            let stream = jetstream::new(self.client.clone()).get_stream(name).await.ok()?;
            Some(stream.consumers().try_next().await.ok()??.num_ack_pending)
        };
        self.streams().into_iter().filter_map(|name| self.runtime.block_on(held(name))).sum()
    }

    /// The id of the next run that is offered.
    pub fn next_run(&self) -> String {
        let offer = self.listen("runner.offers").json_where(|offer| !offer["terms"].is_null());
        format!("{:016x}", offer["run"].as_u64().unwrap())
    }

    /// Returns the coordinator's receipt.
    pub fn deliver(&self, run: &str, payload: Vec<u8>) -> Result<(), String> {
        let reply =
            self.runtime.block_on(self.client.request(format!("runner.{run}.results"), payload.into()));
        serde_json::from_slice(&reply.unwrap().payload).unwrap()
    }
}

impl Listener<'_> {
    pub fn within(&mut self, patience: Duration) -> Option<Message> {
        self.1.block_on(async { tokio::time::timeout(patience, self.0.as_mut()?.next()).await.ok()? })
    }

    /// All that has been published so far.
    pub fn drain(&mut self) -> Vec<Message> {
        std::iter::from_fn(|| self.within(Duration::from_millis(500))).collect()
    }

    pub fn json_where(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        let deadline = std::time::Instant::now() + Duration::from_secs(60);
        std::iter::from_fn(|| self.within(deadline.checked_duration_since(std::time::Instant::now())?))
            .map(|message| serde_json::from_slice(&message.payload).unwrap())
            .find(fits)
            .expect("such a message")
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        let _inside = self.1.enter();
        self.0 = None;
    }
}

#[derive(Deserialize)]
pub struct Batch {
    pub id: u64,
    pub not_for: Vec<u64>,
    pub jobs: Vec<Job>,
}

#[derive(Deserialize)]
pub struct Job {
    pub index: u64,
    fen: String,
    moves: Vec<u16>,
    seatings: Vec<[usize; 2]>,
    values: Option<[Vec<f64>; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Results {
    pub worker: u64,
    pub name: String,
    pub batch: u64,
    pub clock_scale: Option<f64>,
    pub seconds_per_job: f64,
    pub jobs: Vec<JobResult>,
}

impl Results {
    pub fn read(message: &Message) -> Self {
        postcard::from_bytes(&message.payload).unwrap()
    }

    pub fn bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JobResult {
    pub index: u64,
    pub opening: u64,
    pub games: Vec<Game>,
}

/// A game without a fault.
#[derive(Clone, Serialize, Deserialize)]
pub struct Game {
    pub plies: Vec<Ply>,
    line_flaws: [Option<(u32, String)>; 2],
    pub result: u32,
    termination: u32,
    fault: Option<()>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ply {
    pub played: u16,
    score: Option<(u32, i32)>,
    depth: Option<u32>,
    seldepth: Option<u32>,
    nodes: Option<u64>,
    time: Duration,
    time_left: Option<Duration>,
    pub pv: Vec<u16>,
    /// Only the fastchess dialect asks for any.
    remarks: Option<()>,
}
