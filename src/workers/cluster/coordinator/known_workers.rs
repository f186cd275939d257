//! The workers that a run has heard from.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::base::ClusterNotice;
use crate::model::{MOST_CONCURRENCY, Played, WorkerStatus};
use crate::workers::ClusterUpdate;
use crate::workers::cluster::wire::Presence;
use crate::workers::remote::{printable, printable_lines};

const SILENCE: Duration = Duration::from_secs(5);
/// Workers answer an offer within this time.
const FIRST_ANSWERS: Duration = Duration::from_millis(1500);
/// A worker's speed is that of about this long.
const RECENT_SECONDS: f64 = 120.0;

struct KnownWorker {
    name: String,
    slots: usize,
    refusal: Option<String>,
    joined_at: Instant,
    heard_at: Instant,
    /// The worker's games, their nodes and their seconds of thought, each fading with time since `counted_at`.
    recent: [f64; 3],
    counted_at: Instant,
    faults: u64,
}

impl KnownWorker {
    fn recent_at(&self, now: Instant) -> [f64; 3] {
        self.recent.map(|sum| sum * fading(now.saturating_duration_since(self.counted_at)))
    }
}

fn fading(age: Duration) -> f64 {
    (-age.as_secs_f64() / RECENT_SECONDS).exp()
}

pub(super) struct KnownWorkers {
    workers: BTreeMap<u64, KnownWorker>,
    pub(super) slots: usize,
    began: Instant,
    told_of_waiting: bool,
}

impl KnownWorkers {
    pub(super) fn new() -> Self {
        Self { workers: BTreeMap::new(), slots: 0, began: Instant::now(), told_of_waiting: false }
    }

    pub(super) fn is_any_playing_besides(&self, workers: &[u64]) -> bool {
        self.workers.iter().any(|(id, known)| known.slots > 0 && !workers.contains(id))
    }

    pub(super) fn is_playing(&self, worker: u64) -> bool {
        self.workers.get(&worker).is_some_and(|known| known.slots > 0)
    }

    /// Whether another worker is playing, or getting ready to.
    pub(super) fn has_other_than(&self, worker: u64) -> bool {
        self.workers.iter().any(|(&id, known)| id != worker && known.refusal.is_none())
    }

    pub(super) fn note_presence(&mut self, presence: &Presence, now: Instant) -> Vec<ClusterNotice> {
        if presence.leaving {
            let Some(known) = self.workers.remove(&presence.worker) else { return Vec::new() };
            self.slots -= known.slots;
            return vec![ClusterNotice::WorkerLeft(known.name)];
        }
        let known = self.workers.entry(presence.worker).or_insert_with(|| KnownWorker {
            name: printable(&presence.name),
            slots: 0,
            refusal: None,
            joined_at: now,
            heard_at: now,
            recent: [0.0; 3],
            counted_at: now,
            faults: 0,
        });
        let (name, slots) = (&known.name, presence.slots.min(MOST_CONCURRENCY));
        // The lines after the first may quote source, so they stay out of the summary and off the pages.
        let refusal = presence.refusal.as_deref().map(|why| why.split_once('\n').unwrap_or((why, "")));
        let notices = match refusal {
            Some((why, output)) if known.refusal.is_none() => {
                let output =
                    (!output.is_empty()).then(|| ClusterNotice::WorkerOutput(printable_lines(output)));
                [ClusterNotice::WorkerRefused(name.clone(), printable(why))]
                    .into_iter()
                    .chain(output)
                    .collect()
            }
            None if known.slots == 0 && slots > 0 => {
                known.joined_at = now;
                vec![ClusterNotice::WorkerJoined(name.clone(), slots)]
            }
            _ => Vec::new(),
        };
        self.slots = self.slots - known.slots + slots;
        (known.slots, known.refusal, known.heard_at) = (slots, refusal.map(|(why, _)| printable(why)), now);
        notices
    }

    pub(super) fn count_games(&mut self, worker: u64, played: &Played) {
        if let Some(known) = self.workers.get_mut(&worker) {
            let now = Instant::now();
            let [games, mut nodes, mut seconds] = known.recent_at(now);
            for side in played.rows.iter().flat_map(|row| row.sides).filter(|side| side.nodes > 0) {
                (nodes, seconds) = (nodes + side.nodes as f64, seconds + side.time.as_secs_f64());
            }
            (known.recent, known.counted_at) = ([games + played.games.len() as f64, nodes, seconds], now);
            known.faults += played.games.iter().filter(|game| game.outcome.fault.is_some()).count() as u64;
        }
    }

    /// Drops those that have fallen silent, and reports on the rest.
    pub(super) fn review(&mut self, now: Instant) -> Vec<ClusterUpdate> {
        let mut updates = Vec::new();
        for (_, known) in self.workers.extract_if(.., |_, known| now - known.heard_at > SILENCE) {
            self.slots -= known.slots;
            updates.push(ClusterUpdate::Notice(ClusterNotice::WorkerSilent(known.name)));
        }
        let waiting =
            self.workers.values().all(|known| known.refusal.is_some()) && now - self.began > FIRST_ANSWERS;
        if waiting && !self.told_of_waiting {
            updates.push(ClusterUpdate::Notice(ClusterNotice::NoWorkers));
        }
        self.told_of_waiting = waiting;
        let status = |known: &KnownWorker| {
            let [games, nodes, seconds] = known.recent_at(now);
            WorkerStatus {
                name: known.name.clone(),
                slots: known.slots,
                games_a_second: games / (RECENT_SECONDS * (1.0 - fading(now - known.joined_at))).max(0.1),
                nodes_a_second: (seconds > 0.0).then(|| nodes / seconds),
                faults: known.faults,
                refusal: known.refusal.clone(),
            }
        };
        updates.push(ClusterUpdate::Workers(
            self.workers
                .values()
                .filter(|known| known.slots > 0 || known.refusal.is_some())
                .map(status)
                .collect(),
        ));
        updates
    }
}
