//! Counting games. A live run, a resumed one and an analysis all count here, so they agree.

use std::collections::{BTreeMap, HashSet};

use super::hash::Fingerprint;
use super::{Faults, Row};
use crate::base::mix;
use crate::referee::Termination;
use crate::stats::{Counts, Rounds};

/// Small sets grow one at a time, so growth never doubles the memory of all.
const SHARDS: usize = 256;

/// The games between two engines, from the side of the one listed first.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(crate) struct Pairing {
    /// Losses, draws, wins.
    pub(crate) games: [u64; 3],
    pub(crate) pairs: [u64; 5],
}

impl Pairing {
    /// The pairs if every game is in one, and otherwise the games.
    pub(crate) fn counts(&self) -> Counts {
        let is_paired = self.games.iter().sum::<u64>() == 2 * self.pairs.iter().sum::<u64>();
        if is_paired { Counts::pairs(self.pairs) } else { Counts::games(self.games) }
    }

    pub(crate) fn add_pair(&mut self, half_points: [usize; 2]) {
        half_points.into_iter().for_each(|points| self.add_single(points));
        self.pairs[half_points[0] + half_points[1]] += 1;
    }

    /// The same games from the other engine's side.
    pub(crate) fn reversed(mut self) -> Self {
        self.games.reverse();
        self.pairs.reverse();
        self
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        let own = self.games.iter_mut().chain(&mut self.pairs);
        own.zip(other.games.iter().chain(&other.pairs)).for_each(|(count, more)| *count += more);
    }

    pub(crate) fn add_single(&mut self, half_points: usize) {
        self.games[half_points] += 1;
    }
}

pub(crate) struct Tally {
    pub(crate) names: Vec<String>,
    /// Duplicates included.
    pub(crate) games: u64,
    pub(crate) duplicate_pairs: u64,
    pub(super) terminations: [u64; Termination::NAMED.len()],
    pub(crate) faults: Vec<Faults>,
    /// `None` once a game's moves are unknown.
    pub(super) fingerprint: Option<Fingerprint>,
    /// By the two engines' places, the lower first.
    pub(super) pairings: BTreeMap<[usize; 2], Pairing>,
    pub(super) rounds: Rounds,
    /// Duplicate pairs are counted as such, but stay in the statistics.
    pub(crate) keeps_duplicates: bool,
    seen: Vec<HashSet<u64>>,
}

impl Tally {
    pub(crate) fn new(names: Vec<String>) -> Self {
        Self {
            faults: vec![Faults::default(); names.len()],
            names,
            games: 0,
            duplicate_pairs: 0,
            terminations: Default::default(),
            fingerprint: Some(Fingerprint::default()),
            pairings: BTreeMap::new(),
            rounds: Rounds::default(),
            keeps_duplicates: false,
            seen: vec![HashSet::default(); SHARDS],
        }
    }

    /// Counts two colour-swapped games. False if they repeat an earlier pair move for move, and
    /// so stay out of the statistics.
    pub(crate) fn add_pair(&mut self, first: &Row, second: &Row) -> bool {
        self.add_uncounted(first);
        self.add_uncounted(second);
        let (first, second) = if first.engines < second.engines { (first, second) } else { (second, first) };
        if let (Some(one), Some(other)) = (first.moves_hash, second.moves_hash) {
            let key =
                [first.engines[0] as u64, first.engines[1] as u64, one.0, other.0].into_iter().fold(0, mix);
            if !self.seen[(key >> 32) as usize % SHARDS].insert(key) {
                self.duplicate_pairs += 1;
                if !self.keeps_duplicates {
                    return false;
                }
            }
        }
        let points = [first, second].map(|row| row.half_points(first.engines[0]));
        self.pairings.entry(first.engines).or_default().add_pair(points);
        self.rounds.add(first.opening, first.engines, (points[0] + points[1]) as f64 / 2.0);
        true
    }

    /// Counts a game that was played outside any pair.
    pub(crate) fn add_single(&mut self, row: &Row) {
        self.add_uncounted(row);
        let [white, black] = row.engines;
        let engines = [white.min(black), white.max(black)];
        self.pairings.entry(engines).or_default().add_single(row.half_points(engines[0]));
    }

    /// Records a game, and leaves it out of the statistics.
    pub(crate) fn add_uncounted(&mut self, row: &Row) {
        self.games += 1;
        if let Some(termination) = row.termination {
            self.terminations[termination as usize] += 1;
        }
        match (&mut self.fingerprint, row.moves_hash) {
            (Some(fingerprint), Some(moves)) => fingerprint.add(moves, row.result),
            _ => self.fingerprint = None,
        }
        if let Some(side) = row.at_fault {
            self.faults[row.engine(side)].add(row);
        }
    }

    pub(crate) fn ended_by(&self, termination: Termination) -> u64 {
        self.terminations[termination as usize]
    }

    /// Each two engines that have met, by their places, the lower first.
    pub(crate) fn pairings(&self) -> Vec<([usize; 2], Pairing)> {
        self.pairings.iter().map(|(&engines, &pairing)| (engines, pairing)).collect()
    }

    /// The first engine against the second.
    pub(crate) fn head_to_head(&self) -> Pairing {
        self.pairings.get(&[0, 1]).copied().unwrap_or_default()
    }
}
