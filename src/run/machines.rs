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
        let sum = |figure: &dyn Fn(&Machine) -> u64| self.0.values().map(figure).sum::<u64>();
        let all: [u64; 5] = std::array::from_fn(|cell| sum(&|machine| machine.results[cell]));
        let (games, faults) = (sum(&|machine| machine.games), sum(&|machine| machine.faults));
        let threshold = FALSE_ALARMS / self.0.len() as f64;
        let mut doubts = Vec::new();
        for (name, machine) in &self.0 {
            let cure = "check that machine, and compare with `runner analyze --by worker`";
            if homogeneity(&machine.results, &all).is_some_and(|chance| chance < threshold) {
                doubts.push(format!(
                    "worker {name}'s results differ from the others' beyond chance (chi-squared); {cure}"
                ));
            }
            if excess(machine.faults, faults, machine.games as f64 / games as f64) < threshold {
                doubts.push(format!("worker {name} has more faults than the others, beyond chance; {cure}"));
            }
        }
        doubts
    }
}
