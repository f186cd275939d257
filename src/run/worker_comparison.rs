//! Whether any worker's games stand out from the others'. Only games of the same engines are compared.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::ClusterNotice;
use crate::model::Row;
use crate::stats::{Difference, binomial_tail, homogeneity};

/// The chance that a run of sound machines gets a warning, at one look, for each of the two tests.
const FALSE_ALARMS: f64 = 0.0001;
const FIRST_LOOK: u64 = 512;

type Pairing = [usize; 2];
/// What a worker has played, or several together.
type Record = BTreeMap<Pairing, Counts>;

#[derive(Clone, Copy, Default)]
struct Counts {
    /// By the half points that the engine listed first scored in a job.
    results: [u64; 5],
    games: u64,
    faults: u64,
}

#[derive(Default)]
pub(super) struct WorkerComparison(BTreeMap<Arc<str>, Record>);

impl WorkerComparison {
    /// Early enough to act on, and too seldom to raise false alarms. The summary takes a last look.
    pub(super) fn is_due(jobs: u64) -> bool {
        jobs >= FIRST_LOOK && jobs.is_power_of_two()
    }

    /// Counts one job's games.
    pub(super) fn add(&mut self, rows: &[Row]) {
        let Some(&Row { engines: [white, black], ref worker, .. }) = rows.first() else { return };
        let pairing = [white.min(black), white.max(black)];
        let counts = self.0.entry(Arc::clone(worker)).or_default().entry(pairing).or_default();
        counts.results[rows.iter().map(|row| row.half_points(pairing[0])).sum::<usize>()] += 1;
        counts.games += rows.len() as u64;
        counts.faults += rows.iter().filter(|row| row.at_fault.is_some()).count() as u64;
    }

    pub(super) fn warnings(&self) -> Vec<ClusterNotice> {
        let threshold = FALSE_ALARMS / self.0.len() as f64;
        let mut warnings = Vec::new();
        // The worst is left out of each later look, or it would make sound machines differ from the rest too.
        let mut sound: Vec<_> = self.0.iter().collect();
        while let Some(place) = most_different(&sound, threshold) {
            let (name, _) = sound.remove(place);
            warnings.push(match sound[..] {
                [(other, _)] => ClusterNotice::TwoWorkersDiffer(name.to_string(), other.to_string()),
                _ => ClusterNotice::WorkerDiffers(name.to_string()),
            });
        }
        let all = total(self.0.values());
        let faulty = self.0.iter().filter(|(_, record)| chance_of_faults(record, &all) < threshold);
        warnings.extend(faulty.map(|(name, _)| ClusterNotice::WorkerHasMoreFaults(name.to_string())));
        warnings
    }
}

fn total<'a>(records: impl Iterator<Item = &'a Record>) -> Record {
    let mut all = Record::new();
    for (&pairing, counts) in records.flatten() {
        let sum = all.entry(pairing).or_default();
        sum.results = std::array::from_fn(|cell| sum.results[cell] + counts.results[cell]);
        (sum.games, sum.faults) = (sum.games + counts.games, sum.faults + counts.faults);
    }
    all
}

/// That of so many or more, if each pairing's faults fell on its games at random.
fn chance_of_faults(record: &Record, all: &Record) -> f64 {
    let (mut own, mut expected, mut faults) = (0, 0.0, 0);
    for (pairing, counts) in record {
        let all = all[pairing];
        expected += all.faults as f64 * (counts.games as f64 / all.games as f64);
        (own, faults) = (own + counts.faults, faults + all.faults);
    }
    binomial_tail(own, faults, (expected / faults as f64).min(1.0))
}

fn most_different(machines: &[(&Arc<str>, &Record)], threshold: f64) -> Option<usize> {
    let all = total(machines.iter().map(|(_, record)| *record));
    let difference = |record: &Record| {
        let by_pairing =
            record.iter().filter_map(|(pairing, counts)| homogeneity(&counts.results, &all[pairing].results));
        by_pairing.reduce(Difference::plus)
    };
    (machines.iter().enumerate())
        .filter_map(|(place, (_, record))| Some((place, difference(record)?)))
        .filter(|(_, difference)| difference.chance() < threshold)
        .max_by(|(_, a), (_, b)| a.statistic.total_cmp(&b.statistic))
        .map(|(place, _)| place)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    #[test]
    fn a_bad_machine_does_not_put_sound_ones_in_doubt() {
        let warnings = |names: &[&str]| {
            let machine = |&name: &&str| {
                let results =
                    if name == "bad" { [90_000, 0, 0, 0, 0] } else { [5_000, 20_000, 40_000, 20_000, 5_000] };
                (name.into(), Record::from([([0, 1], Counts { results, games: 180_000, faults: 0 })]))
            };
            WorkerComparison(names.iter().map(machine).collect()).warnings()
        };
        assert_eq!(warnings(&["a", "b", "c"]), []);
        assert_eq!(warnings(&["a", "bad", "c"]), [ClusterNotice::WorkerDiffers("bad".into())]);
        assert!(matches!(warnings(&["a", "bad"])[..], [ClusterNotice::TwoWorkersDiffer(..)]));
    }

    #[test]
    fn more_faults_in_the_same_pairing_are_named() {
        let warnings = |pairings: [Pairing; 2]| {
            let record = |pairing, faults| {
                Record::from([(pairing, Counts { games: 1000, faults, ..Counts::default() })])
            };
            WorkerComparison(
                [("a".into(), record(pairings[0], 0)), ("b".into(), record(pairings[1], 20))].into(),
            )
            .warnings()
        };
        assert_eq!(warnings([[0, 1]; 2]), [ClusterNotice::WorkerHasMoreFaults("b".into())]);
        assert_eq!(warnings([[0, 1], [0, 2]]), []);
    }

    /// Whether any look warns, in a gauntlet of 8,192 pairs against six engines from far weaker to far stronger.
    /// One opponent often crashes. Each of three workers gets most of two pairings.
    fn is_accused(seed: u64, handicap: f64) -> bool {
        let (mut rng, mut comparison) = (Rng::new(seed), WorkerComparison::default());
        let names: [Arc<str>; 3] = ["a", "b", "c"].map(Into::into);
        (1..=8192).any(|jobs| {
            let opponent = jobs as usize % 6;
            let worker = if rng.below(2) == 0 { opponent % 3 } else { rng.below(3) as usize };
            let score = 0.1 + 0.16 * opponent as f64 - if worker == 0 { handicap } else { 0.0 };
            let counts = comparison
                .0
                .entry(Arc::clone(&names[worker]))
                .or_default()
                .entry([0, opponent + 1])
                .or_default();
            counts.results[(0..4).filter(|_| rng.fraction() < score).count()] += 1;
            counts.games += 2;
            counts.faults += u64::from(opponent == 0 && rng.below(10) == 0);
            WorkerComparison::is_due(jobs) && !comparison.warnings().is_empty()
        })
    }

    #[test]
    fn sound_workers_are_seldom_accused_in_five_looks_and_a_bad_one_is_found() {
        let false_alarms = (0..3000).filter(|&seed| is_accused(seed, 0.0)).count();
        let found = (0..100).filter(|&seed| is_accused(seed, 0.05)).count();
        println!("{false_alarms} false alarms in 3000; {found} of 100 found");
        assert!(false_alarms <= 6 && found >= 95, "{false_alarms}, {found}");
    }
}
