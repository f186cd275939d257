//! Keeping a worker and its engines on one core while their moves are quick.
//!
//! Only one of the three runs at a time, and waking another core costs several times what the pipe
//! does. Slower games gain nothing, so they are left to the system's scheduler.

use std::time::{Duration, Instant};

use crate::base::Rng;
use crate::base::os::affinity::{self, BatchScheduling, CoreClaim};

/// The mean time a move up to which pinning pays.
const QUICK_MOVE: Duration = Duration::from_millis(2);
const REVIEW_INTERVAL: Duration = Duration::from_millis(500);
/// The share of the time since the last review for which a core must have idled to count as free.
const IDLE_SHARE: f64 = 0.75;

pub(super) struct Placement {
    /// The cores that this thread began with.
    allowed: Vec<usize>,
    held: Option<(usize, CoreClaim)>,
    /// The engines that are pinned to that core, while this thread is.
    pinned: Option<Vec<u32>>,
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
            allowed: affinity::cpus().iter().map(|cpu| cpu.id).collect(),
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

    /// Call it before each game with the engines' processes; with none, nothing is pinned.
    pub(super) fn arrange(&mut self, engines: Vec<u32>) {
        if engines.is_empty()
            || !self.is_quick
            || (self.pinned.is_none() && affinity::have_other_cores(&engines))
        {
            return self.release_core();
        }
        if self.reviewed.as_ref().is_none_or(|(time, _)| time.elapsed() >= REVIEW_INTERVAL)
            && let Some(better) = self.review()
        {
            (self.held, self.pinned) = (Some(better), None);
        }
        if let Some((core, _)) = &self.held
            && self.pinned.as_ref() != Some(&engines)
        {
            affinity::run_on(&[*core], &engines);
            self.pinned = Some(engines);
        }
    }

    /// A core to move to. Claims keep runners apart, but not other programs or other containers,
    /// so a worker also moves now and then to any core that idles. It does so by chance, or two
    /// that share a core would move together.
    fn review(&mut self) -> Option<(usize, CoreClaim)> {
        let (now, idle_times) = (Instant::now(), affinity::idle_times());
        let before = self.reviewed.replace((now, idle_times.clone()));
        let has_idled = |core: &usize| {
            let Some((then, earlier)) = &before else { return false };
            let idle = |times: &[(usize, u64)]| {
                times.iter().find(|(known, _)| known == core).map_or(0, |&(_, time)| time)
            };
            idle(&idle_times).saturating_sub(idle(earlier)) as f64
                >= IDLE_SHARE * 100.0 * (now - *then).as_secs_f64()
        };
        let cpus = affinity::cpus();
        let is_second_thread = |core| cpus.iter().any(|cpu| cpu.id == core && cpu.core != core);
        let mut cores = self.allowed.clone();
        if let Some((own, _)) = &self.held {
            if self.rng.below(2) == 0 {
                return None;
            }
            let on_second_thread = is_second_thread(*own);
            cores.retain(|core| has_idled(core) && (on_second_thread || !is_second_thread(*core)));
        }
        let current = affinity::current_core();
        cores.sort_by_cached_key(|&core| (is_second_thread(core), core != current, !has_idled(&core)));
        cores.into_iter().find_map(|core| Some((core, CoreClaim::take(core)?)))
    }

    /// Call it before an engine starts, so that it sees every core, or ends, while its id is its own.
    pub(super) fn unpin(&mut self) {
        if let Some(engines) = self.pinned.take() {
            affinity::run_on(&self.allowed, &engines);
        }
    }

    /// Keeps this thread from preempting an engine, until [`Self::vacate`].
    pub(super) fn yield_to_engines(&mut self) {
        self.batch_scheduling = self.batch_scheduling.take().or_else(BatchScheduling::begin);
    }

    /// Undoes everything, so that an engine that starts now inherits none of it.
    pub(super) fn vacate(&mut self) {
        self.release_core();
        self.batch_scheduling = None;
    }

    /// Nothing is pinned again until a game has proved quick.
    fn release_core(&mut self) {
        self.unpin();
        self.is_quick = false;
        (self.held, self.reviewed) = (None, None);
    }
}
