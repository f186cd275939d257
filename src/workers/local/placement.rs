//! Keeping a worker and its engines on chosen cores, where that is faster or fairer.
//!
//! It is faster while moves are quick: only one of the three runs at a time, and waking another core costs
//! several times what the pipe does. It is fairer under a clock, if cores differ or an engine needs several.
//! All other games are left to the system's scheduler. The worker's scheduling policy is set here too.

use std::time::{Duration, Instant};

use super::core_plan::{CoreSet, core_sets, cpus_like, is_mixed};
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
pub(super) struct CoreNeeds {
    /// `None` if an engine may use any number.
    pub(super) threads: Option<usize>,
    pub(super) is_timed: bool,
}

pub(super) struct Placement {
    /// The processors that this thread began with.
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
    pub(super) fn arrange(&mut self, engines: Vec<u32>, CoreNeeds { threads, is_timed }: CoreNeeds) {
        let Some(threads) = threads else { return self.release_cores() };
        let is_faster = self.is_quick && threads == 1 && !engines.is_empty();
        let needs_own_cores = is_faster || (is_timed && threads > 1);
        let needs_one_kind = is_timed && is_mixed(&self.cpus);
        if !(needs_own_cores || needs_one_kind)
            || (self.pinned.is_none() && affinity::have_other_cores(&engines))
        {
            return self.release_cores();
        }
        if self.held.take_if(|(set, _)| set.cpus.len() != threads).is_some() {
            self.reviewed = None;
        }
        let interval = REVIEW_INTERVAL * self.cpus.len().div_ceil(8) as u32;
        if self.reviewed.as_ref().is_none_or(|(time, _)| time.elapsed() >= interval)
            && let Some(better) = self.review(threads)
        {
            self.held = Some(better);
        }
        let cores = match &self.held {
            Some((set, _)) if needs_own_cores => set.cpus.clone(),
            // The claim only counts the games on each kind. The system balances them, and any hidden threads.
            Some((set, _)) => cpus_like(&self.cpus, set),
            None => {
                // Each kind is chosen as often as it has room.
                let sets = core_sets(&self.cpus, threads);
                if !needs_one_kind || sets.is_empty() {
                    return self.unpin();
                }
                cpus_like(&self.cpus, &sets[self.rng.below(sets.len() as u64) as usize])
            }
        };
        let wanted = (cores, engines);
        if self.pinned.as_ref() != Some(&wanted) {
            affinity::run_on(&wanted.0, &wanted.1);
            self.pinned = Some(wanted);
        }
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
            sets.retain(|set| has_idled(set) && set.cost() <= own.cost() && set.node == own.node);
        }
        let current = affinity::current_core();
        sets.sort_by_cached_key(|set| (set.cost(), !set.cpus.contains(&current), !has_idled(set)));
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::super::core_plan::tests::{desktop, hybrid};
    use super::*;

    /// The cores of each game on a machine. Its processors are numbered from `first`, beyond any real one, since
    /// claims are seen by every process.
    fn games(cpus: Vec<Cpu>, first: usize, count: usize, needs: CoreNeeds) -> Vec<Option<Vec<usize>>> {
        let first = first + 1000 * std::process::id() as usize;
        let cpus: Vec<_> = cpus.into_iter().map(|cpu| Cpu { id: first + cpu.id, ..cpu }).collect();
        let mut workers: Vec<_> =
            (0..count).map(|_| Placement { cpus: cpus.clone(), ..Placement::default() }).collect();
        workers.iter_mut().for_each(|worker| worker.arrange(Vec::new(), needs));
        let cores =
            |worker: &Placement| Some(worker.pinned.as_ref()?.0.iter().map(|id| id - first).collect());
        workers.iter().map(cores).collect()
    }

    #[test]
    fn timed_games_fill_the_fast_cores_and_then_the_slow_ones() {
        let (fast, slow) = (Some((0..16).collect()), Some((16..32).collect()));
        let needs = CoreNeeds { threads: Some(1), is_timed: true };
        assert_eq!(games(hybrid(), 0, 10, needs), [vec![fast; 8], vec![slow; 2]].concat());
        assert_eq!(games(hybrid(), 100, 1, CoreNeeds { is_timed: false, ..needs }), [None]);
        assert_eq!(games(hybrid(), 200, 1, CoreNeeds { threads: None, ..needs }), [None]);
        assert_eq!(games(desktop(), 300, 1, needs), [None]);
    }

    #[test]
    fn timed_games_of_several_threads_get_sets_of_their_own_while_there_are_any() {
        let needs = CoreNeeds { threads: Some(6), is_timed: true };
        assert_eq!(games(desktop(), 400, 3, needs), [Some((0..6).collect()), Some((6..12).collect()), None]);
    }
}
