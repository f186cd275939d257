//! Keeping a worker and its engines on chosen cores, where that is faster or fairer.
//!
//! It is faster while moves are quick: only one of the three runs at a time, and waking another core costs
//! several times what the pipe does. It is fairer under a clock, if cores differ or an engine needs several.
//! All other games are left to the system's scheduler.

use std::time::{Duration, Instant};

use super::core_plan::{CoreSet, core_sets, is_mixed};
use crate::base::Rng;
use crate::base::os::affinity::{self, BatchScheduling, CoreClaim, Cpu};

/// The mean time a move up to which pinning pays.
const QUICK_MOVE: Duration = Duration::from_millis(2);
/// For each eight cores. A review reads about every core, so a large machine's many workers do it less often.
const REVIEW_INTERVAL: Duration = Duration::from_millis(500);
/// The share of the time since the last review for which a core must have idled to count as free.
const IDLE_SHARE: f64 = 0.75;

/// What the next game asks of the cores.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// `None` if an engine may use any number.
    pub(super) threads: Option<usize>,
    pub(super) is_timed: bool,
}

pub(super) struct Placement {
    /// Those that this thread began with.
    cpus: Vec<Cpu>,
    held: Option<(CoreSet, Vec<CoreClaim>)>,
    /// The cores that this thread is pinned to, and the engines that are pinned with it.
    pinned: Option<(Vec<usize>, Vec<u32>)>,
    is_quick: bool,
    reviewed: Option<(Instant, Vec<(usize, u64)>)>,
    rng: Rng,
    /// Without it, each `info` line interrupts the search that printed it.
    batch_scheduling: Option<BatchScheduling>,
}

impl Default for Placement {
    fn default() -> Self {
        // This chance decides only where games run, never what is played.
        Self {
            cpus: affinity::cpus(),
            held: None,
            pinned: None,
            is_quick: false,
            reviewed: None,
            batch_scheduling: None,
            rng: Rng::new(crate::base::os::entropy()),
        }
    }
}

impl Placement {
    pub(super) fn note_game(&mut self, plies: usize, took: Duration) {
        if plies > 0 {
            self.is_quick = took <= QUICK_MOVE * plies as u32;
        }
    }

    /// Call it before each game, with the engines' processes.
    pub(super) fn arrange(&mut self, engines: Vec<u32>, Demand { threads, is_timed }: Demand) {
        let is_faster = self.is_quick && threads == Some(1) && !engines.is_empty();
        let needs_one_kind = is_timed && is_mixed(&self.cpus);
        let is_fairer = needs_one_kind || (is_timed && threads > Some(1));
        if !(is_faster || is_fairer) || (self.pinned.is_none() && affinity::have_other_cores(&engines)) {
            return self.release_cores();
        }
        if self.held.take_if(|(set, _)| Some(set.cpus.len()) != threads).is_some() {
            self.reviewed = None;
        }
        let interval = REVIEW_INTERVAL * self.cpus.len().div_ceil(8) as u32;
        if self.reviewed.as_ref().is_none_or(|(time, _)| time.elapsed() >= interval)
            && let Some(better) = threads.and_then(|threads| self.review(threads))
        {
            self.held = Some(better);
        }
        let cores = match &self.held {
            Some((set, _)) => set.cpus.clone(),
            None if needs_one_kind => self.cores_of_one_kind(threads.unwrap_or(1)),
            None => return self.unpin(),
        };
        let wanted = (cores, engines);
        if self.pinned.as_ref() != Some(&wanted) {
            affinity::run_on(&wanted.0, &wanted.1);
            self.pinned = Some(wanted);
        }
    }

    /// For a game that has no set of its own. Each kind is chosen as often as it has room.
    fn cores_of_one_kind(&mut self, threads: usize) -> Vec<usize> {
        let sets = core_sets(&self.cpus, threads);
        let class = (!sets.is_empty()).then(|| sets[self.rng.below(sets.len() as u64) as usize].class);
        self.cpus
            .iter()
            .filter(|cpu| class.is_none_or(|class| cpu.class == class))
            .map(|cpu| cpu.id)
            .collect()
    }

    /// A set to move to. Claims keep runners apart, but not other programs or other containers,
    /// so a worker also moves now and then to any set that idles. It does so by chance, or two
    /// that share a core would move together.
    fn review(&mut self, threads: usize) -> Option<(CoreSet, Vec<CoreClaim>)> {
        let (now, idle_times) = (Instant::now(), affinity::idle_times());
        let before = self.reviewed.replace((now, idle_times.clone()));
        let has_idled = |set: &CoreSet| {
            let Some((then, earlier)) = &before else { return false };
            set.cpus.iter().all(|core| {
                let idle = |times: &[(usize, u64)]| {
                    times.binary_search_by_key(core, |&(known, _)| known).map_or(0, |place| times[place].1)
                };
                idle(&idle_times).saturating_sub(idle(earlier)) as f64
                    >= IDLE_SHARE * 100.0 * (now - *then).as_secs_f64()
            })
        };
        let mut sets = core_sets(&self.cpus, threads);
        if let Some((own, _)) = &self.held {
            if self.rng.below(2) == 0 {
                return None;
            }
            // The engines' memory stays on its node.
            sets.retain(|set| has_idled(set) && set.rank() <= own.rank() && set.node == own.node);
        }
        let current = affinity::current_core();
        sets.sort_by_cached_key(|set| (set.rank(), !set.cpus.contains(&current), !has_idled(set)));
        sets.into_iter().find_map(|set| {
            let claims = set.cpus.iter().map(|&core| CoreClaim::take(core)).collect::<Option<_>>()?;
            Some((set, claims))
        })
    }

    /// Call it before an engine starts, so that it sees every core, or ends, while its id is its own.
    pub(super) fn unpin(&mut self) {
        if let Some((_, engines)) = self.pinned.take() {
            affinity::run_on(&self.cpus.iter().map(|cpu| cpu.id).collect::<Vec<_>>(), &engines);
        }
    }

    /// Keeps this thread from preempting an engine, until [`Self::vacate`].
    pub(super) fn yield_to_engines(&mut self) {
        self.batch_scheduling = self.batch_scheduling.take().or_else(BatchScheduling::begin);
    }

    /// Undoes everything, so that an engine that starts now inherits none of it.
    pub(super) fn vacate(&mut self) {
        self.release_cores();
        self.batch_scheduling = None;
    }

    /// Nothing is pinned for speed again until a game has proved quick.
    fn release_cores(&mut self) {
        self.unpin();
        self.is_quick = false;
        (self.held, self.reviewed) = (None, None);
    }
}
