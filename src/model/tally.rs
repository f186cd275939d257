//! Counting games. A live run, a resumed one and an analysis all count here, so they agree.

use std::collections::{BTreeMap, HashSet};

use super::hash::Fingerprint;
use super::{Faults, PonderHits, Row};
use crate::base::{Notice, mix};
use crate::referee::Termination;
use crate::stats::{Counts, Repeats, Rounds};

/// Small sets grow one at a time, so growth never doubles the memory of all.
const SHARDS: usize = 256;
/// An opening that gives more distinct pairs than this, on average, is used many times.
const MANY_USES: u64 = 3;

/// The games between two engines, from the side of the one listed first.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pairing {
    /// Losses, draws, wins.
    pub(crate) games: [u64; 3],
    pub(crate) pairs: [u64; 5],
    /// What the pairs are worth, if an opening was played more than once.
    #[serde(skip)]
    effective_counts: Option<[f64; 5]>,
}

impl Pairing {
    /// The pairs if every game is in one, and otherwise the games.
    pub(crate) fn counts(&self) -> Counts {
        let is_paired = self.games.iter().sum::<u64>() == 2 * self.pairs.iter().sum::<u64>();
        if is_paired {
            Counts::pairs(self.pairs).weighed(self.effective_counts)
        } else {
            Counts::games(self.games)
        }
    }

    pub(crate) fn add_pair(&mut self, half_points: [usize; 2]) {
        half_points.into_iter().for_each(|points| self.add_single(points));
        self.pairs[half_points[0] + half_points[1]] += 1;
    }

    /// The same games from the other engine's side.
    pub(crate) fn reversed(mut self) -> Self {
        self.games.reverse();
        self.pairs.reverse();
        self.effective_counts.iter_mut().for_each(|effective_counts| effective_counts.reverse());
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

/// What becomes of a pair that repeats an earlier one move for move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duplicates {
    /// A duplicate adds to its result's weight, but not to the evidence.
    Weighed,
    /// As `Weighed`, but the test sees only the distinct pairs, as it did when a stored run began.
    HiddenFromTest,
    /// A pair is a duplicate even if other engines played the earlier one, as commits that play alike do.
    AmongAllEngines,
    /// As fastchess has it.
    Counted,
}

pub(crate) struct Tally {
    pub(crate) names: Vec<String>,
    /// Duplicates included.
    pub(crate) games: u64,
    pub(crate) duplicate_pairs: u64,
    pub(super) terminations: [u64; Termination::COUNT],
    pub(crate) faults: Vec<Faults>,
    pub(crate) ponder_hits: Vec<PonderHits>,
    /// `None` once a game's moves are unknown.
    pub(super) fingerprint: Option<Fingerprint>,
    /// By the two engines' places, the lower first.
    pub(super) pairings: BTreeMap<[usize; 2], Pairing>,
    repeats: BTreeMap<[usize; 2], Repeats<5>>,
    /// What the first two engines' pairs were worth after the last distinct one.
    tested_effective_counts: Option<[f64; 5]>,
    pub(super) rounds: Rounds,
    pub(crate) duplicates: Duplicates,
    seen: Vec<HashSet<u64>>,
}

impl Tally {
    pub(crate) fn new(names: Vec<String>) -> Self {
        Self {
            faults: vec![Faults::default(); names.len()],
            ponder_hits: vec![PonderHits::default(); names.len()],
            names,
            games: 0,
            duplicate_pairs: 0,
            terminations: Default::default(),
            fingerprint: Some(Fingerprint::default()),
            pairings: BTreeMap::new(),
            tested_effective_counts: None,
            rounds: Rounds::default(),
            duplicates: Duplicates::Weighed,
            repeats: BTreeMap::new(),
            seen: vec![HashSet::default(); SHARDS],
        }
    }

    /// Counts two colour-swapped games. False if they repeat an earlier pair move for move, and
    /// so add no evidence. `opening` is a number that is the same wherever the opening was played.
    pub(crate) fn add_pair(&mut self, opening: Option<u64>, first: &Row, second: &Row) -> bool {
        self.add_uncounted(first);
        self.add_uncounted(second);
        let key = match self.duplicates {
            Duplicates::AmongAllEngines => {
                first.moves_hash.zip(second.moves_hash).map(|(a, b)| mix(a.0, b.0))
            }
            _ => pair_key(first, second),
        };
        let is_distinct = key.is_none_or(|key| self.seen[(key >> 32) as usize % SHARDS].insert(key));
        self.duplicate_pairs += u64::from(!is_distinct);
        let (engines, counts_all) =
            (first.engines.min(second.engines), self.duplicates == Duplicates::Counted);
        let points = [first, second].map(|row| row.half_points(engines[0]));
        let (pairing, repeats) =
            (self.pairings.entry(engines).or_default(), self.repeats.entry(engines).or_default());
        repeats.add(opening, points[0] + points[1], is_distinct);
        pairing.effective_counts = repeats.weighed().filter(|_| !counts_all);
        if is_distinct && engines == [0, 1] && self.duplicates == Duplicates::Weighed {
            self.tested_effective_counts = pairing.effective_counts;
        }
        if is_distinct || counts_all {
            pairing.add_pair(points);
            self.rounds.add(first.opening, engines, (points[0] + points[1]) as f64 / 2.0);
        }
        is_distinct || counts_all
    }

    /// Starts from results whose games are no longer known.
    pub(crate) fn start_from(&mut self, results: &[([usize; 2], Pairing)]) {
        self.pairings.extend(results.iter().copied());
        self.games = self.pairings.values().flat_map(|pairing| pairing.games).sum();
    }

    /// Records a pair that has been counted already, from another file.
    pub(crate) fn add_copy(&mut self, pair: [&Row; 2]) {
        pair.into_iter().for_each(|row| self.add_uncounted(row));
        self.duplicate_pairs += 1;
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
        if let Some(hits) = row.course.as_ref().and_then(|course| course.ponder_hits.as_deref()) {
            row.engines
                .into_iter()
                .zip(*hits)
                .for_each(|(engine, hits)| self.ponder_hits[engine].add_all(hits));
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

    /// Their counts, as the test sees them. Only a distinct pair changes these, so no repeat ends a test.
    pub(crate) fn tested_counts(&self) -> Counts {
        Pairing { effective_counts: self.tested_effective_counts, ..self.head_to_head() }.counts()
    }

    /// A warning if distinct pairs come from the same openings many times over.
    pub(crate) fn small_book(&self) -> Option<Notice> {
        let (mut uses, mut effective_pairs, mut pairs, mut openings) = (0, 0.0, 0, 0);
        for (engines, repeats) in self.repeats.iter().filter(|(_, repeats)| repeats.openings() > 0) {
            let pairing = self.pairings[engines];
            pairs += pairing.pairs.iter().sum::<u64>();
            effective_pairs += Counts::pairs(pairing.pairs).weighed(pairing.effective_counts).observations();
            uses += repeats.openings();
            openings = repeats.openings().max(openings);
        }
        let is_said_of_duplicates = self.duplicates == Duplicates::Counted && self.duplicate_pairs > 0;
        let effective_pairs =
            (self.duplicates != Duplicates::Counted).then_some(effective_pairs.round() as u64);
        (pairs > MANY_USES * uses && !is_said_of_duplicates).then_some(Notice::SmallBook {
            pairs,
            openings,
            effective_pairs,
        })
    }
}

/// A key that is equal for two pairs in which the same engines played the same moves.
pub(crate) fn pair_key(one: &Row, other: &Row) -> Option<u64> {
    let (first, second) = if one.engines < other.engines { (one, other) } else { (other, one) };
    let [white, black] = first.engines.map(|engine| engine as u64);
    Some([white, black, first.moves_hash?.0, second.moves_hash?.0].into_iter().fold(0, mix))
}
