//! Whether any worker's games stand out from the others'.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::records::Row;
use crate::stats::{excess, homogeneity};

/// The chance that a run of sound machines gets a warning, at one look, for each of the two tests.
const FALSE_ALARMS: f64 = 0.001;

#[derive(Default)]
struct Machine {
    /// By the half points that the engine listed first scored in a job.
    results: [u64; 5],
    games: u64,
    faults: u64,
}

#[derive(Default)]
pub(super) struct Machines(BTreeMap<Arc<str>, Machine>);

impl Machines {
    /// Counts one job's games.
    pub(super) fn add(&mut self, rows: &[Row]) {
        let Some(first) = rows.first() else { return };
        let (machine, engine) =
            (self.0.entry(Arc::clone(&first.worker)).or_default(), first.engines[0].min(first.engines[1]));
        machine.results[rows.iter().map(|row| row.half_points(engine)).sum::<usize>()] += 1;
        machine.games += rows.len() as u64;
        machine.faults += rows.iter().filter(|row| row.at_fault.is_some()).count() as u64;
    }

    pub(super) fn doubts(&self) -> Vec<String> {
        let cure = "check that machine, and compare with `runner analyze --by worker`";
        let threshold = FALSE_ALARMS / self.0.len() as f64;
        let mut doubts = Vec::new();
        // The worst is left out of each later look, or it would make sound machines differ from the rest too.
        let mut sound: Vec<_> = self.0.iter().collect();
        while let Some(place) = most_different(&sound, threshold) {
            let (name, _) = sound.remove(place);
            doubts.push(match sound[..] {
                [(other, _)] => format!(
                    "the results of workers {name} and {other} differ beyond chance (chi-squared); check both \
                     machines, or add a third to tell which is wrong"
                ),
                _ => format!("worker {name}'s results differ from the others' beyond chance (chi-squared); {cure}"),
            });
        }
        let (games, faults) =
            self.0.values().fold((0, 0), |sums, machine| (sums.0 + machine.games, sums.1 + machine.faults));
        for (name, machine) in &self.0 {
            if excess(machine.faults, faults, machine.games as f64 / games as f64) < threshold {
                doubts.push(format!("worker {name} has more faults than the others, beyond chance; {cure}"));
            }
        }
        doubts
    }
}

fn most_different(machines: &[(&Arc<str>, &Machine)], threshold: f64) -> Option<usize> {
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
        let doubts = |names: &[&str]| {
            let machine = |&name: &&str| {
                let results =
                    if name == "bad" { [90_000, 0, 0, 0, 0] } else { [5_000, 20_000, 40_000, 20_000, 5_000] };
                (name.into(), Machine { results, games: 180_000, faults: 0 })
            };
            Machines(names.iter().map(machine).collect()).doubts()
        };
        assert_eq!(doubts(&["a", "b", "c"]), [""; 0]);
        assert!(
            matches!(&doubts(&["a", "bad", "c"])[..], [only] if only.starts_with("worker bad's results"))
        );
        assert!(matches!(&doubts(&["a", "bad"])[..], [only] if only.contains("check both")));
    }
}
