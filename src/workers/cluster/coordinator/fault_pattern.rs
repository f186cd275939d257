//! Whether a worker's faults are its machine's, by how they fall on engines and workers.

use std::collections::HashMap;

use crate::model::{GameSettings, Played};
use crate::stats::binomial_tail;

/// Fewer faults than this bar no worker, and show nothing by their number alone.
const FEWEST_FAULTS: u64 = 3;
/// The chance of so many faults on a sound machine, below which the number alone blames it.
const PROOF: f64 = 0.0001;
/// The same for barring a machine that the pattern has blamed already.
const PROOF_TO_BAR: f64 = 0.01;

#[derive(Clone, Copy, Default)]
struct Counts {
    /// Not games, since a machine that kills engines plays many short ones.
    plies: u64,
    faults: u64,
}

#[derive(Default)]
struct Record {
    jobs: u64,
    by_program: HashMap<usize, Counts>,
    is_barred: bool,
}

pub(super) struct FaultPattern {
    /// For each engine, the first that is the same command. Two copies of one bug are not two engines.
    programs: Vec<usize>,
    /// One engine's faults are its own, even if they are all on one machine.
    is_strict: bool,
    records: HashMap<u64, Record>,
}

impl FaultPattern {
    pub(super) fn new(setup: &GameSettings, is_strict: bool) -> Self {
        let engines = &setup.engines;
        let first = |place: usize| {
            engines.iter().position(|other| other.is_same_as(&engines[place])).unwrap_or(place)
        };
        Self { programs: (0..engines.len()).map(first).collect(), is_strict, records: HashMap::new() }
    }

    pub(super) fn failed_programs(&self, played: &Played) -> Vec<usize> {
        played.failed_engines().map(|engine| self.programs[engine]).collect()
    }

    pub(super) fn add(&mut self, worker: u64, played: &Played) {
        let record = self.records.entry(worker).or_default();
        record.jobs += 1;
        for (seating, game) in played.job.seatings.iter().zip(&played.games) {
            for &engine in seating {
                record.by_program.entry(self.programs[engine]).or_default().plies +=
                    game.plies.len() as u64 + 1;
            }
        }
        for engine in played.failed_engines() {
            record.by_program.entry(self.programs[engine]).or_default().faults += 1;
        }
    }

    pub(super) fn jobs(&self, worker: u64) -> u64 {
        self.records.get(&worker).map_or(0, |record| record.jobs)
    }

    pub(super) fn is_barred(&self, worker: u64) -> bool {
        self.records.get(&worker).is_some_and(|record| record.is_barred)
    }

    /// Also bars it, once there is no doubt.
    pub(super) fn blames_machine(&mut self, worker: u64) -> bool {
        let Some(record) = self.records.get(&worker).filter(|record| !record.is_barred) else {
            return self.is_barred(worker);
        };
        let elsewhere = |program: &usize| {
            let others = self.records.iter().filter(|&(&id, other)| id != worker && !other.is_barred);
            let counts = others.filter_map(|(_, other)| other.by_program.get(program));
            counts.fold(Counts::default(), |sum, one| Counts {
                plies: sum.plies + one.plies,
                faults: sum.faults + one.faults,
            })
        };
        let failing = record.by_program.iter().filter(|(_, here)| here.faults > 0);
        let failing: Vec<[Counts; 2]> = failing.map(|(program, &here)| [here, elsewhere(program)]).collect();

        let (mut own, mut all, mut expected) = (0, 0, 0.0);
        for [here, there] in &failing {
            (own, all) = (own + here.faults, all + here.faults + there.faults);
            expected +=
                (here.faults + there.faults) as f64 * (here.plies as f64 / (here.plies + there.plies) as f64);
        }
        let chance =
            if own < FEWEST_FAULTS { 1.0 } else { binomial_tail(own, all, (expected / all as f64).min(1.0)) };
        let has_several = failing.len() > 1;
        let by_pattern = has_several
            && failing.iter().all(|[here, there]| there.faults == 0 && 2 * there.plies >= here.plies);
        let by_number = (has_several || !self.is_strict) && chance < PROOF / self.records.len() as f64;
        self.records.entry(worker).or_default().is_barred =
            by_number || (by_pattern && chance < PROOF_TO_BAR);
        by_pattern || by_number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each worker and each of two programs, the plies and the faults. The answer is for the first
    /// worker: whether it is blamed, and barred.
    fn judge(workers: &[[(u64, u64); 2]], is_strict: bool) -> (bool, bool) {
        let record = |counts: &[(u64, u64); 2]| Record {
            by_program: counts.iter().map(|&(plies, faults)| Counts { plies, faults }).enumerate().collect(),
            ..Record::default()
        };
        let records = (0..).zip(workers.iter().map(record)).collect();
        let mut pattern = FaultPattern { programs: vec![0, 1], is_strict, records };
        (pattern.blames_machine(0), pattern.is_barred(0))
    }

    #[test]
    fn faults_are_the_engines_unless_they_are_shown_to_be_the_machines() {
        let sound = [(9000, 0); 2];
        for (case, workers, expected) in [
            ("one engine, by chance on one worker", [[(9000, 3), (9000, 0)], sound], (false, false)),
            ("one engine on several", [[(9000, 9), (9000, 0)], [(9000, 4), (9000, 0)]], (false, false)),
            ("both everywhere", [[(9000, 5); 2], [(9000, 2); 2]], (false, false)),
            ("nothing to compare with", [[(9000, 5); 2], [(0, 0); 2]], (false, false)),
            ("both on one", [[(9000, 1); 2], sound], (true, false)),
            ("both on one, often", [[(9000, 4); 2], sound], (true, true)),
            ("both on one, and one seldom elsewhere", [[(90, 5); 2], [(9000, 1), (9000, 0)]], (true, true)),
        ] {
            assert_eq!([judge(&workers, false), judge(&workers, true)], [expected; 2], "{case}");
        }
        let one_always = [[(50, 5), (50, 0)], sound];
        assert_eq!([judge(&one_always, false), judge(&one_always, true)], [(true, true), (false, false)]);
    }
}
