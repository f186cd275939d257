//! The workers that a run has heard from.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::base::ClusterNotice;
use crate::model::{MOST_CONCURRENCY, Played, WorkerStatus};
use crate::workers::News;
use crate::workers::cluster::wire::{Presence, printable};

const SILENCE: Duration = Duration::from_secs(5);
/// Workers answer an offer within this time.
const FIRST_ANSWERS: Duration = Duration::from_millis(1500);

struct Member {
    name: String,
    slots: usize,
    refused: bool,
    joined_at: Instant,
    heard_at: Instant,
    games: u64,
    faults: u64,
}

pub(super) struct Crew {
    members: BTreeMap<u64, Member>,
    slots: usize,
    began: Instant,
    told_of_waiting: bool,
}

impl Crew {
    pub(super) fn new() -> Self {
        Self { members: BTreeMap::new(), slots: 0, began: Instant::now(), told_of_waiting: false }
    }

    pub(super) fn slots(&self) -> usize {
        self.slots
    }

    pub(super) fn has_two_players(&self) -> bool {
        self.members.values().filter(|member| member.slots > 0).nth(1).is_some()
    }

    pub(super) fn hear(&mut self, presence: &Presence, now: Instant) -> Option<ClusterNotice> {
        if presence.leaving {
            let member = self.members.remove(&presence.worker)?;
            self.slots -= member.slots;
            return Some(ClusterNotice::WorkerLeft { worker: member.name });
        }
        let member = self.members.entry(presence.worker).or_insert_with(|| Member {
            name: printable(&presence.name),
            slots: 0,
            refused: false,
            joined_at: now,
            heard_at: now,
            games: 0,
            faults: 0,
        });
        let (name, slots) = (&member.name, presence.slots.min(MOST_CONCURRENCY));
        let news = match &presence.refusal {
            Some(why) if !member.refused => {
                Some(ClusterNotice::WorkerRefused { worker: name.clone(), reason: printable(why) })
            }
            None if member.slots == 0 && slots > 0 => {
                member.joined_at = now;
                Some(ClusterNotice::WorkerJoined { worker: name.clone(), concurrency: slots })
            }
            _ => None,
        };
        self.slots = self.slots - member.slots + slots;
        (member.slots, member.refused, member.heard_at) = (slots, presence.refusal.is_some(), now);
        news
    }

    pub(super) fn credit(&mut self, worker: u64, played: &Played) {
        if let Some(member) = self.members.get_mut(&worker) {
            member.games += played.games.len() as u64;
            member.faults += played.games.iter().filter(|game| game.outcome.fault.is_some()).count() as u64;
        }
    }

    /// Drops those that have fallen silent, and reports on the rest.
    pub(super) fn review(&mut self, now: Instant) -> Vec<News> {
        let mut news = Vec::new();
        for (_, member) in self.members.extract_if(.., |_, member| now - member.heard_at > SILENCE) {
            self.slots -= member.slots;
            news.push(News::Notice(ClusterNotice::WorkerSilent { worker: member.name }));
        }
        let waiting = self.members.values().all(|member| member.refused) && now - self.began > FIRST_ANSWERS;
        if waiting && !self.told_of_waiting {
            news.push(News::Notice(ClusterNotice::NoWorkers));
        }
        self.told_of_waiting = waiting;
        let status = |member: &Member| WorkerStatus {
            name: member.name.clone(),
            games_a_second: member.games as f64 / (now - member.joined_at).as_secs_f64().max(0.1),
            faults: member.faults,
        };
        news.push(News::Workers(
            self.members.values().filter(|member| member.slots > 0).map(status).collect(),
        ));
        news
    }
}
