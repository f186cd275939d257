//! The state of a run that follows from its games, and the rules that end it.

use super::machines::Machines;
use crate::diagnosis::Diagnosis;
use crate::error::Cause;
use crate::gate::Judge;
use crate::notice::Notice;
use crate::records::{Goal, Row, Snapshot, Status, Summary, Tally};
use crate::referee::Termination;
use crate::settings::Settings;
use crate::stats::{Counts, Decision, StopRule};
use crate::training::Harvest;

/// With no `--max-faults`, a run stops only if this many first games all end in a breakdown.
const HOPELESS_START: u64 = 10;
const MOST_LOPSIDED_IN_A_ROW: u64 = 10_000;
const MOST_UNSCORED_MOVES: u64 = 100_000;

/// Why the games so far end the run.
pub(super) enum Stop {
    Decided,
    OutOfOpenings,
    Hopeless(Cause),
}

pub(crate) struct Ledger {
    pub(crate) tally: Tally,
    decision: Option<Decision>,
    pub(crate) judge: Option<Judge>,
    pub(super) diagnosis: Diagnosis,
    pub(super) machines: Machines,
    /// The positions that self-play has written.
    pub(crate) positions: Option<u64>,
    pub(super) jobs: u64,
    pub(super) planned_games: Option<u64>,
    pub(super) workers: Vec<crate::records::WorkerStatus>,
    pub(super) stop: Option<Stop>,
    /// Self-play ends at the first of these games and positions.
    goal: (Option<u64>, Option<u64>),
    counts_pairs: bool,
    rule: Option<StopRule>,
    max_faults: Option<u64>,
    seed: u64,
    openings: u64,
    duplicates_in_a_row: u64,
    breakdowns: u64,
}

impl Ledger {
    pub(super) fn new(settings: &Settings, openings: usize) -> Self {
        let (self_play, rule) = (settings.event.self_play(), settings.sprt.map(StopRule::new));
        let mut tally = Tally::new(settings.setup.names());
        tally.keeps_duplicates = settings.event.rounds().is_some();
        Self {
            tally,
            counts_pairs: settings.event.rounds().is_none_or(|rounds| rounds.counts_pairs()),
            decision: rule.map(|rule| rule.decide(&Counts::pairs([0; 5]))),
            judge: settings.gate.clone().map(Judge::new),
            diagnosis: Diagnosis::new(settings.setup.names(), settings.sprt),
            machines: Machines::default(),
            positions: self_play.map(|_| 0),
            goal: self_play.map_or((None, None), |self_play| (settings.games, self_play.positions)),
            jobs: 0,
            planned_games: None,
            workers: Vec::new(),
            stop: None,
            rule,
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
            self.decision = self.rule.map(|rule| rule.decide(&self.tally.head_to_head().counts()));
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
            let why =
                Cause::Text("the engine gives no scores, so there will never be a position to write".into());
            self.stop.get_or_insert(Stop::Hopeless(why));
        }
    }

    fn too_many_faults(&self) -> Option<Cause> {
        let (faults, games) = (self.breakdowns, self.tally.games());
        match self.max_faults {
            Some(most) if faults > most => Some(Cause::TooManyFaults { faults, allowed: most }),
            // In a gate these are the base's, and must not block the change that mends them.
            None if self.judge.is_some() => None,
            None if games == HOPELESS_START && faults == games => Some(Cause::OnlyFaults { games }),
            _ => None,
        }
    }

    fn test_is_over(&self) -> Option<Stop> {
        if self.decision?.is_final() {
            return Some(Stop::Decided);
        }
        (self.duplicates_in_a_row >= self.openings).then_some(Stop::OutOfOpenings)
    }

    pub(super) fn summary(&self, status: Status, warnings: Vec<String>) -> Summary {
        let mut summary = Summary::of_tally(&self.tally, self.decision.map(|decision| decision.test));
        (summary.seed, summary.status, summary.warnings) = (Some(self.seed), Some(status), warnings);
        summary.findings = self.diagnosis.urgent_lines();
        summary
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            games: self.tally.games(),
            planned_games: self.planned_games,
            pairings: self.tally.pairings(),
            head_to_head: (self.tally.names().len() == 2).then(|| self.tally.head_to_head()),
            test: self.decision,
            goal: self.positions.map(|reached| Goal { unit: "positions", reached, target: self.goal.1 }),
            games_if_identical: self.judge.as_ref().and_then(Judge::games_if_identical),
            workers: self.workers.clone(),
        }
    }

    pub(super) fn warnings(&self) -> Vec<Notice> {
        let mut warnings = Vec::from_iter(self.judge.as_ref().and_then(Judge::warning));
        let (games, duplicates) = (self.tally.games(), self.tally.duplicate_pairs());
        if duplicates > 0 && self.tally.keeps_duplicates {
            warnings.push(Notice::DuplicatesCounted { duplicates, pairs: games / 2 });
        } else if duplicates > 0 {
            warnings.push(Notice::DuplicatesLeftOut {
                duplicates,
                pairs: games / 2,
                openings: self.openings,
            });
        }
        for (name, faults) in self.tally.names().iter().zip(self.tally.faults()) {
            if let count @ 1.. = faults.breakdowns() {
                let has_stalls = faults.count(Termination::Stall) > 0;
                warnings.push(Notice::EngineFailures { engine: name.clone(), count, games, has_stalls });
            }
        }
        warnings.extend(self.machines.warnings().into_iter().map(Notice::Cluster));
        let on_time = self.tally.ended_by(Termination::TimeForfeit);
        if on_time * 100 > games {
            warnings.push(Notice::LossesOnTime { count: on_time, games });
        }
        warnings
    }
}
