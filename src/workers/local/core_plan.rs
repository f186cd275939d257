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
    pub(super) kind: usize,
    pub(super) node: usize,
}

impl CoreSet {
    /// Lower is better.
    pub(super) fn cost(&self) -> (usize, Reverse<usize>) {
        (self.sharers, Reverse(self.kind))
    }
}

/// Sets of `threads` that do not overlap, the best first. Each keeps to one kind of core, to one thread of each
/// core and, if it fits, to one NUMA node. None if the fastest kind has too few cores: the system does better then.
pub(super) fn core_sets(cpus: &[Cpu], threads: usize) -> Vec<CoreSet> {
    let mut seen = HashMap::new();
    let mut earlier_threads = |cpu: &Cpu| *seen.entry(cpu.core).and_modify(|count| *count += 1).or_insert(0);
    let mut cpus: Vec<(Cpu, usize)> = cpus.iter().map(|cpu| (*cpu, earlier_threads(cpu))).collect();
    // A large set of second threads would crowd one game's cores, while those left over idle.
    cpus.retain(|&(_, sharers)| sharers == 0 || threads == 1);
    let fastest = cpus.iter().map(|(cpu, _)| cpu.kind).max();
    let divide = |by_node: bool| {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for &(cpu, sharers) in &cpus {
            groups.entry((sharers, cpu.kind, if by_node { cpu.node } else { 0 })).or_default().push(cpu.id);
        }
        let mut sets = Vec::new();
        for ((sharers, kind, node), group) in groups {
            let set = |cpus: &[usize]| CoreSet { cpus: cpus.into(), sharers, kind, node };
            sets.extend(group.chunks_exact(threads).map(set).enumerate());
        }
        // The nodes take turns, so that a few games do not all share one memory.
        sets.sort_by_key(|(place, set)| (set.cost(), *place));
        sets.into_iter().map(|(_, set)| set).collect::<Vec<_>>()
    };
    [true, false]
        .into_iter()
        .map(divide)
        .find(|sets| sets.first().map(|set| set.kind) == fastest)
        .unwrap_or_default()
}

/// Every hardware thread of the same kind as the set's, and on the same nodes.
pub(super) fn cpus_like(cpus: &[Cpu], set: &CoreSet) -> Vec<usize> {
    let nodes: Vec<_> = cpus.iter().filter(|cpu| set.cpus.contains(&cpu.id)).map(|cpu| cpu.node).collect();
    cpus.iter().filter(|cpu| cpu.kind == set.kind && nodes.contains(&cpu.node)).map(|cpu| cpu.id).collect()
}

/// Whether it matters to a game where the system puts its engines.
pub(super) fn is_mixed(cpus: &[Cpu]) -> bool {
    cpus.iter().any(|cpu| (cpu.kind, cpu.node) != (cpus[0].kind, cpus[0].node))
}

/// How many games under a clock get physical cores of their own. Games that are not pinned could move
/// between kinds of core, so only the fastest kind counts for them.
pub(super) fn fair_games(cpus: &[Cpu], threads: usize, are_pinned: bool) -> usize {
    let sets = core_sets(cpus, threads);
    sets.iter().filter(|set| set.sharers == 0 && (are_pinned || set.kind == sets[0].kind)).count()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A Core i9-13900K: 8 cores with two threads, numbered in turn, and 16 efficiency cores.
    pub(crate) fn hybrid() -> Vec<Cpu> {
        (0..32)
            .map(|id| Cpu {
                id,
                core: if id < 16 { id & !1 } else { id },
                node: 0,
                kind: usize::from(id < 16),
            })
            .collect()
    }

    /// Two EPYC 7763: 64 cores each, whose second threads are numbered from 128.
    fn two_sockets() -> Vec<Cpu> {
        (0..256).map(|id| Cpu { id, core: id % 128, node: id % 128 / 64, kind: 0 }).collect()
    }

    /// A Ryzen 9 5950X.
    pub(crate) fn desktop() -> Vec<Cpu> {
        (0..32).map(|id| Cpu { id, core: id % 16, node: 0, kind: 0 }).collect()
    }

    #[test]
    fn sets_never_overlap_or_mix_kinds_of_core() {
        for cpus in [hybrid(), two_sockets(), desktop()] {
            for threads in 1..=cpus.len() + 1 {
                let mut is_taken = vec![false; cpus.len()];
                for set in core_sets(&cpus, threads) {
                    assert_eq!(set.cpus.len(), threads);
                    for id in set.cpus {
                        assert!(!std::mem::replace(&mut is_taken[id], true) && cpus[id].kind == set.kind);
                    }
                }
            }
        }
    }

    #[test]
    fn fast_cores_come_first_then_slow_ones_and_second_threads_last() {
        let sets: Vec<_> = core_sets(&hybrid(), 8).into_iter().map(|set| set.cpus).collect();
        let evens: Vec<_> = (0..16).step_by(2).collect();
        assert_eq!(sets, [evens.clone(), (16..24).collect(), (24..32).collect()]);
        let singles: Vec<_> = core_sets(&hybrid(), 1).into_iter().map(|set| set.cpus[0]).collect();
        assert_eq!(singles, [evens, (16..32).collect(), (1..16).step_by(2).collect()].concat());
    }

    #[test]
    fn a_large_engine_is_never_confined_to_slow_or_shared_cores() {
        let sets = |cpus: &[Cpu], threads| core_sets(cpus, threads).len();
        assert_eq!([sets(&hybrid(), 9), sets(&hybrid()[..16], 10), sets(&desktop(), 9)], [0, 0, 1]);
    }

    #[test]
    fn a_set_keeps_to_its_node_while_it_fits_and_the_nodes_take_turns() {
        let starts =
            |threads| core_sets(&two_sockets(), threads).iter().map(|set| set.cpus[0]).collect::<Vec<_>>();
        assert_eq!(starts(24), [0, 64, 24, 88]);
        assert_eq!((starts(100), starts(129)), (vec![0], vec![]));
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
