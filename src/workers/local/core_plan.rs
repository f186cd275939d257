//! Dividing a machine's cores among games.
//!
//! Only one engine of a game thinks at a time, so the two share one set, and get the same kind of core.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::base::os::affinity::Cpu;

/// The hardware threads for one game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CoreSet {
    pub(super) cpus: Vec<usize>,
    /// How many better sets have threads of the same physical cores.
    pub(super) sharers: usize,
    pub(super) class: usize,
    pub(super) node: usize,
}

impl CoreSet {
    /// Lower is better.
    pub(super) fn rank(&self) -> (usize, Reverse<usize>) {
        (self.sharers, Reverse(self.class))
    }
}

/// Sets of `threads` that do not overlap, the best first. Each keeps to one kind of core and, if it fits,
/// to one NUMA node and to one thread of each core. None if no kind has that many threads.
pub(super) fn core_sets(cpus: &[Cpu], threads: usize) -> Vec<CoreSet> {
    let mut seen = HashMap::new();
    let mut earlier_threads = |cpu: &Cpu| *seen.entry(cpu.core).and_modify(|count| *count += 1).or_insert(0);
    let cpus: Vec<(Cpu, usize)> = cpus.iter().map(|cpu| (*cpu, earlier_threads(cpu))).collect();
    let divide = |(by_node, by_thread): (bool, bool)| {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for &(cpu, sharers) in &cpus {
            let key = (if by_thread { sharers } else { 0 }, cpu.class, if by_node { cpu.node } else { 0 });
            groups.entry(key).or_default().push(cpu.id);
        }
        let mut sets = Vec::new();
        for ((sharers, class, node), group) in groups {
            let set = |cpus: &[usize]| CoreSet { cpus: cpus.into(), sharers, class, node };
            sets.extend(group.chunks_exact(threads).map(set).enumerate());
        }
        // The nodes take turns, so that a few games do not all share one memory.
        sets.sort_by_key(|(place, set)| (set.rank(), *place));
        sets.into_iter().map(|(_, set)| set).collect::<Vec<_>>()
    };
    [(true, true), (false, true), (false, false)]
        .into_iter()
        .map(divide)
        .find(|sets| !sets.is_empty())
        .unwrap_or_default()
}

/// Whether it matters to a game where the system puts its engines.
pub(super) fn is_mixed(cpus: &[Cpu]) -> bool {
    cpus.iter().any(|cpu| (cpu.class, cpu.node) != (cpus[0].class, cpus[0].node))
}

/// How many games under a clock get physical cores of their own. Games that are not pinned could move
/// between kinds of core, so only the fastest kind counts for them.
pub(super) fn fair_games(cpus: &[Cpu], threads: usize, are_pinned: bool) -> usize {
    let sets = core_sets(cpus, threads);
    sets.iter().filter(|set| set.sharers == 0 && (are_pinned || set.class == sets[0].class)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Core i9-13900K: 8 cores with two threads, numbered in turn, and 16 efficiency cores.
    fn hybrid() -> Vec<Cpu> {
        (0..32)
            .map(|id| Cpu {
                id,
                core: if id < 16 { id & !1 } else { id },
                node: 0,
                class: usize::from(id < 16),
            })
            .collect()
    }

    /// Two EPYC 7763: 64 cores each, whose second threads are numbered from 128.
    fn two_sockets() -> Vec<Cpu> {
        (0..256).map(|id| Cpu { id, core: id % 128, node: id % 128 / 64, class: 0 }).collect()
    }

    /// A Ryzen 9 5950X.
    fn desktop() -> Vec<Cpu> {
        (0..32).map(|id| Cpu { id, core: id % 16, node: 0, class: 0 }).collect()
    }

    #[test]
    fn sets_never_overlap_or_mix_kinds_of_core() {
        for cpus in [hybrid(), two_sockets(), desktop()] {
            for threads in 1..=cpus.len() + 1 {
                let mut is_taken = vec![false; cpus.len()];
                for set in core_sets(&cpus, threads) {
                    assert_eq!(set.cpus.len(), threads);
                    for id in set.cpus {
                        assert!(!std::mem::replace(&mut is_taken[id], true) && cpus[id].class == set.class);
                    }
                }
            }
        }
    }

    #[test]
    fn fast_cores_come_first_then_slow_ones_and_second_threads_last() {
        let sets: Vec<_> = core_sets(&hybrid(), 8).into_iter().map(|set| set.cpus).collect();
        let evens: Vec<_> = (0..16).step_by(2).collect();
        let odds = evens.iter().map(|id| id + 1).collect();
        assert_eq!(sets, [evens, (16..24).collect(), (24..32).collect(), odds]);
    }

    #[test]
    fn a_set_keeps_to_its_node_while_it_fits_and_the_nodes_take_turns() {
        let starts =
            |threads| core_sets(&two_sockets(), threads).iter().map(|set| set.cpus[0]).collect::<Vec<_>>();
        assert_eq!(starts(24), [0, 64, 24, 88, 128, 192, 152, 216]);
        assert_eq!((starts(100), starts(200), starts(257)), (vec![0, 128], vec![0], vec![]));
    }

    #[test]
    fn the_fair_number_of_games_counts_physical_cores() {
        let games = |cpus: &[Cpu]| {
            [(1, true), (1, false), (3, true)].map(|(threads, pins)| fair_games(cpus, threads, pins))
        };
        assert_eq!(
            [games(&hybrid()), games(&two_sockets()), games(&desktop())],
            [[24, 8, 7], [128, 128, 42], [16, 16, 5]]
        );
        // Under `taskset`, a core's second thread may be its only one.
        assert_eq!(games(&desktop()[12..20]), [8, 8, 2]);
        assert_eq!([hybrid(), two_sockets(), desktop()].map(|cpus| is_mixed(&cpus)), [true, true, false]);
    }
}
