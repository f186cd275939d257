//! The state of a run that follows from its games, and the rules that end it.

use super::machines::Machines;
use crate::diagnosis::Diagnosis;
use crate::gate::Judge;
use crate::records::{Row, Status, Summary, Tally};
use crate::referee::Termination;
use crate::settings::Settings;
use crate::stats::{Sprt, Verdict};
use crate::training::Harvest;

/// With no `--max-faults`, a run stops only if this many first games all end in a breakdown.
const HOPELESS_START: u64 = 10;
const MOST_LOPSIDED_IN_A_ROW: u64 = 10_000;
const MOST_UNSCORED_MOVES: u64 = 100_000;

/// Why the games so far end the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Decided,
    OutOfOpenings,
    Hopeless(String),
}

pub(crate) struct Ledger {
    pub(crate) tally: Tally,
    pub(crate) llr: Option<f64>,
    pub(crate) judge: Option<Judge>,
    pub(super) diagnosis: Diagnosis,
    pub(super) machines: Machines,
    /// The positions that self-play has written.
    pub(crate) positions: Option<u64>,
    pub(super) jobs: u64,
    pub(super) stop: Option<Stop>,
    /// Self-play ends at the first of these games and positions.
    goal: (Option<u64>, Option<u64>),
    counts_pairs: bool,
    sprt: Option<Sprt>,
    max_faults: Option<u64>,
    seed: u64,
    openings: u64,
    duplicates_in_a_row: u64,
    breakdowns: u64,
}

impl Ledger {
    pub(super) fn new(settings: &Settings, openings: usize) -> Self {
        let self_play = settings.event.self_play();
        let mut tally = Tally::new(settings.setup.names());
        tally.keeps_duplicates = settings.event.rounds().is_some();
        Self {
            tally,
            counts_pairs: settings.event.rounds().is_none_or(|rounds| rounds.counts_pairs()),
            llr: settings.sprt.map(|_| 0.0),
            judge: settings.gate.clone().map(Judge::new),
            diagnosis: Diagnosis::new(settings.setup.names(), settings.sprt),
            machines: Machines::default(),
            positions: self_play.map(|_| 0),
            goal: self_play.map_or((None, None), |self_play| (settings.games, self_play.positions)),
            jobs: 0,
            stop: None,
            sprt: settings.sprt,
            max_faults: settings.max_faults,
            seed: settings.seed,
            openings: openings as u64,
            duplicates_in_a_row: 0,
            breakdowns: 0,
        }
    }

    /// Counts the next job's games.
    pub(super) fn enter(&mut self, rows: &[Row]) {
        self.jobs += 1;
        self.breakdowns += rows.iter().filter(|row| row.is_breakdown()).count() as u64;
        let is_distinct = match rows {
            [first, second] if self.counts_pairs => self.tally.add_pair(first, second),
            singles => {
                singles.iter().for_each(|row| self.tally.add_single(row));
                true
            }
        };
        self.diagnosis.add(rows, is_distinct);
        if let Some(judge) = &mut self.judge {
            judge.add_pair([&rows[0], &rows[1]], is_distinct);
        }
        if is_distinct {
            self.machines.add(rows);
            self.duplicates_in_a_row = 0;
            self.llr = self.sprt.map(|test| test.llr(&self.tally.head_to_head().counts()));
        } else {
            self.duplicates_in_a_row += 1;
        }
        self.stop = (self.judge.as_ref().is_some_and(Judge::is_decided).then_some(Stop::Decided))
            .or_else(|| self.too_many_faults().map(Stop::Hopeless))
            .or_else(|| self.test_is_over());
    }

    /// Takes in what self-play has written, after each job and on resuming.
    pub(super) fn note_harvest(&mut self, harvest: &Harvest) {
        self.positions = Some(harvest.positions);
        let (games, positions) = self.goal;
        if games.is_some_and(|games| self.tally.games() >= games)
            || positions.is_some_and(|goal| harvest.positions >= goal)
        {
            self.stop.get_or_insert(Stop::Decided);
        } else if harvest.lopsided_in_a_row >= MOST_LOPSIDED_IN_A_ROW {
            self.stop.get_or_insert(Stop::OutOfOpenings);
        } else if harvest.positions == 0 && harvest.unscored_moves >= MOST_UNSCORED_MOVES && games.is_none() {
            let why = "the engine gives no scores, so there will never be a position to write".into();
            self.stop.get_or_insert(Stop::Hopeless(why));
        }
    }

    fn too_many_faults(&self) -> Option<String> {
        let (faults, games) = (self.breakdowns, self.tally.games());
        match self.max_faults {
            Some(most) if faults > most => Some(format!(
                "{faults} crashes, stalls and illegal moves are more than --max-faults {most} allows"
            )),
            // In a gate these are the base's, and must not block the change that mends them.
            None if self.judge.is_some() => None,
            None if games == HOPELESS_START && faults == games => Some(format!(
                "the first {games} games all ended in a crash, a stall or an illegal move; --max-faults N plays on"
            )),
            _ => None,
        }
    }

    fn test_is_over(&self) -> Option<Stop> {
        if self.sprt?.verdict(self.llr?) != Verdict::Inconclusive {
            return Some(Stop::Decided);
        }
        (self.duplicates_in_a_row >= self.openings).then_some(Stop::OutOfOpenings)
    }

    pub(super) fn summary(&self, status: Status, warnings: Vec<String>) -> Summary {
        let mut summary = Summary::of_tally(&self.tally, self.sprt);
        (summary.seed, summary.status, summary.warnings) = (Some(self.seed), Some(status), warnings);
        summary.findings = self.diagnosis.urgent_lines();
        summary
    }

    pub(super) fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::from_iter(self.judge.as_ref().and_then(Judge::doubt));
        let (games, duplicates) = (self.tally.games(), self.tally.duplicate_pairs());
        if duplicates > 0 && self.tally.keeps_duplicates {
            doubts.push(format!(
                "{duplicates} of {} pairs are duplicates of an earlier pair, move for move, so the error is understated; \
                 use a larger book, or `runner match`, which leaves them out",
                games / 2
            ));
        } else if duplicates > 0 {
            doubts.push(format!(
                "{duplicates} of {} pairs are duplicates of an earlier pair, move for move, and are left out of the \
                 statistics; the book has {} openings: give a larger one with --openings (`runner book generate` makes one)",
                games / 2,
                self.openings
            ));
        }
        for (name, faults) in self.tally.names().iter().zip(self.tally.faults()) {
            if let count @ 1.. = faults.breakdowns() {
                let stalls = faults.count(Termination::Stall) > 0;
                doubts.push(format!(
                    "{name} crashed, stalled or played an illegal move in {count} of {games} games, and the figures \
                     count those as losses (see faults/ in the run's folder){}",
                    if stalls { "; stalls depend on --stall-timeout, so the run may not repeat" } else { "" }
                ));
            }
        }
        doubts.extend(self.machines.doubts());
        let on_time = self.tally.ended_by(Termination::TimeForfeit);
        if on_time * 100 > games {
            doubts.push(format!(
                "{on_time} of {games} games were lost on time, so the figures may measure time handling rather than \
                 strength; use a longer time control, timemargin= or a lower --concurrency"
            ));
        }
        doubts
    }
}
