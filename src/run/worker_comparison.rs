//! Whether any worker's games stand out from the others'.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::ClusterNotice;
use crate::model::Row;
use crate::stats::{excess, homogeneity};

/// The chance that a run of sound machines gets a warning, at one look, for each of the two tests.
const FALSE_ALARMS: f64 = 0.001;

#[derive(Default)]
struct WorkerCounts {
    /// By the half points that the engine listed first scored in a job.
    results: [u64; 5],
    games: u64,
    faults: u64,
}

#[derive(Default)]
pub(super) struct WorkerComparison(BTreeMap<Arc<str>, WorkerCounts>);

impl WorkerComparison {
    /// Counts one job's games.
    pub(super) fn add(&mut self, rows: &[Row]) {
        let Some(first) = rows.first() else { return };
        let (machine, engine) =
            (self.0.entry(Arc::clone(&first.worker)).or_default(), first.engines[0].min(first.engines[1]));
        machine.results[rows.iter().map(|row| row.half_points(engine)).sum::<usize>()] += 1;
        machine.games += rows.len() as u64;
        machine.faults += rows.iter().filter(|row| row.at_fault.is_some()).count() as u64;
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
        let (games, faults) =
            self.0.values().fold((0, 0), |sums, machine| (sums.0 + machine.games, sums.1 + machine.faults));
        for (name, machine) in &self.0 {
            if excess(machine.faults, faults, machine.games as f64 / games as f64) < threshold {
                warnings.push(ClusterNotice::WorkerHasMoreFaults(name.to_string()));
            }
        }
        warnings
    }
}

fn most_different(machines: &[(&Arc<str>, &WorkerCounts)], threshold: f64) -> Option<usize> {
    let all: [u64; 5] =
        std::array::from_fn(|cell| machines.iter().map(|(_, machine)| machine.results[cell]).sum());
    (machines.iter().enumerate())
        .filter_map(|(place, (_, machine))| Some((place, homogeneity(&machine.results, &all)?)))
        .filter(|(_, difference)| difference.chance < threshold)
        .max_by(|(_, a), (_, b)| a.statistic.total_cmp(&b.statistic))
        .map(|(place, _)| place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_machine_does_not_put_sound_ones_in_doubt() {
        let warnings = |names: &[&str]| {
            let machine = |&name: &&str| {
                let results =
                    if name == "bad" { [90_000, 0, 0, 0, 0] } else { [5_000, 20_000, 40_000, 20_000, 5_000] };
                (name.into(), WorkerCounts { results, games: 180_000, faults: 0 })
            };
            WorkerComparison(names.iter().map(machine).collect()).warnings()
        };
        assert_eq!(warnings(&["a", "b", "c"]), []);
        assert_eq!(warnings(&["a", "bad", "c"]), [ClusterNotice::WorkerDiffers("bad".into())]);
        assert!(matches!(warnings(&["a", "bad"])[..], [ClusterNotice::TwoWorkersDiffer(..)]));
    }
}
