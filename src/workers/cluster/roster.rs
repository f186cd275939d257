//! The workers of a cluster, as they describe themselves.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::connection::{connect, is_connected};
use super::names::GREETINGS;
use crate::base::{Error, lock, printable};
use crate::model::MOST_CONCURRENCY;

const TICK: Duration = Duration::from_millis(250);
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// Workers greet every two seconds.
const LONGEST_SILENCE: Duration = Duration::from_secs(7);
const REMEMBERED_FOR: Duration = Duration::from_secs(24 * 3600);
const MOST_WORKERS: usize = 1000;
const LONGEST_TEXT: usize = 200;

/// No run depends on it, so it is no part of the protocol.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Greeting {
    pub(crate) name: String,
    pub(crate) processor: Option<String>,
    pub(crate) cores: usize,
    /// The worker is fetching, building or trying a run's engines.
    pub(crate) is_preparing: bool,
    pub(crate) is_leaving: bool,
}

#[derive(Clone)]
pub(crate) struct ListedWorker {
    /// The worker's last greeting.
    pub(crate) greeting: Greeting,
    heard_at: Instant,
}

impl ListedWorker {
    pub(crate) fn silence(&self) -> Duration {
        self.heard_at.elapsed()
    }

    pub(crate) fn is_present(&self) -> bool {
        !self.greeting.is_leaving && self.silence() < LONGEST_SILENCE
    }
}

#[derive(Default)]
pub(crate) struct Roster {
    /// By name.
    workers: Mutex<BTreeMap<String, ListedWorker>>,
    outage: Mutex<Option<String>>,
}

impl Roster {
    pub(crate) fn workers(&self) -> Vec<ListedWorker> {
        lock(&self.workers).values().filter(|worker| worker.silence() < REMEMBERED_FOR).cloned().collect()
    }

    /// Why the server cannot be had now.
    pub(crate) fn outage(&self) -> Option<String> {
        lock(&self.outage).clone()
    }

    /// Listens until `stop` is set, and calls `changed` for any news.
    pub(crate) fn keep(&self, address: &str, stop: &AtomicBool, changed: &dyn Fn()) -> Result<(), Error> {
        let listen = async {
            loop {
                if let Err(error) = self.listen(address, changed).await {
                    self.set_outage(Some(error.to_string()), changed);
                }
                sleep(RETRY_DELAY).await;
            }
        };
        let stopped = async {
            while !stop.load(Ordering::Relaxed) {
                sleep(TICK).await;
            }
        };
        let runtime = super::runtime()?;
        runtime.block_on(async {
            tokio::select! { () = listen => {}, () = stopped => {} }
        });
        runtime.shutdown_background();
        Ok(())
    }

    async fn listen(&self, address: &str, changed: &dyn Fn()) -> Result<(), Error> {
        let (client, _) = connect(address).await?;
        let mut greetings = client.subscribe(GREETINGS).await.map_err(Error::aborted)?;
        loop {
            let outage =
                (!is_connected(&client)).then(|| format!("the cluster at {address} does not answer"));
            self.set_outage(outage, changed);
            let Ok(message) = timeout(TICK, greetings.next()).await else { continue };
            let Some(message) = message else { return Ok(()) };
            if serde_json::from_slice(&message.payload).is_ok_and(|greeting| self.note(greeting)) {
                changed();
            }
        }
    }

    fn set_outage(&self, outage: Option<String>, changed: &dyn Fn()) {
        if std::mem::replace(&mut *lock(&self.outage), outage.clone()) != outage {
            changed();
        }
    }

    /// Returns whether it is news.
    fn note(&self, mut greeting: Greeting) -> bool {
        greeting.name = printable(&greeting.name, LONGEST_TEXT);
        greeting.processor = greeting.processor.map(|name| printable(&name, LONGEST_TEXT));
        greeting.cores = greeting.cores.min(MOST_CONCURRENCY);
        let mut workers = lock(&self.workers);
        let listed = ListedWorker { greeting: greeting.clone(), heard_at: Instant::now() };
        let earlier = workers.insert(greeting.name.clone(), listed);
        if workers.len() > MOST_WORKERS {
            let oldest = workers.values().map(|worker| worker.heard_at).min();
            workers.retain(|_, worker| Some(worker.heard_at) != oldest);
        }
        earlier.is_none_or(|earlier| earlier.greeting != greeting || !earlier.is_present())
    }
}
